#version=RHEL9
# Written by rackc for demo. Change the model, not this file.
text
lang en_US.UTF-8
keyboard us
timezone Etc/UTC --utc
firstboot --disable
reboot

network --hostname=web-1.demo.internal
network --activate --onboot=yes --device=52:2d:90:02:f6:e7 --bootproto=static --ip=10.77.0.2 --netmask=255.255.255.0 --gateway=10.77.0.1 --noipv6 --nameserver=10.77.0.1

ignoredisk --only-use=/dev/vda
clearpart --all --initlabel --disklabel=gpt --drives=/dev/vda
bootloader --boot-drive=/dev/vda
part biosboot --ondisk=/dev/vda --size=1 --fstype=biosboot
part /boot --ondisk=/dev/vda --size=1024 --fstype=xfs
part pv.3 --ondisk=/dev/vda --size=1 --grow
volgroup system pv.3
logvol / --vgname=system --name=root --size=1 --grow --fstype=xfs

rootpw --lock
user --name=rackc --lock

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
name_port 52:2d:90:02:f6:e7 eth0
%end

%post --erroronfail --interpreter=/usr/bin/bash
set -e
mkdir -p /etc/systemd/network
printf '[Match]\nMACAddress=%s\nType=ether\n[Link]\nName=%s\n' 52:2d:90:02:f6:e7 eth0 >/etc/systemd/network/70-rackc-1.link
printf '%s ALL=(ALL) NOPASSWD: ALL\n' rackc | install -m 440 /dev/stdin /etc/sudoers.d/rackc-1
%end
