#!/usr/bin/env bash
# Builds the wheel and the archive as a release does, and uses each where there is no Rust.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"$TOOLS/venv/bin/pip" install -q maturin pipx
command -v man >/dev/null || apt-get install -qq -y --no-install-recommends man-db >/dev/null
rm -rf target/wheels
"$TOOLS/venv/bin/maturin" build --quiet --release
wheel=$(echo "$PWD"/target/wheels/rackc-*.whl)

without_rust() {
    env -i HOME="$scratch/home" PATH="$scratch/home/.local/bin:/usr/bin:/bin" "$@"
}
PIPX_HOME=$scratch/pipx PIPX_BIN_DIR=$scratch/home/.local/bin PIPX_MAN_DIR=$scratch/man \
    "$TOOLS/venv/bin/pipx" install --quiet "$wheel"
cp -r testdata/laptop-lab "$scratch/site"
(cd "$scratch/site" && without_rust rackc compile --check --locked)

.ci/archive "$wheel" native "$scratch/dist"
mkdir "$scratch/prefix"
tar -xzf "$scratch"/dist/rackc-*-native.tar.gz -C "$scratch/prefix" --strip-components=1
(cd "$scratch/site" && without_rust ../prefix/bin/rackc compile --check --locked)
MANPATH=$scratch/prefix/share/man man rackc-compile | grep -e --locked >/dev/null
bash -ec '. "$1"; complete -p rackc' bash "$scratch/prefix/share/bash-completion/completions/rackc"

export PATH=$PATH:$TOOLS/actionlint/bin
command -v actionlint >/dev/null || micromamba create -q -y -p "$TOOLS/actionlint" -c conda-forge actionlint
actionlint .github/workflows/*.yml
