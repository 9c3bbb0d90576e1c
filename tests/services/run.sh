#!/bin/bash
# Usage: run.sh [CASE...]
#
# Gives rackc's output to real HAProxy, keepalived, Varnish, Kea, Prometheus and Ansible, in network,
# mount and process namespaces of their own. It needs root on Debian. RACKC is the binary to test,
# and TOOLS the folder that keeps the unpacked packages between runs.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
RACKC=$(realpath "${RACKC:-$here/../../target/debug/rackc}")
export RACKC
tools=${TOOLS:-/var/tmp/rackc-tools}/services

if [[ ${1-} != --inside ]]; then
    "$here/../live/fetch.sh" "$tools" haproxy keepalived varnish kea-dhcp4-server kea-dhcp6-server \
        isc-dhcp-relay isc-dhcp-client prometheus ansible-core curl openssl iproute2 procps python3-yaml
    exec unshare --net --mount --pid --fork --kill-child --mount-proc "$0" --inside "$@"
fi
shift

mount -t tmpfs tmpfs /run
for folder in usr etc; do
    mkdir -p /run/overlay/$folder/{upper,work} "$tools/$folder"
    mount -t overlay overlay "/$folder" \
        -o "lowerdir=$tools/$folder:/$folder,upperdir=/run/overlay/$folder/upper,workdir=/run/overlay/$folder/work"
done
mount -t tmpfs tmpfs /var/lib
ip link set lo up

# What the packages' own scripts would have done.
ldconfig
mkdir -p /var/lib/kea /run/kea /run/lock/kea
getent passwd haproxy >/dev/null || echo 'haproxy:x:64056:64056::/:/bin/false' >>/etc/passwd
getent group haproxy >/dev/null || echo 'haproxy:x:64056:' >>/etc/group

cd "$here/.."
exec env -i PATH=/usr/sbin:/usr/bin HOME=/run LC_ALL=C.UTF-8 RACKC="$RACKC" /usr/bin/python3 -B -m services "$@"
