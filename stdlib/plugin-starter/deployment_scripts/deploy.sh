#!/bin/sh
# Runs on each node that has the role. A second run must do no harm.
set -eu

case "$1" in
install) mkdir -p /var/lib/starter-role ;;
verify) test -d /var/lib/starter-role ;;
*) echo "usage: $0 install|verify" >&2; exit 2 ;;
esac
