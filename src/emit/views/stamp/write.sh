# shellcheck shell=sh disable=SC2154
# The installation has succeeded. Each disk that it boots from gets the mark's id as its GUID.
set -e
source_of() { findmnt --noheadings --nofsroot --output SOURCE --mountpoint "$1"; }
boot=$(source_of "$root/boot" || source_of "$root")
first_sector=$(mktemp)
stamped=
for disk in $(lsblk --inverse --noheadings --raw --paths --output TYPE,NAME "$boot" | awk '$1 == "disk" { print $2 }' | sort -u); do
    [ "$(blkid --probe --match-tag PTTYPE --output value "$disk")" = gpt ] || continue
    # sfdisk clears a flag in the first sector, without which some BIOSes do not boot.
    head --bytes=512 "$disk" >"$first_sector"
    # RHEL 8's sfdisk cannot set it, and RHEL 10 has no sgdisk.
    sgdisk --disk-guid="$mark" "$disk" 2>/dev/null || sfdisk --no-reread --no-tell-kernel --disk-id "$disk" "$mark"
    dd if="$first_sector" of="$disk" conv=notrunc,fsync status=none
    stamped=yes
done
[ "$stamped" ] || { echo "$boot is on no GPT disk, so the installation cannot be stamped." >&2 && exit 1; }
if source_of "$root/boot/efi" >/dev/null; then
    echo "Without this file, a boot from the network installs this machine again while it is marked." >"$root/boot/efi/rackc-$mark"
fi
sync
