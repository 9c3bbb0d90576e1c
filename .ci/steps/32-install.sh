#!/usr/bin/env bash
# Replays installations through the installers' own parts. Each tests/install/replay_NAME.py gets the
# binary as its argument. What it needs from apt and PyPI is listed in NAME.apt and NAME.pip beside it.
# `32-install.sh NAME...` runs only those replays.
set -euo pipefail
shopt -s nullglob

# The replays make namespaces of their own, which takes root.
sudo=$([ "$(id -u)" = 0 ] || echo sudo)
venv=$TOOLS/install
packages() { cat /dev/null tests/install/*."$1" | sed '/^#/d'; }

packages apt | $sudo xargs apt-get -o DPkg::Lock::Timeout=300 install -qq -y --no-install-recommends python3-venv >/dev/null
[ -x "$venv/bin/pip" ] || /usr/bin/python3 -m venv --system-site-packages "$venv"
packages pip | xargs -r "$venv/bin/pip" install -q

failed=0
for replay in tests/install/replay_*.py; do
    name=$(basename "${replay#*replay_}" .py)
    [[ $# = 0 || " $* " == *" $name "* ]] || continue
    echo "-- $name"
    $sudo env TOOLS="$TOOLS" SHARED="${SHARED-}" "$venv/bin/python" -B "$replay" "$RACKC" || failed=1
done
exit $failed
