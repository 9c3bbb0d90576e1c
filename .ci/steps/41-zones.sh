#!/usr/bin/env bash
# BIND must read the same records from an imported and compiled zone as from the original.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
command -v named-compilezone >/dev/null ||
    apt-get -o DPkg::Lock::Timeout=300 install -y --no-install-recommends bind9-utils

# Debian's name server comes with zones that this project did not write.
(cd "$scratch" && apt-get download bind9 && dpkg-deb --extract bind9_*.deb .)
theirs=$scratch/etc/bind
tests/zones/round_trip.py "$RACKC" example.org=tests/zones/example.org.zone \
    "localhost=$theirs/db.local" "127.in-addr.arpa=$theirs/db.127" \
    "255.in-addr.arpa=$theirs/db.255" "10.in-addr.arpa=$theirs/db.empty" | tee "$scratch/log"
grep -q ' 0 skipped$' "$scratch/log"
