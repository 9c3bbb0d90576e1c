#!/usr/bin/env bash
set -euo pipefail

cargo fmt --check
cargo clippy --all-targets --locked -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc --no-deps --lib --locked

# Golden scripts are tracked too, so this covers what rackc generates.
git ls-files -z '*.sh' .ci/run .ci/regenerate .ci/archive | xargs -0 shellcheck -x
# Every site has the same stack.py, and mypy takes only one module of a name.
mapfile -t python < <(git ls-files '*.py' ':!testdata/[!l]*/stack.py' tests/judge/judge tests/compat/compat)
"$TOOLS/venv/bin/ruff" check "${python[@]}"
"$TOOLS/venv/bin/mypy" "${python[@]}"
