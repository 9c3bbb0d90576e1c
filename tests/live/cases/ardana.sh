#!/bin/bash
# An Ardana model, with a route between two networks that libvirt would keep apart.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/../lib.sh"

ardana_model <<'YAML'
networks:
  - {name: MANAGEMENT-NET, network-group: MANAGEMENT, tagged-vlan: false, cidr: 10.78.0.0/24, gateway-ip: 10.78.0.1}
  - {name: EAST-NET, network-group: EAST, tagged-vlan: false, cidr: 10.78.1.0/24, gateway-ip: 10.78.1.1}
  - {name: WEST-NET, network-group: WEST, tagged-vlan: false, cidr: 10.78.2.0/24, gateway-ip: 10.78.2.1}
interface-models:
  - name: CONTROL
    network-interfaces:
      - &first {name: hed1, device: {name: hed1}, network-groups: [MANAGEMENT]}
      - {name: hed2, device: {name: hed2}, forced-network-groups: [EAST]}
  - name: WORKER
    network-interfaces: [*first, {name: hed2, device: {name: hed2}, forced-network-groups: [WEST]}]
YAML
grow() { echo '  - {id: worker2, ip-addr: 10.78.0.21, role: WORKER}' >>cloud.yml; }

lives_and_dies worker2

lab create control1 >/dev/null
lab destroy
{ impersonation control1 && impersonation worker1; } | sh -e
routes_carry_traffic
if [[ $(nft list tables) == *libvirt_network* ]]; then
    nft flush chain ip libvirt_network "$(nft list tables | grep -m 1 -o 'rackc-.*')"
else
    iptables -D FORWARD 1
fi
! reaches control1 10.78.2.2 || fail "the route works without the lab's rules"
lab apply control1
routes_carry_traffic
