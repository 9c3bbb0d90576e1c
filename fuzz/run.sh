#!/usr/bin/env bash
# Fuzzes the loader, the resolver and each front end: fuzz/run.sh [SECONDS [CASE...]]
# It needs `cargo install cargo-fuzz`. Findings go to fuzz/artifacts/.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-600}
shift || true
cases=("$@")
[ $# -gt 0 ] || cases=(loader resolver ardana devops collins spreadsheet site plugin ir)

for name in "${cases[@]}"; do
    seeds=()
    case $name in
        loader) project=testdata/laptop-lab file=rackc.yaml seeds=(stdlib/*.yaml testdata/*/*.json) ;;
        resolver) project=testdata/devops-lab file=rackc.yaml seeds=(testdata/devops-lab/*.yaml) ;;
        ardana) project=stdlib/starters/ardana file=hardware.yml seeds=(benches/speed/ardana.yml) ;;
        devops) project=stdlib/starters/devops file=lab.yaml seeds=(testdata/devops-*/*.yaml) ;;
        collins) project=testdata/collins-fleet file=assets.json ;;
        spreadsheet) project=testdata/two-racks file=servers.csv ;;
        site) project=testdata/compatibility/1 file=rackc.yaml seeds=(testdata/two-racks/rackc.yaml) ;;
        plugin) project=testdata/plugin-site file=$(cd $project && find . -name deployment_tasks.yaml -print -quit) ;;
        ir) project=testdata/laptop-lab file=rackc.yaml seeds=(testdata/compatibility/1/model.json) ;;
        *) echo "There is no case $name." >&2 && exit 2 ;;
    esac
    mkdir -p "fuzz/corpus/$name"
    cp --backup=numbered "$project/$file" "${seeds[@]}" "fuzz/corpus/$name"
    # rackc has no unsafe code for a sanitizer to watch, and without one the stable compiler will do.
    FUZZ_PROJECT=$project FUZZ_FILE=$file RAYON_NUM_THREADS=1 \
        cargo fuzz run --sanitizer none --codegen-units 16 compile "fuzz/corpus/$name" -- \
        -max_total_time="$seconds" -max_len=16384 -timeout=10 -print_final_stats=1
done
