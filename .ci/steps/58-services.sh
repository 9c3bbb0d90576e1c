#!/bin/bash
# Runs HAProxy, keepalived, Varnish, Kea, Prometheus and Ansible on rackc's files, in private namespaces.
set -euo pipefail

if ! unshare --net --mount --pid --fork true 2>/dev/null; then
    echo "skipped: the services' tests need root and namespaces"
    exit
fi
tests/services/run.sh
