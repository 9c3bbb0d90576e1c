#version=RHEL9
# Written by rackc for observatory. Change the model, not this file.
text
lang en_US.UTF-8
keyboard us
timezone Etc/UTC --utc
firstboot --disable
reboot

network --hostname=head.observatory.internal
network --activate --onboot=yes --device=52:72:95:92:27:1c --bootproto=static --ip=10.60.0.3 --netmask=255.255.255.0 --nodefroute --noipv6
network --activate --onboot=yes --device=52:5b:cd:db:58:b1 --bootproto=static --ip=192.0.2.2 --netmask=255.255.255.0 --gateway=192.0.2.1 --noipv6

ignoredisk --only-use=/dev/vda
clearpart --all --initlabel --disklabel=gpt --drives=/dev/vda
bootloader --boot-drive=/dev/vda
part biosboot --ondisk=/dev/vda --size=1 --fstype=biosboot
part /boot/efi --ondisk=/dev/vda --size=256 --fstype=efi
part /boot --ondisk=/dev/vda --size=200 --fstype=ext2
part pv.4 --ondisk=/dev/vda --size=32832
part pv.5 --ondisk=/dev/vda --size=10304
part pv.6 --ondisk=/dev/vda --size=20544
part pv.7 --ondisk=/dev/vda --size=11328
part pv.8 --ondisk=/dev/vda --size=47372
volgroup os pv.4
logvol / --vgname=os --name=root --size=4 --grow --fstype=ext4
logvol swap --vgname=os --name=swap --size=8192 --fstype=swap
volgroup logs pv.5
logvol /var/log --vgname=logs --name=log --size=4 --grow --fstype=ext4
volgroup image pv.8
logvol /var/lib/glance --vgname=image --name=glance --size=4 --grow --fstype=xfs
volgroup mysql pv.6
logvol /var/lib/mysql --vgname=mysql --name=root --size=4 --grow --fstype=ext4
volgroup horizon pv.7
logvol /var/lib/horizon --vgname=horizon --name=horizontmp --size=4 --grow --fstype=xfs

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
port_names=( eth0 eth1 )
port_macs=( 52:72:95:92:27:1c 52:5b:cd:db:58:b1 )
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
name_card 0 MACAddress=52:72:95:92:27:1c eth0
name_card 1 MACAddress=52:5b:cd:db:58:b1 eth1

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
address1=10.60.0.3/24
[ipv6]
method=disabled
END_OF_PROFILE
write_profile 2 eth1 <<'END_OF_PROFILE'
[connection]
id=eth1
type=ethernet
interface-name=eth1
[ipv4]
method=manual
address1=192.0.2.2/24
gateway=192.0.2.1
[ipv6]
method=disabled
END_OF_PROFILE
%end
