#!/bin/bash
# In a lab, the disks are known by the serials that they were given there.
is_emulated() { compgen -G "/dev/disk/by-id/*$1" >/dev/null; }
claim_emulated() {
    local serial
    is_emulated "$1" || return
    for serial; do claim_disks 1 "/dev/disk/by-id/*$serial"; done
}
