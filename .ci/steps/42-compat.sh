#!/usr/bin/env bash
# What worked with the released rackc must still work, and give the same names and values.
set -euo pipefail

release=bda1fdd71c0c9b7119c348942fb446bbb5b18955
if ! git cat-file -e "$release^{commit}" 2>/dev/null; then
    echo "skipped: the Git history lacks the released commit $release; try git fetch --unshallow"
    exit 0
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
git archive "$release" | tar -x -C "$scratch"

released=$TOOLS/rackc-$release
if [[ ! -x $released ]]; then
    cargo build --quiet --locked --bin rackc --manifest-path "$scratch/Cargo.toml" --target-dir "$scratch/target"
    # A run that is killed must not leave half a binary in the cache.
    install -D "$scratch/target/debug/rackc" "$released.new"
    mv "$released.new" "$released"
fi

projects=("$scratch"/testdata/*/rackc.yaml)
tests/compat/compat "$released" "$RACKC" "${projects[@]%/*}"
