#!/bin/bash
whole_disks() {
    lsblk -dnpo NAME,TYPE,RO | awk '$2 == "disk" && $3 == 0 && $1 !~ /zram/ { print $1 }'
}
# Each test is COLUMN=WANTED, for a column of lsblk. Sizes agree within 1%, and `|` parts patterns.
disk_passes() {
    local device=$1 test actual pattern patterns
    shift
    for test; do
        read -r actual < <(lsblk -dnbo "${test%%=*}" "$device") || return
        IFS='|' read -ra patterns <<<"${test#*=}"
        for pattern in "${patterns[@]}"; do
            # shellcheck disable=SC2053
            if [[ $test == SIZE=* ]]; then
                ((actual >= pattern - pattern / 100 && actual <= pattern + pattern / 100)) && continue 2
            elif [[ ${actual// /_} == ${pattern// /_} ]]; then
                continue 2
            fi
        done
        return 1
    done
}
