#!/bin/bash
# A dracut module that stands in for Anaconda's.
# shellcheck disable=SC2154 # dracut sets moddir.

check() { return 255; }
depends() { echo network-manager; }

install() {
    inst_multiple awk blkid curl dd findmnt head lsblk mkfs.ext4 mktemp sfdisk sort sync
    inst_script "$moddir/install.sh" /bin/stand-in-installer
    inst_hook cmdline 99 "$moddir/claim-root.sh"
    inst_hook pre-mount 99 "$moddir/start.sh"
}
