#!/bin/bash
# Real Fuel plugins: each passes `plugin check`, and each of its roles can be deployed in a lab.
set -euo pipefail

if [[ -z ${SHARED:-} ]]; then
  echo "skipped: there is no corpus of plugins"
  exit 0
fi
"$SHARED/tools/conform" "$RACKC" plugins

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Roles that a plugin bars by default need the settings that an operator would give.
settings_for() {
  case $1 in
    contrail) echo '{enable_tor_agents: true, contrail_global_dpdk: true, dpdk_on_vf: true}' ;;
    *) echo '{}' ;;
  esac
}

for folder in "$SHARED"/corpus/plugins/*/; do
  read -r name _ _ _ _ releases roles < <("$RACKC" plugin list "$folder" | tail -n 1)
  [[ $roles != - ]] || continue
  lab=$scratch/$(basename "$folder")
  mkdir "$lab"
  cat >"$lab/rackc.yaml" <<YAML
name: lab
release: ${releases%%,*}
plugins: [{path: '$folder', settings: $(settings_for "$name")}]
cluster: {segmentation_type: tun, settings: {common: {use_vcenter: true}}}
networks: {management: {}, public: {}, private: {}}
profiles: {big: {disks: [200GiB, 400GiB], networks: [management, public, private]}}
nodes:
  head: {profile: big, role: controller, count: 3}
  worker: {profile: big, role: [compute, cinder], count: 2}
YAML
  for role in ${roles//,/ }; do
    echo "  ${role//_/-}: {profile: big, role: $role, count: 2}" >>"$lab/rackc.yaml"
  done
  "$RACKC" compile "$lab" -t deploy,kickstart -o "$lab/out" --format short 2>"$lab/log" ||
    { cat "$lab/log" >&2 && exit 1; }
  for role in ${roles//,/ }; do
    grep -q '"wave": [0-9]' "$lab/out/deploy/nodes/${role//_/-}-2.json" ||
      { echo "$name: no task runs on $role" >&2 && exit 1; }
  done
  grep -qF "\"plugin\": \"$name\"" "$lab/out/deploy/plan.json" ||
    { echo "$name: none of its tasks is in the plan" >&2 && exit 1; }
  echo "$(basename "$folder"): $(grep -c '"runs"' "$lab/out/deploy/plan.json") waves"
done
