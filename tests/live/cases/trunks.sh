#!/bin/bash
# VLANs on a bond and on a port with no untagged network carry traffic, and are routed.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/../lib.sh"

ardana_model <<'YAML'
networks:
  - {name: MANAGEMENT-NET, network-group: MANAGEMENT, tagged-vlan: false, cidr: 10.78.0.0/24, gateway-ip: 10.78.0.1}
  - {name: EAST-NET, network-group: EAST, vlanid: 101, cidr: 10.78.1.0/24, gateway-ip: 10.78.1.1}
  - {name: WEST-NET, network-group: WEST, vlanid: 102, cidr: 10.78.2.0/24, gateway-ip: 10.78.2.1}
interface-models:
  - name: CONTROL
    network-interfaces:
      - name: bond0
        device: {name: bond0}
        bond-data: {provider: linux, options: {mode: active-backup}, devices: [{name: hed1}, {name: hed2}]}
        network-groups: [MANAGEMENT]
        forced-network-groups: [EAST]
  - name: WORKER
    network-interfaces:
      - {name: hed1, device: {name: hed1}, network-groups: [MANAGEMENT]}
      - {name: hed2, device: {name: hed2}, forced-network-groups: [WEST]}
YAML
# Namespaces play the servers, so the lab needs its networks and no guests.
compile
jq '.nodes = []' out/ir/model.json >networks.json
"$RACKC" compile networks.json -t libvirt -o bare

carry_traffic() {
    # This stands for libvirt's own rules, against which the ardana case tests routes.
    echo 1 >/proc/sys/net/ipv4/ip_forward
    iptables -P FORWARD DROP
    bare/libvirt/lab.sh create
    sh -e servers.sh
    eventually 20 reaches control1 10.78.0.20
    eventually 20 reaches control1 10.78.1.1
    for port in hed1 hed2; do
        ip link set "control1-$port" down
        routes_carry_traffic
        ip link set "control1-$port" up
    done
}

{ impersonation control1 && impersonation worker1; } >servers.sh
# libvirtd is too slow on an emulated processor, so there a stand-in makes its bridges.
cat >inside.sh <<SCRIPT
set -euo pipefail
PATH=${live@Q}/stand-ins/bridges:\$PATH
$(declare -f ok fail eventually reaches routes_carry_traffic carry_traffic)
carry_traffic
SCRIPT
"$live/with-kernel.sh" inside.sh
