#!/bin/bash
# Runs the workflow and the pre-commit hooks of docs/ci.md on a starter project.
set -euo pipefail

source=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

python3 -c 'import ensurepip' 2>/dev/null || apt-get install -y -qq python3-venv
command -v git >/dev/null || apt-get install -y -qq git
python3 -m venv "$work/tools"
"$work/tools/bin/pip" install -q pre-commit check-jsonschema
ln -s "$(realpath "$RACKC")" "$work/tools/bin/rackc"
export PATH="$work/tools/bin:$PATH" PRE_COMMIT_HOME="$work/cache"
export GIT_AUTHOR_NAME=ci GIT_AUTHOR_EMAIL=ci@example.invalid
export GIT_COMMITTER_NAME=ci GIT_COMMITTER_EMAIL=ci@example.invalid

# Prints the page's YAML example with this number.
example() {
    awk -v wanted="$1" '/^```/ { inside = /yaml/ && ++seen == wanted; next } inside' "$source/docs/ci.md"
}

commit() {
    git add -A
    git commit -q -m "$1"
}

# Runs a command that must exit with 1 and say the given text.
refuses() {
    local text=$1 status=0
    shift
    "$@" >"$work/log" 2>&1 || status=$?
    if [ "$status" != 1 ] || ! grep -qF -- "$text" "$work/log"; then
        cat "$work/log"
        echo "expected '$*' to fail with '$text', and it exited with $status" >&2
        exit 1
    fi
}

# Runs the steps that follow the installation, as the runner would.
workflow() {
    local temporary status=0
    temporary=$(mktemp -d -p "$work")
    BASE=$base RUNNER_TEMP=$temporary GITHUB_STEP_SUMMARY=$temporary/summary \
        bash -e "$work/steps.sh" || status=$?
    if [ -e "$temporary/summary" ]; then cat "$temporary/summary"; fi
    return "$status"
}

example 1 >"$work/site.yml"
check-jsonschema --builtin-schema vendor.github-workflows "$work/site.yml"
python3 - "$work/site.yml" >"$work/steps.sh" <<'PYTHON'
import sys
import yaml

with open(sys.argv[1]) as file:
    steps = yaml.safe_load(file)["jobs"]["review"]["steps"]
print("\n".join(step["run"] for step in steps if step.get("name", "").startswith("Check")))
PYTHON

# The hooks use the binary under test, in place of one that pre-commit builds.
pre-commit validate-manifest .pre-commit-hooks.yaml
git init -q "$work/hooks"
cd "$work/hooks"
sed 's/language: rust/language: system/' "$source/.pre-commit-hooks.yaml" >.pre-commit-hooks.yaml
commit "Add the hooks"
revision=$(git rev-parse HEAD)

git init -q "$work/site"
cd "$work/site"
cp "$source"/stdlib/starters/devops/* .
example 3 | sed "s|RACKC_GIT|$work/hooks|; s|RACKC_REV|$revision|" >.pre-commit-config.yaml
rackc compile
commit "Add the site"
base=$(git rev-parse HEAD)
workflow
pre-commit run --all-files

# The wheel step has built it. These hooks must not find the binary on the path.
wheel=$(compgen -G "$source/target/wheels/rackc-*.whl") || { echo "Run the wheel step first." >&2; exit 1; }
example 2 | sed "s|RACKC_WHEEL|$wheel|" >"$work/from-wheel.yaml"
from_wheel() { PATH=/usr/bin:/bin "$work/tools/bin/pre-commit" run --all-files --config "$work/from-wheel.yaml"; }
from_wheel

sed -i 's/vcpu: 2/vpcu: 2/' lab.yaml
refuses 'files were modified' from_wheel
sed -i 's/vcpu: 2/vpcu: 2/' lab.yaml
refuses '::error title=unknown-key' workflow
refuses 'files were modified' pre-commit run --all-files
git diff --exit-code

sed -i 's/vcpu: 2/vcpu: 4/' lab.yaml
refuses 'would change' workflow
refuses 'would change' from_wheel
refuses 'would change' pre-commit run --all-files
rackc compile
workflow

sed -i '/node-2/d' lab.yaml
rackc compile
refuses 'node-2' workflow
echo "The workflow and the hooks accept and refuse what they should."
