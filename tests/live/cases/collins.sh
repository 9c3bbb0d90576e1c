#!/bin/bash
# Assets from Collins, emulated with their own MACs and addresses.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/../lib.sh"

assets() {
    jq -n --argjson count "$1" '{status: "success:ok", data: {Data: [range(1; $count + 1) | {
        ASSET: {TAG: "tag\(.)", STATUS: "Allocated", TYPE: "SERVER_NODE"},
        HARDWARE: {MEMORY: [{SIZE: 134217728}], NIC: [{MAC_ADDRESS: "02:00:00:00:00:0\(.)"}]},
        ADDRESSES: [{ADDRESS: "10.79.0.1\(.)", NETMASK: "255.255.255.0", GATEWAY: "10.79.0.1", POOL: "PROD"}],
        ATTRIBS: {"0": {HOSTNAME: "web\(.)"}}}]}}' >assets.json
}
echo 'model: assets.json' >rackc.yaml
assets 1
grow() { assets 2; }

lives_and_dies tag2
