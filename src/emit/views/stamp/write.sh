# shellcheck shell=sh disable=SC2154
# The installation has succeeded. Each disk that it boots from gets the mark's id as its GUID.
set -e
source_of() { findmnt --noheadings --nofsroot --output SOURCE --mountpoint "$1"; }
boot=$(source_of "$root/boot" || source_of "$root")
stamped=
for disk in $(lsblk --inverse --noheadings --raw --paths --output TYPE,NAME "$boot" | awk '$1 == "disk" { print $2 }' | sort -u); do
    [ "$(blkid --probe --match-tag PTTYPE --output value "$disk")" = gpt ] || continue
    # RHEL 8's sfdisk cannot set it, and RHEL 10 has no sgdisk.
    sgdisk --disk-guid="$mark" "$disk" 2>/dev/null || sfdisk --no-reread --no-tell-kernel --disk-id "$disk" "$mark"
    stamped=yes
done
[ "$stamped" ] || { echo "$boot is on no GPT disk, so the installation cannot be stamped." >&2 && exit 1; }
if source_of "$root/boot/efi" >/dev/null; then
    echo "Without this file, a boot from the network installs this machine again while it is marked." >"$root/boot/efi/rackc-$mark"
fi
sync
