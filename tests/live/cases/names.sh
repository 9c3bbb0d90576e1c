#!/bin/bash
# Names and forwarded ports, and what the preflight keeps off the host. A namespace plays the guest.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/../lib.sh"

cat >rackc.yaml <<'YAML'
name: k8s
domain: k8s.lab
networks: {lan: {cidr: [10.77.0.0/24, "fd00:77::/64"], nat: true}}
defaults: {networks: [lan], memory: 32MiB, boot: [disk], virtual: false}
nodes:
  lb: {forward_ports: ["8080:80"]}
  db: {virtual: false}
dns:
  records:
    - {name: api, value: lb}
YAML
compile
empty=$(host_state)
lab create
same "hardware alone brings nothing up" "$empty" "$(host_state)"

sed -i 's/, virtual: false}/}/' rackc.yaml
compile
ip link add vpn up type bridge
ip route add 10.64.0.0/10 dev vpn
refuses 'already routes 10.64.0.0/10 on vpn' lab create
ip route flush dev vpn
ip route add fd00:77::/80 dev vpn
refuses 'already routes fd00:77::/80 on vpn' lab create
ip -6 route flush dev vpn
ip route add 0.0.0.0/1 dev vpn
socat TCP-LISTEN:8080,bind=127.0.0.1 /dev/null &
eventually 10 pgrep socat
refuses 'the port 8080' lab create
kill $!
says 'lb has a blank disk and nothing to boot' lab create

impersonation lb | sed 's/^ip -netns lb address add .*:.*/& nodad/' | sh -e
ask() { ip netns exec lb dig +short +time=2 @10.77.0.1 "$@" | xargs -d '\n'; }
eventually 20 reaches lb 10.77.0.1
same "nodes and aliases" "10.77.0.3 10.77.0.3 10.77.0.2 fd00:77::2 lb.k8s.lab." \
    "$(ask db.k8s.lab db api.k8s.lab api.k8s.lab AAAA -x 10.77.0.2)"

ip netns exec lb socat -U TCP-LISTEN:80,fork 'SYSTEM:echo hello' &
greets() { [[ $(socat -u TCP:127.0.0.1:8080 -) == hello ]]; }
eventually 20 greets
same "the port is open on loopback alone" 127.0.0.1:8080 "$(ss -Hltn 'sport = :8080' | awk '{ print $4 }')"
kill $!

running=$(virsh list --id)
sed -i 's/name: api, value: lb/name: api, value: db/; s/8080:80/0.0.0.0:8081:80/' rackc.yaml
compile
lab apply
same "an address changes while all runs" "10.77.0.3 $running" "$(ask api.k8s.lab) $(virsh list --id)"
same "the port has moved" 0.0.0.0:8081 "$(ss -Hltn '( sport = :8080 or sport = :8081 )' | awk '{ print $4 }')"

cat >>rackc.yaml <<'YAML'
    - {name: "*.apps", value: lb}
    - {name: "@", type: MX, value: 10 db}
    - {name: "@", type: TXT, value: "it's, \"text\" & é"}
    - {name: _ldap._tcp, type: SRV, value: 0 5 389 db}
YAML
compile
virsh qemu-monitor-command k8s_lb --hmp 'o /b 0x3ff 0x42' >/dev/null
says 'its guests sleep meanwhile' lab apply
says '= 0x42' virsh qemu-monitor-command k8s_lb --hmp 'i /b 0x3ff'
bridge=$(virsh net-info k8s_lan | awk '/^Bridge/ { print $2 }')
says vnet ip link show master "$bridge"
ip link set lb-eth0 master "$bridge"
# The bridge is a new one, with another MAC.
ip -netns lb neighbour flush all
eventually 20 reaches lb 10.77.0.1
same "wildcards and other records" '10.77.0.2 fd00:77::2 10 db.k8s.lab. 0 5 389 db.k8s.lab. "it'\''s, \"text\" & \195\169"' \
    "$(ask a.b.apps.k8s.lab x.apps.k8s.lab AAAA k8s.lab MX _ldap._tcp.k8s.lab SRV k8s.lab TXT)"
says 'No changes' lab apply --dry-run
says 'serial console of lb' timeout 60 script -qec 'out/libvirt/lab.sh console lb' /dev/null < <(while sleep 1; do printf '\035'; done)

ip link delete lb-eth0
ip link delete vpn
lab erase
same "erase leaves nothing" "$empty" "$(host_state)"
