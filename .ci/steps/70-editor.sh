#!/bin/bash
# A real editor must be able to use `rackc lsp` with the settings that docs/editor.md gives.
set -euo pipefail

if ! command -v nvim >/dev/null; then
    apt-get install -y -qq --no-install-recommends neovim >/dev/null
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r stdlib/starters/. "$scratch"
mkdir "$scratch/bin"
ln -s "$(realpath "$RACKC")" "$scratch/bin/rackc"
awk '/^```/ { inside = /lua/; next } inside' docs/editor.md >"$scratch/init.lua"

script=$PWD/tests/editor/neovim.lua
cd "$scratch"
nvim --version | sed -n 1p
HOME=$scratch PATH=$scratch/bin:$PATH timeout 300 \
    nvim --headless -n -i NONE -u init.lua -S "$script" </dev/null
