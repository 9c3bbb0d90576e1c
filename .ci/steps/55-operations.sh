#!/usr/bin/env bash
# Runs the scripts of the triton and lifecycle targets against stand-ins on loopback.
set -euo pipefail

for program in curl jq python3 shellcheck; do
    command -v "$program" >/dev/null || apt-get install -y -qq "$program"
done
RACKC=$(realpath "$RACKC")
export RACKC
cd tests
python3 -B -m unittest agents.test_triton agents.test_lifecycle
