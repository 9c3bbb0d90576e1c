#!/bin/bash
# A user's copy of one released part of lab.sh still makes a lab, which today's script can take over.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/../lib.sh"

cat >rackc.yaml <<'YAML'
name: demo
networks:
  lan: {cidr: 10.77.0.0/24, nat: true}
nodes:
  web: {memory: 64MiB, disks: [1GiB], image: base.qcow2, boot: [disk], networks: [lan]}
targets: [own/libvirt]
YAML
qemu-img create -q -f qcow2 base.qcow2 8M
mkdir -p own/libvirt
cp "$live/../../targets/libvirt/edition-1/volumes.sh.tera" own/libvirt

empty=$(host_state)
compile
says earlier-template cat compile.log
lab create
says running lab status web
running=$(virsh list --id)

"$RACKC" targets libvirt volumes.sh.tera >own/libvirt/volumes.sh.tera
compile
lab apply
says 'No changes' lab apply --dry-run
same "taking over restarts nothing" "$running" "$(virsh list --id)"
lab erase
same "erase leaves nothing" "$empty" "$(host_state)"
