#!/bin/bash
# Hardware beside guests, through a stand-in for ipmitool, and a guest behind a real VirtualBMC.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/../lib.sh"

echo 'model: lab.yaml' >rackc.yaml
cat >lab.yaml <<'YAML'
template:
  devops_settings:
    env_name: mixed
    address_pools:
      admin: {net: "10.109.0.0/16:24"}
    groups:
      - name: virtual
        driver: {name: devops.driver.libvirt}
        l2_network_devices:
          admin: {address_pool: admin}
        nodes:
          - name: guest
            role: ironic_slave
            params: {memory: 64, bmc_network: admin, bmc_port: 6230, interfaces: [{label: eth0, l2_network_device: admin}]}
      - name: metal
        driver: {name: devops.driver.baremetal}
        nodes:
          - name: server
            role: fuel_slave
            params: {ipmi_host: 192.0.2.9, ipmi_user: root, ipmi_password: !os_env SERVER_PASSWORD}
YAML
compile
empty=$(host_state)
use_stand_ins
refuses 'need VirtualBMC' lab create

# vbmcd listens on the sandbox's loopback.
PATH=$PATH:$RACKC_LIVE_CACHE/vbmc/bin
vbmcd --foreground >vbmcd.log 2>&1 &
eventually 60 vbmc list
refuses 'set IPMI_PASSWORD' lab create
export IPMI_PASSWORD='two words' SERVER_PASSWORD=sesame
lab create
virtual_bmc() { /usr/bin/ipmitool -I lanplus -C 3 -H 10.109.0.1 -p 6230 -U admin -E "$@"; }
eventually 60 virtual_bmc power off
says 'shut off' lab status guest
[[ ! -e ipmitool.log ]] || fail "hardware was contacted without being named"

refuses 'add --yes' lab start server
says 'server: told to power on' lab start server --yes
says 'hardware, on' lab status server
lab erase
says 'hardware, on' lab status server
same "erase leaves nothing" "$empty" "$(host_state)"
same "the virtual BMC has gone" "" "$(vbmc list -f value)"
