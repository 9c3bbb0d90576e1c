#!/usr/bin/env bash
# rackc's verdict on every YAQL condition of the real plugins, against that of yaql itself.
set -euo pipefail

if [ -z "$SHARED" ]; then
    echo "Skipping the comparison with yaql: there is no ../shared."
    exit 0
fi
"$TOOLS/venv/bin/pip" install -q yaql==3.2.0 PyYAML
"$TOOLS/venv/bin/python" tests/yaql/compare.py "$RACKC" "$SHARED"/corpus/plugins/*/
