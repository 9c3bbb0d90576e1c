#!/bin/bash
# dnsmasq offers each kind of client its own loader, and only if the node is marked.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/../lib.sh"

cat >rackc.yaml <<'YAML'
name: rack
networks:
  lan: {cidr: [10.80.0.0/24, "fd80::/64"], vlan: 10}
  pair: {cidr: 10.81.0.0/31}
  single: {cidr: 10.82.0.9/32, gateway: 10.83.0.1, default_route: true}
install: {boot_server: 10.80.0.1, kickstart_url: "http://[fd80::1]/ks", nodes: [marked, bonded]}
defaults: {virtual: false, os: rocky9, os_url: "http://10.80.0.1/os"}
nodes:
  marked: {networks: [lan], addresses: {lan: [10.80.0.11, "fd80::11"]}, macs: {eth0: "02:00:00:00:00:01"}}
  idle: {networks: [lan], addresses: {lan: [10.80.0.12, "fd80::12"]}, macs: {eth0: "02:00:00:00:00:02"}}
  bonded:
    interfaces: {bond0: {ports: [p1, p2], vlans: [lan]}}
    addresses: {lan: [10.80.0.13, "fd80::13"]}
    macs: {p1: "02:00:00:00:00:03", p2: "02:00:00:00:01:03"}
  paired: {networks: [pair], addresses: {pair: 10.81.0.1}, macs: {eth0: "02:00:00:00:00:04"}}
  alone: {networks: [single], addresses: {single: 10.82.0.9}, macs: {eth0: "02:00:00:00:00:05"}}
YAML
compile

# Without this, each new link waits a second before it may use IPv6.
no_wait() { "$@" sh -c 'echo 0 >/proc/sys/net/ipv6/conf/default/accept_dad'; }
no_wait env
ip link add name lan address 02:00:00:00:02:00 up type bridge
ip address add 10.80.0.1/24 dev lan
ip address add fd80::1/64 dev lan
for node in $(model '.nodes[].name'); do
    # shellcheck disable=SC2016 # $node is a variable of jq.
    mac=$(model --arg node "$node" '.nodes[] | select(.name == $node) | .ports[0].mac')
    ip netns add "$node"
    no_wait ip netns exec "$node"
    ip link add name "$node" up type veth peer name port address "$mac" netns "$node"
    ip -netns "$node" link set port up
done
for node in marked idle bonded; do ip link set "$node" master lan; done
ip address add 10.81.0.0/31 dev paired
ip address add 10.83.0.1/24 dev alone
dnsmasq --conf-file=out/dhcp/dnsmasq.conf --port=0 --user=root --leasefile-ro --no-ping

# Usage: offers EXPECTED NODE 4|6 [TYPE [ipxe]]
offers() { same "${*:2}: $1" "$1" "$(ip netns exec "$2" "$live/ask_dhcp.py" port "${@:3}")"; }

offers "10.80.0.11 pxelinux.0" marked 4 0
offers "10.80.0.11 shimx64.efi" marked 4 7
offers "10.80.0.11 shimx64.efi" marked 4 9
offers "10.80.0.11 shimaa64.efi" marked 4 11
offers "10.80.0.11 http://10.80.0.1/shimx64.efi HTTPClient" marked 4 16
offers "10.80.0.11 http://10.80.0.1/shimaa64.efi HTTPClient" marked 4 19
offers "10.80.0.11 boot.ipxe" marked 4 0 ipxe
offers "10.80.0.11 boot.ipxe" marked 4 7 ipxe
offers "10.80.0.11" marked 4 6
offers "10.80.0.11" marked 4
offers "fd80::11 tftp://[fd80::1]/shimx64.efi" marked 6 7
offers "fd80::11 tftp://[fd80::1]/shimaa64.efi" marked 6 11
offers "fd80::11 http://[fd80::1]/shimx64.efi HTTPClient" marked 6 16
offers "fd80::11 http://[fd80::1]/shimaa64.efi HTTPClient" marked 6 19
offers "fd80::11 tftp://[fd80::1]/boot.ipxe" marked 6 7 ipxe
for client in 0 7 16 "7 ipxe"; do
    # shellcheck disable=SC2086 # It is one argument or two.
    offers 10.80.0.12 idle 4 $client && offers fd80::12 idle 6 $client
done
offers "10.80.0.13 shimx64.efi" bonded 4 7
offers "fd80::13 tftp://[fd80::1]/shimx64.efi" bonded 6 7
offers 10.81.0.1 paired 4
# The routes are 10.83.0.1/32 on the link, and everything through 10.83.0.1.
offers "10.82.0.9 200a53000100000000000a530001" alone 4
