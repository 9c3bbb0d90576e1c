#!/bin/bash
# Fetches the kickstart file and runs its first and last scripts, which are about the stamp. The
# disk has a system already, and that is mounted where Anaconda would have installed one.
set -euo pipefail

url=$(sed 's/.*inst\.ks=\([^ ]*\).*/\1/' /proc/cmdline)
curl --silent --show-error --fail --retry 20 --retry-all-errors --retry-delay 2 --output /run/ks "$url"
cat /proc/net/bonding/* /proc/net/vlan/config

script() { sed -n "/^$1/,/^%end/{/^%end/q;/^%/!p}" /run/ks; }
bash <(script %pre)

mkfs.ext4 -qF /dev/vda2
mkdir -p /mnt/sysimage
mount /dev/vda2 /mnt/sysimage
mkdir -p /mnt/sysimage/boot/efi
mount /dev/vda1 /mnt/sysimage/boot/efi
bash <(script '%post --nochroot')
umount --recursive /mnt/sysimage
echo INSTALLER-FINISHED
