#version=RHEL9
# Written by rackc for meadow. Change the model, not this file.
text
lang en_US.UTF-8
keyboard us
timezone Etc/UTC --utc
firstboot --disable
reboot

network --hostname=worker-1.meadow.internal
network --activate --onboot=yes --device=52:79:26:16:4c:a8 --bootproto=static --ip=10.70.0.3 --netmask=255.255.255.0 --gateway=10.70.0.1 --noipv6
network --activate --onboot=yes --device=bond0 --vlanid=301 --interfacename=bond0.301 --bondslaves=eth1,eth2 --bondopts=mode=active-backup,miimon=100 --bootproto=static --ip=10.70.1.2 --netmask=255.255.255.0 --nodefroute --noipv6

ignoredisk --only-use=/dev/vda
clearpart --all --initlabel --disklabel=gpt --drives=/dev/vda
bootloader --boot-drive=/dev/vda
part biosboot --ondisk=/dev/vda --size=1 --fstype=biosboot
part /boot/efi --ondisk=/dev/vda --size=256 --fstype=efi
part /boot --ondisk=/dev/vda --size=1024 --fstype=xfs
part pv.4 --ondisk=/dev/vda --size=2052 --grow
volgroup system pv.4
logvol / --vgname=system --name=root --size=4 --grow --fstype=xfs

rootpw --lock

%packages
@core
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
claim_disks 1 /dev/vda

# Bonds and VLANs name their ports, so each card that the installer is not using gets its name in the model.
port_names=( eth0 eth1 eth2 )
port_macs=( 52:79:26:16:4c:a8 52:52:5f:b3:72:e4 52:16:f8:0d:79:ed )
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
name_card 0 MACAddress=52:79:26:16:4c:a8 eth0
name_card 1 MACAddress=52:52:5f:b3:72:e4 eth1
name_card 2 MACAddress=52:16:f8:0d:79:ed eth2

# A `network` line cannot say all that the model does, so each interface gets a whole profile, in
# place of any that the installer left for it.
write_profile() {
    { grep -rlsxF -e "interface-name=$2" -e "DEVICE=$2" -e "DEVICE=\"$2\"" \
        /etc/NetworkManager/system-connections /etc/sysconfig/network-scripts || true; } | xargs -r -d '\n' rm --
    install -m 600 /dev/stdin "/etc/NetworkManager/system-connections/rackc-$1.nmconnection"
}
write_profile 1 eth0 <<'END_OF_PROFILE'
[connection]
id=eth0
type=ethernet
interface-name=eth0
[ipv4]
method=manual
address1=10.70.0.3/24
gateway=10.70.0.1
[ipv6]
method=disabled
END_OF_PROFILE
write_profile 2 eth1 <<'END_OF_PROFILE'
[connection]
id=eth1
type=ethernet
interface-name=eth1
master=bond0
slave-type=bond
END_OF_PROFILE
write_profile 3 eth2 <<'END_OF_PROFILE'
[connection]
id=eth2
type=ethernet
interface-name=eth2
master=bond0
slave-type=bond
END_OF_PROFILE
write_profile 4 bond0 <<'END_OF_PROFILE'
[connection]
id=bond0
type=bond
interface-name=bond0
[bond]
mode=active-backup
miimon=100
[ipv4]
method=disabled
[ipv6]
method=disabled
END_OF_PROFILE
write_profile 5 bond0.301 <<'END_OF_PROFILE'
[connection]
id=bond0.301
type=vlan
interface-name=bond0.301
[vlan]
id=301
parent=bond0
[ipv4]
method=manual
address1=10.70.1.2/24
[ipv6]
method=disabled
END_OF_PROFILE
write_profile 6 bond0.302 <<'END_OF_PROFILE'
[connection]
id=bond0.302
type=vlan
interface-name=bond0.302
[vlan]
id=302
parent=bond0
[ipv4]
method=manual
address1=10.70.2.2/24
[ipv6]
method=disabled
END_OF_PROFILE
%end
