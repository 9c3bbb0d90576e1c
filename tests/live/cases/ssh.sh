#!/bin/bash
# From a cloud image and a model with no keys to a login by name.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/../lib.sh"

cat >rackc.yaml <<'YAML'
name: demo
networks:
  lan: {cidr: 10.77.0.0/24, nat: true}
nodes:
  web:
    count: 1
    cpus: 2
    memory: 512MiB
    disks: [4GiB]
    image: images/debian.qcow2
    interfaces:
      bond0: {ports: [eth0, eth1], network: lan}
YAML
compile
RACKC_IMAGE_DIR=$RACKC_LIVE_CACHE lab create
script -qfc 'virsh console demo_web-1' console.log < <(sleep infinity) >/dev/null &
lab wait --timeout 900 || fail "$(tail -n 60 console.log)"

in_guest() { ssh -F out/libvirt/ssh_config web-1 "$@"; }
same "the account and host name" "rackc web-1" "$(in_guest 'whoami; hostname -s' | xargs)"
says "$(model '.nodes[0].address')/24" in_guest ip address show bond0
says 'default via 10.77.0.1' in_guest ip route
says 4G in_guest df --output=size -BG /
says 'passwordauthentication no' in_guest sudo sshd -T
says 'status: done' in_guest sudo cloud-init status --wait --long
says 'web-1: stopped' lab stop --timeout 300
lab erase
