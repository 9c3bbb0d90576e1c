#!/bin/bash
# Usage: sandbox.sh TOOLS COMMAND...
#
# Runs a command beside a real libvirtd, in network, mount and process namespaces of their own.
# Nothing inside can reach another machine, and everything ends with the command.
# RACKC_LIVE_LIBVIRT is a folder whose usr/ has another libvirt, with its modular daemons.
set -euo pipefail

if [[ ${1-} != --inside ]]; then
    exec nice -n 3 unshare --net --mount --uts --pid --fork --kill-child --mount-proc "$0" --inside "$@"
fi
tools=$2
shift 2

mount -t sysfs sysfs /sys
mount -t tmpfs tmpfs /run
mkdir /run/lock
for folder in usr etc; do
    mkdir -p /run/overlay/$folder/{upper,work} "$tools/$folder"
    mount -t overlay overlay "/$folder" \
        -o "lowerdir=${RACKC_LIVE_LIBVIRT:+$RACKC_LIVE_LIBVIRT/$folder:}$tools/$folder:/$folder,upperdir=/run/overlay/$folder/upper,workdir=/run/overlay/$folder/work"
done
for folder in /var/{lib,log,cache}; do mount -t tmpfs tmpfs "$folder"; done
# The real home folder, with its keys and settings, is neither read nor written.
export HOME=/run/home
mkdir $HOME
sed -i -E "s|^(root(:[^:]*){4}):[^:]*|\1:$HOME|" /etc/passwd
# The tests then run alike on every machine.
[[ ! -e /dev/kvm ]] || mount --bind /dev/null /dev/kvm
unset SSH_AUTH_SOCK
ip link set lo up

# What the packages' own scripts would have done.
ldconfig
for program in {ip,ip6,eb}tables{,-save,-restore}; do ln -sf xtables-nft-multi "/usr/sbin/$program"; done
getent group libvirt-qemu >/dev/null || echo 'libvirt-qemu:x:64055:' >>/etc/group
getent passwd libvirt-qemu >/dev/null || echo 'libvirt-qemu:x:64055:64055::/:/bin/false' >>/etc/passwd
# An ordinary user, who may use libvirt through its group, and sudo for VLANs and routes.
sed -i -E '/^(libvirt|member):/d' /etc/group /etc/passwd
printf '%s\n' libvirt:x:64057:member member:x:64058: >>/etc/group
echo 'member:x:64058:64058::/run/member:/bin/bash' >>/etc/passwd
echo 'member:*:1::::::' >>/etc/shadow
install -d -o member /run/member
echo 'member ALL=(root) NOPASSWD: ALL' | install -m 440 /dev/stdin /etc/sudoers
echo "127.0.0.1 localhost $HOSTNAME" >/run/hosts
mount --bind /run/hosts /etc/hosts

mkdir -p /etc/libvirt /var/log/libvirt
# This hides the guests, networks and pools of any libvirt that the machine has.
mount -t tmpfs tmpfs /etc/libvirt
cat >/etc/libvirt/qemu.conf <<'CONF'
user = "root"
group = "root"
security_driver = "none"
cgroup_controllers = []
namespaces = []
stdio_handler = "file"
remember_owner = 0
CONF
daemons=(libvirtd)
[[ ! ${RACKC_LIVE_LIBVIRT-} ]] || daemons=(virt{network,storage,nwfilter,qemu}d)
for daemon in "${daemons[@]}"; do
    printf '%s\n' 'auth_unix_rw = "none"' 'unix_sock_group = "libvirt"' 'unix_sock_rw_perms = "0770"' >"/etc/libvirt/$daemon.conf"
    "$daemon" --daemon
done
export LIBVIRT_DEFAULT_URI=qemu:///system
virsh -q 'pool-define-as default dir --target /var/lib/libvirt/images; pool-start default --build'
"$@"
