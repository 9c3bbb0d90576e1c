#!/usr/bin/env bash
# Installs rackc as a user would, from git and from the packaged crate, and uses it away from the checkout.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# What is tested is that every file is there, so the builds skip optimisation and reuse the
# dependencies that `cargo test` built.
export CARGO_TARGET_DIR=$PWD/target

cargo install --quiet --debug --locked --git "file://$PWD" --root "$scratch/from-git" rackc
cargo package --quiet --locked --no-verify --allow-dirty
tar -xf "$CARGO_TARGET_DIR"/package/rackc-*.crate -C "$scratch"
cargo install --quiet --debug --locked --path "$scratch"/rackc-*/ --root "$scratch/from-crate"
rm -rf "$scratch"/rackc-*/

for origin in from-git from-crate; do
    for format in rackc devops ardana; do
        mkdir "$scratch/$origin/$format"
        (
            cd "$scratch/$origin/$format"
            ../bin/rackc init --from "$format"
            ../bin/rackc compile --deny-warnings
            test -x out/libvirt/lab.sh
        )
    done
done
