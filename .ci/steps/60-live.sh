#!/bin/bash
# Brings labs up with lab.sh on a real libvirtd, in private namespaces and with software emulation.
set -euo pipefail

if [[ ! -e /dev/net/tun ]] || ! unshare --net --mount --pid --fork true 2>/dev/null; then
    echo "skipped: the live tests need root, namespaces and /dev/net/tun"
    exit
fi
tests/live/run.sh
