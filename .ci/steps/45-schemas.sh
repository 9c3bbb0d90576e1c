#!/bin/bash
# Python's jsonschema must accept every valid model and refuse wrong ones.
set -euo pipefail

if ! /usr/bin/python3 -c 'import jsonschema, yaml' 2>/dev/null; then
    apt-get install -y -qq --no-install-recommends python3-jsonschema python3-yaml >/dev/null
fi
if [[ -z ${SHARED:-} ]]; then
    echo "There is no corpus, so only the project's own models are validated."
fi
/usr/bin/python3 tests/it/schemas/validate.py "$RACKC" ${SHARED:+"$SHARED/corpus"}
