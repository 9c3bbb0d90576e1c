#!/usr/bin/env bash
# Real models from other projects, against what the tools that rackc replaces made of them.
set -euo pipefail

if [ -z "$SHARED" ]; then
    echo "Skipping the conformance suites: there is no ../shared."
    exit 0
fi
"$SHARED/tools/conform" "$RACKC" heat libvirt jinja legacy addresses services fleet matrix rewrite plugins adopt
