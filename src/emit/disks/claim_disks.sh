#!/bin/bash
# Nothing is written unless the disks of the model match exactly, and no two are the same device.
# The last `keeping` of those that match are left alone, and are passed over by later searches.
claimed=() kept=() keeping=0
claim_disks() {
    local count=$1 path=$2 device found=()
    shift 2
    while read -r device; do
        if [[ " ${kept[*]} " == *" $device "* ]]; then continue; fi
        if [ $# = 0 ] || disk_passes "$device" "$@"; then found+=("$device"); fi
    done < <(if [ -n "$path" ]; then compgen -G "$path"; else whole_disks; fi |
        grep -v -e '-part[0-9]*$' | xargs -r readlink -e | sort -uV)
    claimed+=("${found[@]::count-keeping}") kept+=("${found[@]:count-keeping}")
    if [ ${#found[@]} != "$count" ] || [ -n "$(printf '%s\n' "${claimed[@]}" "${kept[@]}" | sort | uniq -d)" ]; then
        echo "${path:-A disk}${*:+ with $*} must match $count of its own, but matches: ${found[*]:-nothing}" >&2
        exit 1
    fi
}
