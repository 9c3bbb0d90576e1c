# shellcheck shell=sh disable=SC2154
# A mark installs a machine once, even if no boot loader has looked for the stamp.
for disk in $(lsblk --nodeps --noheadings --paths --output NAME); do
    if [ "$(blkid --probe --match-tag PTUUID --output value "$disk" 2>/dev/null)" = "$mark" ]; then
        echo "$disk has been installed for this mark already. Boot from it, or clear the mark and mark the node again." >&2
        exit 1
    fi
done
