#!/usr/bin/env bash
# Whatever rackc makes of a damaged or hostile model, the real consumers must accept.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
RACKC_KEEP_MUTANTS=$scratch cargo test --quiet --locked --test it robustness
tests/judge/judge "$scratch"/* | grep -v '^note '
