#version=RHEL9
# Written by rackc for observatory. Change the model, not this file.
text
lang en_US.UTF-8
keyboard us
timezone Etc/UTC --utc
firstboot --disable
reboot

network --hostname=store-2.observatory.internal
network --activate --onboot=yes --device=52:0c:16:96:df:bd --bootproto=static --ip=10.60.0.6 --netmask=255.255.255.0 --nodefroute --noipv6

ignoredisk --only-use=/dev/vda,/dev/vdb
clearpart --all --initlabel --disklabel=gpt --drives=/dev/vda,/dev/vdb
bootloader --boot-drive=/dev/vda
part biosboot --ondisk=/dev/vda --size=1 --fstype=biosboot
part /boot/efi --ondisk=/dev/vda --size=256 --fstype=efi
part /boot --ondisk=/dev/vda --size=200 --fstype=ext2
part pv.4 --ondisk=/dev/vda --size=19520
part /srv/journal --ondisk=/dev/vda --size=2048 --fstype=ext4
part pv.6 --ondisk=/dev/vda --size=18828
part pv.7 --ondisk=/dev/vdb --size=204172
volgroup os pv.4
logvol / --vgname=os --name=root --size=4 --grow --fstype=ext4
logvol swap --vgname=os --name=swap --size=4096 --fstype=swap
volgroup logs pv.6
logvol /var/log --vgname=logs --name=log --size=4 --grow --fstype=ext4
volgroup series pv.7
logvol /srv/index --vgname=series --name=index --size=8192 --fstype=ext4
logvol /srv/series --vgname=series --name=data --size=4 --grow --fstype=xfs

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
claim_disks 1 /dev/vdb

# Bonds and VLANs name their ports, so each card that the installer is not using gets its name in the model.
port_names=( eth0 )
port_macs=( 52:0c:16:96:df:bd )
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
name_card 0 MACAddress=52:0c:16:96:df:bd eth0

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
address1=10.60.0.6/24
[ipv6]
method=disabled
END_OF_PROFILE
%end
