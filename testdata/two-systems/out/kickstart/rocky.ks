#version=RHEL9
# Written by rackc for two-systems. Change the model, not this file.
text
url --url=http://192.0.2.10/rocky/9
lang en_US.UTF-8
keyboard us
timezone Etc/UTC --utc
firstboot --disable
reboot

network --hostname=rocky.two-systems.internal
network --activate --onboot=yes --device=52:af:73:65:fc:ab --bootproto=static --ip=10.8.0.3 --netmask=255.255.255.0 --gateway=10.8.0.1 --noipv6 --nameserver=192.0.2.53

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
sshkey --username=rackc -- 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIBTqGCKXrQHgfu39cCkef+qy5nsnHwq6nBjENCK/Pw9z ops@example.net'

%packages
@core
containerd
chrony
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
name_port 52:af:73:65:fc:ab eth0
%end

%post --erroronfail --interpreter=/usr/bin/bash
set -e
mkdir -p /etc/systemd/network
printf '[Match]\nMACAddress=%s\nType=ether\n[Link]\nName=%s\n' 52:af:73:65:fc:ab eth0 >/etc/systemd/network/70-rackc-1.link
printf '%s ALL=(ALL) NOPASSWD: ALL\n' rackc | install -m 440 /dev/stdin /etc/sudoers.d/rackc-1
[ -d /etc ] || install -d -o root -g root -- /etc
: >/etc/motd
chmod -- 600 /etc/motd
printf '%b' 'managed by rackc\n' >>/etc/motd
chown -- root:root /etc/motd
chmod -- 0644 /etc/motd
[ -d /etc ] || install -d -o root -g adm -- /etc
[ -d /etc/sysctl.d ] || install -d -o root -g adm -- /etc/sysctl.d
: >/etc/sysctl.d/60-forwarding.conf
chmod -- 600 /etc/sysctl.d/60-forwarding.conf
printf '%b' \
    '# Containers reach the network through the host.\n' \
    'net.ipv4.ip_forward = 1\n' >>/etc/sysctl.d/60-forwarding.conf
chown -- root:adm /etc/sysctl.d/60-forwarding.conf
chmod -- 0640 /etc/sysctl.d/60-forwarding.conf
install -m 600 /dev/null /root/rackc-run.sh
printf '%b' \
    'set -e\n' \
    'systemctl enable containerd\n' >>/root/rackc-run.sh
(cd / && /bin/sh /root/rackc-run.sh </dev/null)
rm -f /root/rackc-run.sh
%end
