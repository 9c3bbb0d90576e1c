#!/bin/bash
# In a lab, the disks are known by the serials that they were given there.
claim_emulated() {
    local serial
    compgen -G "/dev/disk/by-id/*$1" >/dev/null || return
    for serial; do claim_disks 1 "/dev/disk/by-id/*$serial"; done
}
