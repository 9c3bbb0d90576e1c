# shellcheck shell=sh disable=SC2154
# The installation has succeeded. Each disk that it boots from gets the mark's id as its GUID.
set -e
source_of() { findmnt --noheadings --nofsroot --output SOURCE --mountpoint "$1"; }
boot=$(source_of "$root/boot" || source_of "$root")
first_sector=$(mktemp)
stamped=
stamp_folder() { echo "Without this file, a boot from the network installs this machine again while it is marked." >"$1/rackc-$mark"; }
# Ubuntu mounts only the first EFI partition of a mirror.
stamp_unmounted() {
    for partition in $(lsblk --noheadings --raw --paths --output NAME,PARTTYPE,FSTYPE,MOUNTPOINT "$1" |
        awk 'NF == 3 && $2 == "c12a7328-f81f-11d2-ba4b-00a0c93ec93b" && $3 == "vfat" { print $1 }'); do
        folder=$(mktemp -d)
        mount "$partition" "$folder"
        stamp_folder "$folder"
        umount "$folder"
    done
}
for disk in $(lsblk --inverse --noheadings --raw --paths --output TYPE,NAME "$boot" | awk '$1 == "disk" { print $2 }' | sort -u); do
    [ "$(blkid --probe --match-tag PTTYPE --output value "$disk")" = gpt ] || continue
    stamp_unmounted "$disk"
    # sfdisk clears a flag in the first sector, without which some BIOSes do not boot.
    head --bytes=512 "$disk" >"$first_sector"
    # RHEL 8's sfdisk cannot set it, and RHEL 10 has no sgdisk.
    sgdisk --disk-guid="$mark" "$disk" 2>/dev/null || sfdisk --no-reread --no-tell-kernel --disk-id "$disk" "$mark"
    dd if="$first_sector" of="$disk" conv=notrunc,fsync status=none
    stamped=yes
done
[ "$stamped" ] || { echo "$boot is on no GPT disk, so the installation cannot be stamped." >&2 && exit 1; }
if source_of "$root/boot/efi" >/dev/null; then stamp_folder "$root/boot/efi"; fi
sync
