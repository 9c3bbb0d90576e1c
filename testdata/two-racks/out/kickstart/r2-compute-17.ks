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

network --hostname=r2-compute-17.ams1.example.net
network --activate --onboot=yes --device=bond0 --bondslaves=ens1f0,ens1f1 --bondopts=mode=802.3ad,miimon=100,lacp_rate=fast,xmit_hash_policy=layer3+4 --bootproto=static --ip=10.10.2.29 --netmask=255.255.255.0 --gateway=10.10.2.1 --noipv6 --nameserver=192.0.2.53 --mtu=9000

ignoredisk --only-use='/dev/disk/by-path/pci-*-ata-1'
clearpart --all --initlabel --disklabel=gpt --drives='/dev/disk/by-path/pci-*-ata-1'
bootloader --boot-drive='/dev/disk/by-path/pci-*-ata-1'
part /boot/efi --ondisk='/dev/disk/by-path/pci-*-ata-1' --size=256 --fstype=efi
part /boot --ondisk='/dev/disk/by-path/pci-*-ata-1' --size=1024 --fstype=xfs
part pv.3 --ondisk='/dev/disk/by-path/pci-*-ata-1' --size=1 --grow
volgroup system pv.3
logvol / --vgname=system --name=root --size=1 --grow --fstype=xfs

rootpw --lock
user --name=rackc --lock
sshkey --username=rackc -- 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIExampleExampleExampleExampleExampleExampl ops'

%packages
@core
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
claim_disk '/dev/disk/by-path/pci-*-ata-1'

# Bonds and VLANs name their ports, so each port that the installer is not using gets its name in the model.
name_port() {
    local device
    for device in /sys/class/net/*; do
        if [ -e "$device/device" ] && [ "$(cat "$device/address")" = "$1" ] && [ -z "$(ip -o address show dev "${device##*/}" scope global)" ]; then
            [ "${device##*/}" = "$2" ] || ip link set dev "${device##*/}" down name "$2" || true
        fi
    done
}
name_port 02:00:00:02:14:00 ens1f0
name_port 02:00:00:02:14:01 ens1f1
%end

%post --erroronfail --interpreter=/usr/bin/bash
set -e
mkdir -p /etc/systemd/network
printf '[Match]\nMACAddress=%s\nType=ether\n[Link]\nName=%s\n' 02:00:00:02:14:00 ens1f0 >/etc/systemd/network/70-rackc-1.link
printf '[Match]\nMACAddress=%s\nType=ether\n[Link]\nName=%s\n' 02:00:00:02:14:01 ens1f1 >/etc/systemd/network/70-rackc-2.link

# Kickstart takes one `network` line for each device, so bond0.30 gets a profile of its own.
mkdir -p /etc/NetworkManager/system-connections
install -m 600 /dev/stdin /etc/NetworkManager/system-connections/rackc-4.nmconnection <<'END_OF_PROFILE'
[connection]
id=bond0.30
interface-name=bond0.30
type=vlan
[vlan]
id=30
parent=bond0
[ethernet]
mtu=9000
[ipv4]
method=manual
address1=10.30.2.21/24
[ipv6]
method=disabled
END_OF_PROFILE

# Kickstart has no words for routes or further addresses, so they are added as a link comes up.
mkdir -p /etc/NetworkManager/dispatcher.d
install -m 755 /dev/stdin /etc/NetworkManager/dispatcher.d/50-rackc <<'END_OF_SCRIPT'
#!/bin/sh
[ "$2" = up ] || exit 0
if [ "$1" = bond0 ]; then
    ip route replace 10.10.1.0/24 via 10.10.2.1 dev "$1"
fi
if [ "$1" = bond0.30 ]; then
    ip route replace 10.30.1.0/24 via 10.30.2.1 dev "$1"
fi
END_OF_SCRIPT
printf '%s ALL=(ALL) NOPASSWD: ALL\n' rackc | install -m 440 /dev/stdin /etc/sudoers.d/rackc-1
%end
