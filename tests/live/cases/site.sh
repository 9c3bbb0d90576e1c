#!/bin/bash
# rackc's own format, with a dual stack and jumbo frames.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/../lib.sh"

cat >rackc.yaml <<'YAML'
name: demo
networks:
  lan: {cidr: [10.77.0.0/24, "fd00:77::/64"], nat: true, mtu: 9000}
nodes:
  web: {memory: 128MiB, networks: [lan], count: 1}
YAML
grow() { sed -i 's/count: 1/count: 2/' rackc.yaml; }

lives_and_dies web-2
