#!/usr/bin/env bash
# Gives every output of every project in testdata/ to the program that consumes it.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# A copy, because a project whose golden files hold few targets has no zones in its lock file.
cp -r testdata "$scratch/testdata"
for project in "$scratch"/testdata/*/rackc.yaml; do
    "$RACKC" compile "$project" --format short -o "$scratch/out/$(basename "$(dirname "$project")")"
done
tests/judge/judge "$scratch"/out/*

# The scripts inside kickstart files are shell too.
for file in "$scratch"/out/*/kickstart/*.ks; do
    awk '/^%end/ { script = "" } script { print >script } /^%(pre|post)/ { script = FILENAME "." NR ".sh" }' "$file"
done
shellcheck --shell=bash "$scratch"/out/*/kickstart/*.ks.*.sh

/usr/bin/python3 tests/consumers/serve.py "$RACKC"
