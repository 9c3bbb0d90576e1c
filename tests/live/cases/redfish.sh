#!/bin/bash
# Hardware behind Redfish. sushy-tools is the BMC, and the guests of another lab are the servers.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/../lib.sh"

cat >rackc.yaml <<'YAML'
name: metal
networks: {lan: {cidr: 10.77.0.0/24}}
nodes:
  server: {count: 2, memory: 32MiB, boot: [disk], networks: [lan]}
YAML
compile
lab create server-1 2>/dev/null
lab destroy
mv out servers

export IPMI_PASSWORD='a "quoted\ secret'
tools=$RACKC_LIVE_CACHE/sushy-emulator/bin
make_certificate IP:127.0.0.1
"$tools/python" -c 'import bcrypt, os; print("admin:" + bcrypt.hashpw(os.environb[b"IPMI_PASSWORD"], bcrypt.gensalt(4)).decode())' >accounts
echo "SUSHY_EMULATOR_AUTH_FILE = '$PWD/accounts'" >sushy.conf
"$tools/sushy-emulator" --config "$PWD/sushy.conf" --interface 127.0.0.1 --port 8443 --libvirt-uri qemu:///system \
    --ssl-certificate server.pem --ssl-key server.key >sushy.log 2>&1 &

# This curl notes its arguments, which anyone on the host could read.
mkdir bin
printf '#!/bin/sh\necho "$*" >>curl.log\nexec /usr/bin/curl "$@"\n' >bin/curl
chmod +x bin/curl
PATH=$PWD/bin:$PATH
unset {https,all}_proxy {HTTPS,ALL}_PROXY

rm rackc.lock
cat >rackc.yaml <<'YAML'
name: real
networks: {lan: {cidr: 10.77.0.0/24}}
nodes:
  one: {virtual: false, networks: [lan], bmc: {address: 127.0.0.1, port: 8443, user: admin, protocol: redfish}}
YAML
compile
eventually 90 socat /dev/null TCP:127.0.0.1:8443
refuses 'add --yes' lab start one
refuses 'is not trusted' lab start one --yes
export CURL_CA_BUNDLE=$PWD/server.pem
IPMI_PASSWORD=wrong refuses 401 lab start one --yes
says 'hardware, off' lab status one
says 'told to power on from its disk' lab start one --yes
says running virsh domstate metal_server-1
says 'one: already on' lab start one --yes
says 'told to shut down' lab stop one --yes
lab destroy one --yes
says 'shut off' virsh domstate metal_server-1

servers/libvirt/lab.sh create server-2 2>/dev/null
servers/libvirt/lab.sh destroy
refuses 'has several systems' lab start one --yes
unset CURL_CA_BUNDLE
sed -i "s/protocol: redfish}/protocol: redfish, verify: false, system: $(virsh -q domuuid metal_server-2)}, status: provisioning/" rackc.yaml
compile
says 'from the network and INSTALL' lab start one --yes
same "the named system runs" metal_server-2 "$(virsh -q list --name)"
says 'order="1"' virsh dumpxml metal_server-2 --xpath //interface/boot --inactive
says '"BootSourceOverrideEnabled":"Once","BootSourceOverrideTarget":"Pxe"' cat curl.log
! grep -q secret curl.log || fail "the password was on a command line"
