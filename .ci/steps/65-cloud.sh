#!/bin/bash
# Creates, changes and deletes stacks on a real OpenStack, which runs in private namespaces.
set -euo pipefail

if ! unshare --net --mount --pid --fork true 2>/dev/null; then
    echo "skipped: the cloud needs root and namespaces"
    exit
fi
cloud=tests/cloud/cloud.sh
CLOUD_STATE=$(mktemp -d)
# So low that a site of two nodes needs two stacks.
export CLOUD_STATE CLOUD_MAX_RESOURCES=24
trap '$cloud down; rm -rf "$CLOUD_STATE"' EXIT

$cloud install >"$CLOUD_STATE/install.log" 2>&1 || { cat "$CLOUD_STATE/install.log"; exit 1; }
$cloud up
$cloud check "$RACKC" || { grep -h ' ERROR ' "$CLOUD_STATE"/run/log/*.log | tail -n 40; exit 1; }
