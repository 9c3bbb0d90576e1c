#!/bin/bash
set -e
partition() { if [[ $1 == *[0-9] ]]; then echo "$1p$2"; else echo "$1$2"; fi; }
is_blank() { [ -z "$(wipefs "$1")" ] && cmp -s -n 1048576 "$1" /dev/zero; }
is_ours() { [[ $(sfdisk --part-label "$1" 1 2>/dev/null) == "$2" ]]; }
need() { command -v "$1" >/dev/null || dnf -y install "$2" || { apt-get update && apt-get -y install "$2"; }; }

# attach DEVICE FSTYPE PLACE. A new volume takes over the files that it would hide.
attach() {
    local source held
    source=UUID=$(blkid -p -o value -s UUID "$1")
    if grep -q "^${source}[[:space:]]" /etc/fstab; then return; fi
    if [ "$2" = swap ]; then
        swapon "$1"
    else
        mkdir -p "$3"
        if [ "$is_new" = true ] && [ -n "$(ls -A "$3")" ]; then
            held=$(mktemp -d -p /run)
            mount -t "$2" "$1" "$held"
            cp -ax "$3/." "$held"
            umount "$held"
        fi
        mount -t "$2" "$1" "$3"
        if [ "$is_new" = true ] && command -v restorecon >/dev/null; then restorecon -R "$3"; fi
    fi
    printf '%s %s %s defaults,nofail 0 0\n' "$source" "${3// /\\040}" "$2" >>/etc/fstab
}

# inspect LABEL... The disks are either all blank, or all divided by this script before.
inspect() {
    local disk blank=0 ours=0
    # shellcheck disable=SC2154
    for disk in "${claimed[@]}"; do
        if is_blank "$disk"; then blank=$((blank + 1)); elif is_ours "$disk" "$1"; then ours=$((ours + 1)); fi
        shift
    done
    case ${#claimed[@]} in
    "$blank") is_new=true ;;
    "$ours") is_new=false ;;
    *) echo "Nothing was formatted, because one of these holds data: ${claimed[*]}" >&2 && exit 1 ;;
    esac
}
