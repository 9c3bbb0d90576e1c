#version=RHEL8
# Written by rackc for dc1. Change the model, not this file.
text
url --url=http://10.20.0.5/rhel/8
lang en_US.UTF-8
keyboard us
timezone Etc/UTC --utc
firstboot --disable
reboot

network --hostname=web-1.dc1.example.net
network --activate --onboot=yes --device=02:00:00:00:01:0b --bootproto=static --ip=10.20.0.11 --netmask=255.255.252.0 --gateway=10.20.0.1 --noipv6

ignoredisk --only-use=/dev/sda
clearpart --all --initlabel --disklabel=gpt --drives=/dev/sda
bootloader --boot-drive=/dev/sda
part biosboot --ondisk=/dev/sda --size=1 --fstype=biosboot
part /boot --ondisk=/dev/sda --size=1024 --fstype=xfs
part pv.3 --ondisk=/dev/sda --size=1 --grow
volgroup system pv.3
logvol / --vgname=system --name=root --size=1 --grow --fstype=xfs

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
claim_disk /dev/sda

# Bonds and VLANs name their ports, so each port that the installer is not using gets its name in the model.
name_port() {
    local device
    for device in /sys/class/net/*; do
        if [ -e "$device/device" ] && [ "$(cat "$device/address")" = "$1" ] && [ -z "$(ip -o address show dev "${device##*/}" scope global)" ]; then
            [ "${device##*/}" = "$2" ] || ip link set dev "${device##*/}" down name "$2" || true
        fi
    done
}
name_port 02:00:00:00:01:0b eth0
%end

%post --erroronfail --interpreter=/usr/bin/bash
set -e
mkdir -p /etc/systemd/network
printf '[Match]\nMACAddress=%s\nType=ether\n[Link]\nName=%s\n' 02:00:00:00:01:0b eth0 >/etc/systemd/network/70-rackc-1.link
%end
