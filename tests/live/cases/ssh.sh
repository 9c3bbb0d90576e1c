#!/bin/bash
# From a cloud image and a model with no keys to a login by name, and on through a change
# and a snapshot. The released script makes the guest.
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
compile_as_released
RACKC_IMAGE_DIR=$RACKC_LIVE_CACHE lab create
compile
script -qfc 'virsh console demo_web-1' console.log < <(sleep infinity) >/dev/null &
lab wait --timeout 900 || fail "$(tail -n 60 console.log)"

in_guest() { lab ssh web-1 "$@"; }
same "the account and host name" "rackc web-1" "$(in_guest 'whoami; hostname -s' | xargs)"
says "$(model '.nodes[0].address')/24" in_guest ip address show bond0
says 'default via 10.77.0.1' in_guest ip route
says 4G in_guest df --output=size -BG /
says 'passwordauthentication no' in_guest sudo sshd -T
says 'status: done' in_guest sudo cloud-init status --wait --long

in_guest 'echo precious >kept'
sed -i 's/4GiB/6GiB/; s/512MiB/640MiB/' rackc.yaml
cat >>rackc.yaml <<'YAML'
    files: {/etc/greeting: "hello\n"}
    run: [cp /etc/greeting /etc/ran]
    forward_ports: ["2222:22"]
dns: {records: [{name: "*.apps", value: web-1}]}
YAML
compile
says 'lab.sh restart web-1' lab apply
# This small image has no service that would write the resolver of its network configuration down.
says 10.77.0.1 in_guest sudo grep -h ^DNS= -r /run/systemd/network
in_guest 'echo nameserver 10.77.0.1 | sudo tee /etc/resolv.conf' >/dev/null
says "$(model '.nodes[0].address')" in_guest getent hosts shop.apps.demo.internal
says SSH-2.0 socat -T 20 -u TCP:127.0.0.1:2222,readbytes=8 -
lab restart --timeout 300
lab wait --timeout 900
same "the file, the model's file and its command" "precious hello hello" "$(in_guest cat kept /etc/greeting /etc/ran | xargs)"
says 6G in_guest df --output=size -BG /
says 'No changes' lab apply --dry-run

# /dev/shm is in memory.
in_guest 'echo before | tee kept /dev/shm/kept'
lab snapshot good
in_guest 'echo after | tee kept /dev/shm/kept; sync'
sleep 30
lab revert good
same "the disk and the memory are as they were" "before before" "$(in_guest 'echo 3 | sudo tee /proc/sys/vm/drop_caches >/dev/null; cat kept /dev/shm/kept' | xargs)"
behind=$(($(date +%s) - $(in_guest date +%s)))
((behind < 15)) || fail "the guest's clock is $behind s behind"

says 'web-1: stopped' lab stop --timeout 300
lab erase
