#version=RHEL9
# Written by rackc for ams1. Change the model, not this file.
text
url --url=http://192.0.2.10/rocky/9
lang en_US.UTF-8
keyboard us
timezone Etc/UTC --utc
timesource --ntp-server=ntp.example.net
firstboot --disable
reboot

network --hostname=r2-compute-10.ams1.example.net
network --activate --onboot=yes --device=bond0 --bondslaves=ens1f0,ens1f1 --bondopts=mode=802.3ad,miimon=100,lacp_rate=fast,xmit_hash_policy=layer3+4 --bootproto=static --ip=10.10.2.22 --netmask=255.255.255.0 --gateway=10.10.2.1 --noipv6 --nameserver=192.0.2.53 --mtu=9000


# `part` takes no pattern, so the lines for the disks are written once the devices have been found.
%include /tmp/rackc-storage.ks
%pre --erroronfail --interpreter=/usr/bin/bash
# Nothing is written unless the disks of the model match exactly, and no two are the same device.
# The last `keeping` of those that match are left alone, and are passed over by later searches.
claimed=() kept=() keeping=0
claim_disks() {
    local count=$1 path=$2 device found=()
    shift 2
    while read -r device; do
        if [[ " ${kept[*]} " == *" $device "* ]]; then continue; fi
        if [ $# = 0 ] || disk_passes "$device" "$@"; then found+=("$device"); fi
    done < <(if [ -n "$path" ]; then compgen -G "$path"; else whole_disks; fi |
        grep -v -e '-part[0-9]*$' | xargs -r readlink -e | sort -uV)
    claimed+=("${found[@]::count-keeping}") kept+=("${found[@]:count-keeping}")
    if [ ${#found[@]} != "$count" ] || [ -n "$(printf '%s\n' "${claimed[@]}" "${kept[@]}" | sort | uniq -d)" ]; then
        echo "${path:-A disk}${*:+ with $*} must match $count of its own, but matches: ${found[*]:-nothing}" >&2
        exit 1
    fi
}
# In a lab, the disks are known by the serials that they were given there.
is_emulated() { compgen -G "/dev/disk/by-id/*$1" >/dev/null; }
claim_emulated() {
    local serial
    is_emulated "$1" || return
    for serial; do claim_disks 1 "/dev/disk/by-id/*$serial"; done
}
claim_emulated 3c0f2de818112163b316 || claim_disks 1 '/dev/disk/by-path/pci-*-ata-1'
for index in "${!claimed[@]}"; do edits+="s|@found-disk-$index@|${claimed[index]}|g;"; done
sed "$edits" >/tmp/rackc-storage.ks <<'END_OF_STORAGE'
ignoredisk --only-use=@found-disk-0@
clearpart --all --initlabel --disklabel=gpt --drives=@found-disk-0@
bootloader --boot-drive=@found-disk-0@
part /boot/efi --ondisk=@found-disk-0@ --size=256 --fstype=efi
part /boot --ondisk=@found-disk-0@ --size=1024 --fstype=xfs
part pv.3 --ondisk=@found-disk-0@ --size=2052 --grow
volgroup system pv.3
logvol / --vgname=system --name=root --size=4 --grow --fstype=xfs
END_OF_STORAGE
%end

rootpw --lock
user --name=rackc --lock
sshkey --username=rackc -- 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIExampleExampleExampleExampleExampleExampl ops'

%packages
@core
chrony
%end

%pre --erroronfail --interpreter=/usr/bin/bash
# Nothing is written unless the disks of the model match exactly, and no two are the same device.
# The last `keeping` of those that match are left alone, and are passed over by later searches.
claimed=() kept=() keeping=0
claim_disks() {
    local count=$1 path=$2 device found=()
    shift 2
    while read -r device; do
        if [[ " ${kept[*]} " == *" $device "* ]]; then continue; fi
        if [ $# = 0 ] || disk_passes "$device" "$@"; then found+=("$device"); fi
    done < <(if [ -n "$path" ]; then compgen -G "$path"; else whole_disks; fi |
        grep -v -e '-part[0-9]*$' | xargs -r readlink -e | sort -uV)
    claimed+=("${found[@]::count-keeping}") kept+=("${found[@]:count-keeping}")
    if [ ${#found[@]} != "$count" ] || [ -n "$(printf '%s\n' "${claimed[@]}" "${kept[@]}" | sort | uniq -d)" ]; then
        echo "${path:-A disk}${*:+ with $*} must match $count of its own, but matches: ${found[*]:-nothing}" >&2
        exit 1
    fi
}
# In a lab, the disks are known by the serials that they were given there.
is_emulated() { compgen -G "/dev/disk/by-id/*$1" >/dev/null; }
claim_emulated() {
    local serial
    is_emulated "$1" || return
    for serial; do claim_disks 1 "/dev/disk/by-id/*$serial"; done
}
claim_emulated 3c0f2de818112163b316 || claim_disks 1 '/dev/disk/by-path/pci-*-ata-1'

# Bonds and VLANs name their ports, so each card that the installer is not using gets its name in the model.
port_names=( ens1f0 ens1f1 )
port_macs=( 02:00:00:02:0d:00 02:00:00:02:0d:01 )
cards=()
declare -A card_by=()
mac_of() { cat "/sys/class/net/$1/bonding_slave/perm_hwaddr" 2>/dev/null || cat "/sys/class/net/$1/address"; }
for device in /sys/class/net/*; do
    [ ! -e "$device/device" ] || card_by["mac $(mac_of "${device##*/}")"]=${device##*/}
done
for port in "${!port_names[@]}"; do
    cards[port]=${card_by["mac ${port_macs[port]:-none}"]-}
done
is_in_use() {
    [ -e "/sys/class/net/$1/master" ] || compgen -G "/sys/class/net/$1/upper_*" >/dev/null ||
        [ -n "$(ip -o address show dev "$1" scope global)" ]
}
# Two cards may have each other's names, so all step aside first.
aside=()
for port in "${!port_names[@]}"; do
    card=${cards[port]}
    if [ -z "$card" ]; then
        echo "No card was found for the port ${port_names[port]}." >&2
    elif [ "$card" != "${port_names[port]}" ] && ! is_in_use "$card"; then
        if ip link set dev "$card" down && ip link set dev "$card" name "rackc$port"; then aside+=("$port"); fi
    fi
done
for port in "${aside[@]}"; do
    if ip link set dev "rackc$port" name "${port_names[port]}"; then ip link set dev "${port_names[port]}" up || true; fi
done
%end

%post --erroronfail --interpreter=/usr/bin/bash
set -e
mkdir -p /etc/systemd/network /etc/NetworkManager/system-connections
# A bond or VLAN has the MAC of its port. The udev of RHEL 8 gives the port itself no type.
name_card() {
    printf '[Match]\n%s\nType=!bond vlan\n[Link]\nName=%s\n' "$2" "$3" >"/etc/systemd/network/70-rackc-$1.link"
}
name_card 0 MACAddress=02:00:00:02:0d:00 ens1f0
name_card 1 MACAddress=02:00:00:02:0d:01 ens1f1

# A `network` line cannot say all that the model does, so each interface gets a whole profile, in
# place of any that the installer left for it.
write_profile() {
    { grep -rlsxF -e "interface-name=$2" -e "DEVICE=$2" -e "DEVICE=\"$2\"" \
        /etc/NetworkManager/system-connections /etc/sysconfig/network-scripts || true; } | xargs -r -d '\n' rm --
    install -m 600 /dev/stdin "/etc/NetworkManager/system-connections/rackc-$1.nmconnection"
}
write_profile 1 ens1f0 <<'END_OF_PROFILE'
[connection]
id=ens1f0
type=ethernet
interface-name=ens1f0
master=bond0
slave-type=bond
[ethernet]
mtu=9000
END_OF_PROFILE
write_profile 2 ens1f1 <<'END_OF_PROFILE'
[connection]
id=ens1f1
type=ethernet
interface-name=ens1f1
master=bond0
slave-type=bond
[ethernet]
mtu=9000
END_OF_PROFILE
write_profile 3 bond0 <<'END_OF_PROFILE'
[connection]
id=bond0
type=bond
interface-name=bond0
[ethernet]
mtu=9000
[bond]
mode=802.3ad
miimon=100
lacp_rate=fast
xmit_hash_policy=layer3+4
[ipv4]
method=manual
address1=10.10.2.22/24
gateway=10.10.2.1
dns=192.0.2.53;
dns-search=ams1.example.net;
[ipv6]
method=disabled
END_OF_PROFILE
write_profile 4 bond0.30 <<'END_OF_PROFILE'
[connection]
id=bond0.30
type=vlan
interface-name=bond0.30
[ethernet]
mtu=9000
[vlan]
id=30
parent=bond0
[ipv4]
method=manual
address1=10.30.2.14/24
route1=10.30.1.0/24,10.30.2.1
[ipv6]
method=disabled
END_OF_PROFILE
printf '%s ALL=(ALL) NOPASSWD: ALL\n' rackc | install -m 440 /dev/stdin /etc/sudoers.d/rackc-1
%end
