#!/usr/bin/env bash
# Fuzzes the loader, the resolver, each front end and each importer: fuzz/run.sh [SECONDS [CASE...]]
# It needs `cargo install cargo-fuzz`, and xz, zstd and cpio. Findings go to fuzz/artifacts/.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:-600}
shift || true
cases=("$@")
[ $# -gt 0 ] || cases=(loader resolver ardana devops jinja heat-model collins spreadsheet netbox netbox-api
    site plugin archive yaql ir zone dhcpd dnsmasq state)

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The plugin in each kind of archive. A plain one lets the fuzzer past the checksum of a packed one.
make_archives() {
    tar -cf "$scratch/archive/metrics.fp" -C testdata/plugin-site/plugins metrics/metadata.yaml metrics/node_roles.yaml
    gzip <"$scratch/archive/metrics.fp" >"$scratch/seed.gz"
    xz <"$scratch/archive/metrics.fp" >"$scratch/seed.xz"
    zstd -q <"$scratch/archive/metrics.fp" >"$scratch/seed.zst"
    {
        # An RPM's lead, and two headers without entries.
        printf '\xed\xab\xee\xdb' && head -c 92 /dev/zero
        for _ in 1 2; do printf '\x8e\xad\xe8\x01' && head -c 12 /dev/zero; done
        (cd testdata/plugin-site/plugins && echo metrics/metadata.yaml | cpio --quiet -o -H newc)
    } >"$scratch/seed.rpm"
}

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
        jinja) project=fuzz/seeds/jinja file=lab.yaml ;;
        heat-model)
            project=$scratch/$name file=model.yaml
            cp -r testdata/heat-model "$project" && echo "model: $file" >"$project/rackc.yaml"
            ;;
        netbox) project=testdata/six-racks file=netbox/interfaces.csv seeds=(testdata/six-racks/netbox/devices.csv) ;;
        netbox-api) project=fuzz/seeds/netbox-api file=devices.json ;;
        archive)
            project=$scratch/$name file=metrics.fp
            cp -r fuzz/seeds/plugin "$project" && make_archives && seeds=("$scratch"/seed.*)
            ;;
        yaql) project=testdata/plugin-site file=plugins/metrics/deployment_tasks.yaml seeds=(fuzz/seeds/yaql.yaml) ;;
        zone) project=fuzz/seeds/zone file=old/db.example.org seeds=(tests/zones/example.org.zone fuzz/seeds/named.conf) ;;
        dhcpd | dnsmasq) project=fuzz/seeds/$name file=old/$name.conf ;;
        state)
            project=$scratch/$name file=old/ip_addresses.yml
            mkdir "$project" && cp -r stdlib/starters/ardana "$project/model" && cp -r fuzz/seeds/state "$project/old"
            rm -f "$project/model/rackc.yaml" && echo "model: model" >"$project/rackc.yaml"
            ;;
        *) echo "There is no case $name." >&2 && exit 2 ;;
    esac
    mkdir -p "fuzz/corpus/$name"
    cp --backup=numbered "$project/$file" "${seeds[@]}" "fuzz/corpus/$name"
    # rackc has no unsafe code for a sanitizer to watch, and without one the stable compiler will do.
    FUZZ_PROJECT=$project FUZZ_FILE=$file RAYON_NUM_THREADS=1 \
        cargo fuzz run --sanitizer none --codegen-units 16 compile "fuzz/corpus/$name" -- \
        -max_total_time="$seconds" -max_len=16384 -timeout=10 -print_final_stats=1
done
