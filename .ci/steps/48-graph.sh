#!/bin/bash
# The graph target's files, read by the programs that users will open them with.
set -euo pipefail

if ! command -v dot >/dev/null || ! command -v rsvg-convert >/dev/null; then
  apt-get install -y -qq --no-install-recommends graphviz librsvg2-bin fonts-dejavu-core >/dev/null
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Graphviz exits with 0 after a warning, so anything that either program says is a failure.
render() {
  local folder=$1 said
  said=$({
    rsvg-convert "$folder/topology.svg" -o "$scratch/picture.png"
    dot -Tsvg "$folder/topology.dot" -o "$scratch/dot.svg"
  } 2>&1) || said="failed: $said"
  if [[ -n $said ]]; then
    echo "$folder: $said" >&2
    return 1
  fi
  echo "$folder: rendered"
}

draw() {
  "$RACKC" compile "$2" -t graph -o "$scratch/$1" --format short 2>"$scratch/log" ||
    { cat "$scratch/log" >&2 && return 1; }
  render "$scratch/$1/graph"
}

for folder in testdata/*/out/graph; do
  render "$folder"
done

mkdir "$scratch/markup"
cat >"$scratch/markup/rackc.yaml" <<'END'
networks: {lan: {}}
nodes:
  web: {networks: [lan], role: '<b>&amp;"\N\'}
END
draw markup-out "$scratch/markup"
grep -qF '&lt;b&gt;&amp;amp;&quot;\N\<' "$scratch/dot.svg" ||
  { echo "Graphviz did not show a role as it was written" >&2 && exit 1; }

if [[ -z ${SHARED:-} ]]; then
  echo "skipped: the large models, which need the shared folder"
  exit 0
fi
draw mid-scale "$SHARED/corpus/ardana/examples-mid-scale-kvm"
draw thousand "$("$SHARED/tools/grow" ardana 1000 "$scratch/grown")"
