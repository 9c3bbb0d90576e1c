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
part /boot --ondisk=/dev/vda --size=200 --fstype=ext2
part pv.3 --ondisk=/dev/vda --size=32832
part pv.4 --ondisk=/dev/vda --size=10304
part pv.5 --ondisk=/dev/vda --size=20544
part pv.6 --ondisk=/dev/vda --size=11328
part pv.7 --ondisk=/dev/vda --size=47372
volgroup os pv.3
logvol / --vgname=os --name=root --size=1 --grow --fstype=ext4
logvol swap --vgname=os --name=swap --size=8192 --fstype=swap
volgroup logs pv.4
logvol /var/log --vgname=logs --name=log --size=1 --grow --fstype=ext4
volgroup image pv.7
logvol /var/lib/glance --vgname=image --name=glance --size=1 --grow --fstype=xfs
volgroup mysql pv.5
logvol /var/lib/mysql --vgname=mysql --name=root --size=1 --grow --fstype=ext4
volgroup horizon pv.6
logvol /var/lib/horizon --vgname=horizon --name=horizontmp --size=1 --grow --fstype=xfs

rootpw --lock

%packages
@core
%end

%pre --erroronfail --interpreter=/usr/bin/bash
# Nothing is cleared unless each disk of the model is exactly one device, and no two are the same.
claimed=" "
claim_disk() {
    local found
    mapfile -t found < <(compgen -G "$1" | grep -v -e '-part[0-9]*$' | xargs -r readlink -f | sort -u)
    if [ -z "${found[0]}" ] || [ -n "${found[1]}" ] || [[ $claimed == *" ${found[0]} "* ]]; then
        echo "$1 must match one disk of its own, but matches: ${found[*]:-nothing}" >&2
        exit 1
    fi
    claimed+="${found[0]} "
}
claim_disk /dev/vda

# Bonds and VLANs name their ports, so each port that the installer is not using gets its name in the model.
name_port() {
    local device
    for device in /sys/class/net/*; do
        if [ -e "$device/device" ] && [ "$(cat "$device/address")" = "$1" ] && [ -z "$(ip -o address show dev "${device##*/}" scope global)" ]; then
            [ "${device##*/}" = "$2" ] || ip link set dev "${device##*/}" down name "$2" || true
        fi
    done
}
name_port 52:72:95:92:27:1c eth0
name_port 52:5b:cd:db:58:b1 eth1
%end

%post --erroronfail --interpreter=/usr/bin/bash
set -e
mkdir -p /etc/systemd/network
printf '[Match]\nMACAddress=%s\nType=ether\n[Link]\nName=%s\n' 52:72:95:92:27:1c eth0 >/etc/systemd/network/70-rackc-1.link
printf '[Match]\nMACAddress=%s\nType=ether\n[Link]\nName=%s\n' 52:5b:cd:db:58:b1 eth1 >/etc/systemd/network/70-rackc-2.link
%end
