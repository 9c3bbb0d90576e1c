#!/bin/bash
# Brings labs up with lab.sh on a real libvirtd, in private namespaces and with software emulation.
set -euo pipefail

if [[ ! -e /dev/net/tun ]] || ! unshare --net --mount --pid --fork true 2>/dev/null; then
    echo "skipped: the live tests need root, namespaces and /dev/net/tun"
    exit
fi
# The step that checks compatibility has built the release.
for released in "${TOOLS-}"/rackc-*[0-9a-f]; do
    [[ ! -x $released ]] || export RACKC_RELEASED=$released
done
tests/live/run.sh
