#!/bin/bash
# A fuel-devops template, with filters, a link between two bridges and a port on the host's interface.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/../lib.sh"

echo 'model: lab.yaml' >rackc.yaml
cat >lab.yaml <<'YAML'
template:
  devops_settings:
    env_name: fuel
    address_pools:
      admin: {net: "10.109.0.0/16:24"}
    groups:
      - name: default
        driver: {name: devops.driver.libvirt, params: {enable_nwfilters: true, stp: false}}
        l2_network_devices:
          admin: {address_pool: admin, dhcp: true, forward: {mode: nat}}
          annex: {parent_iface: {l2_net_dev: admin}}
          outside: {parent_iface: {phys_dev: spare0}}
        nodes:
          - name: slave-1
            role: fuel_slave
            params: &small
              memory: 128
              volumes: [{name: system, capacity: 1}]
              interfaces: [{label: eth0, l2_network_device: admin}, {label: eth1, l2_network_device: annex}]
YAML
grow() { echo '          - {name: slave-2, role: fuel_slave, params: *small}' >>lab.yaml; }

"$RACKC" compile -t libvirt 2>/dev/null
refuses '--set libvirt.hypervisor=qemu' lab create
compile
refuses 'has no interface spare0' lab create
ip link add spare0 type veth peer name spare1
ip address add 192.0.2.1/24 dev spare0
refuses 'is using its interface spare0' lab create
ip address flush dev spare0
refuses 'has not been created' lab start

lives_and_dies slave-2

empty=$(host_state)
lab create >/dev/null
lab destroy slave-2
says 'shut off' lab status slave-2
same "apply leaves a stopped guest stopped" "" "$(lab apply 2>&1)"
refuses 'still running: slave-1' lab stop --timeout 1
lab destroy

# As after a restart of the host.
virsh -q net-destroy fuel_annex
says 'network fuel_annex: started' lab start slave-1
lab destroy
says "master $(virsh net-info fuel_outside | awk '/^Bridge/ { print $2 }')" ip link show spare0
ip netns add visitor
ip link add visitor master "$(virsh net-info fuel_annex | awk '/^Bridge/ { print $2 }')" up type veth peer name eth0 netns visitor
ip -netns visitor -batch - <<<$'address add 10.109.0.200/24 dev eth0\nlink set eth0 up'
eventually 10 reaches visitor 10.109.0.1
ip link delete visitor

sed -i '/slave-2/d; s/memory: 128/memory: 192/' lab.yaml
compile
says 'slave-1 differs from the model' lab create
lab destroy
says 'machine.memory: 128MiB -> 192MiB' lab apply
says 'not in the model' lab status
same "the reservation has gone" 0 "$(virsh net-dumpxml fuel_admin | grep -c slave-2)"
lab erase slave-2
same "a guest that left the model is erased by name" 0 "$(host_state | grep -c slave-2)"
lab erase slave-1
sed -i 's/10.109.0.0/10.110.0.0/' lab.yaml
compile
lab apply
says 10.110.0.1/24 ip address

sed -i '/annex: /d; /nodes:/,$d' lab.yaml
echo '        nodes: [{name: other, role: other, params: {}}]' >>lab.yaml
compile
lab erase
same "erase also removes what has left the model" "$empty" "$(host_state)"
