#!/bin/bash
# Usage: build-image.sh TOOLS IMAGE
#
# Builds a small Debian cloud image with debootstrap. It knows nothing of any lab.
set -euo pipefail

tools=$1 image=$2
work=$(mktemp -d "$image.XXXXXX")
trap 'rm -rf --one-file-system "$work"' EXIT
root=$work/root

quietly() { unshare --mount --pid --fork --mount-proc "$@" >"$work/log" 2>&1 || { tail "$work/log" && exit 1; }; }

DEBOOTSTRAP_DIR=$tools/usr/share/debootstrap quietly "$tools/usr/sbin/debootstrap" --variant=minbase bookworm "$root"
# debootstrap cannot resolve the virtual packages that cloud-init depends on, so apt adds the rest.
cp /etc/hosts "$root/etc/hosts"
quietly chroot "$root" env DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
    -o Dpkg::Options::=--force-unsafe-io systemd-sysv udev dbus cloud-init cloud-guest-utils netplan.io \
    openssh-server sudo iproute2 e2fsprogs fdisk linux-image-cloud-amd64 grub-pc-bin

echo '127.0.0.1 localhost' >"$root/etc/hosts"
rm -f "$root"/etc/ssh/ssh_host_* "$root"/etc/{hostname,resolv.conf} "$root"/var/cache/apt/archives/*.deb
: >"$root/etc/machine-id"
echo '/dev/vda1 / ext4 defaults 0 1' >"$root/etc/fstab"
# An RSA key takes an emulated processor a long time, and the image has no locales to choose from.
echo '{ssh_genkeytypes: [ed25519], locale: false}' >"$root/etc/cloud/cloud.cfg.d/90-quick.cfg"
cat >"$root/boot/grub.cfg" <<'CONF'
set root=hd0,msdos1
linux /vmlinuz root=/dev/vda1 console=ttyS0
initrd /initrd.img
boot
CONF
chroot "$root" grub-mkimage -O i386-pc -p /boot -c /boot/grub.cfg -o /boot/core.img biosdisk part_msdos ext2 linux

# The boot sector and GRUB's core go in the megabyte before the only partition.
truncate -s 1025M "$work/disk"
mkfs.ext4 -q -d "$root" -E offset=$((1 << 20)) "$work/disk" 1024M
dd if="$root/usr/lib/grub/i386-pc/boot.img" of="$work/disk" conv=notrunc status=none
dd if="$root/boot/core.img" of="$work/disk" seek=1 conv=notrunc status=none
mv "$work/disk" "$root/disk"
echo '2048,,83,*' | chroot "$root" sfdisk --quiet --wipe never /disk
qemu-img convert -O qcow2 "$root/disk" "$work/image"
mv "$work/image" "$image"
