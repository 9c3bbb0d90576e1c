#!/bin/bash
# A lab that the released script made goes through snapshot, change, revert and erase, in the hands of
# an ordinary user. No guest has to boot: QEMU's monitor writes to their disks and devices.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/../lib.sh"

RACKC_LIVE_MEMBER=yes
pool=/var/lib/libvirt/images
cat >rackc.yaml <<'YAML'
name: kept
networks:
  lan: {cidr: 10.77.0.0/24, nat: true}
  back: {cidr: 10.78.0.0/24}
defaults: {image: base.qcow2, boot: [disk]}
nodes:
  bios: {memory: 64MiB, disks: [1GiB], networks: [lan]}
  efi: {memory: 128MiB, disks: [1GiB], networks: [lan], firmware: uefi}
  idle: {memory: 64MiB, disks: [1GiB, 1GiB], networks: [lan]}
YAML
qemu-img create -q -f qcow2 base.qcow2 8M
qemu-io -c 'write -P 9 4M 1M' base.qcow2 >/dev/null

monitor() { virsh qemu-monitor-command "kept_$1" --hmp "$2"; }

# Usage: leave_mark NODE BYTE, on its disk and in the scratch register of its serial port.
leave_mark() {
    monitor "$1" "qemu-io -d /machine/peripheral/virtio-disk0/virtio-backend \"write -f -P $2 1M 512\""
    monitor "$1" 'qemu-io -d /machine/peripheral/virtio-disk0/virtio-backend flush'
    monitor "$1" "o /b 0x3ff $2"
} >/dev/null

disk_has() { qemu-io -U -r -c "read -P $2 1M 512" -c 'read -P 9 4M 1M' "$pool/kept_$1_system" >/dev/null || fail "the disk of $1 lacks $2"; }
has_mark() { disk_has "$1" "$2" && says "= $2" monitor "$1" 'i /b 0x3ff'; }
identities() { for node in bios efi idle; do virsh -q "domuuid kept_$node; domiflist kept_$node --inactive" | awk '{ print $NF }' | head -n 2; done; }
size() { qemu-img info --force-share --output=json "$pool/$1" | jq '."virtual-size" / 1073741824'; }

empty=$(host_state)
compile_as_released
lab create
lab destroy idle
before=$(identities) running=$(virsh list --id)
compile
plan=$(lab apply)
[[ $plan != *'~ node'* ]] || fail "the released guests seem to differ: $plan"
same "taking over restarts nothing" "$running" "$(virsh list --id)"
says 'No changes' lab apply --dry-run

lab suspend
says paused lab status efi
for node in bios efi; do leave_mark $node 0x11; done
lab resume bios
lab snapshot first
same "each guest is left as it was" "running paused shut off" "$(for node in bios efi idle; do virsh -q domstate kept_$node; done | xargs)"
says 'bios efi idle' lab snapshots
says base qemu-img info "$pool"/kept_bios.*@first@disk@kept_bios_system
refuses 'already has a snapshot first' lab snapshot first
refuses 'there is no snapshot other' lab revert other

for node in bios efi; do leave_mark $node 0x22; done
qemu-io -c 'write -P 0x22 1M 512' $pool/kept_idle_system >/dev/null
sed -i 's/bios: .*/bios: {memory: 96MiB, cpus: 2, disks: [2GiB, 1GiB], networks: [lan, back], packages: [jq]}/
        s/idle: .*/idle: {memory: 64MiB, disks: [3GiB], networks: [lan]}/' rackc.yaml
compile
unchanged=$(host_state)
plan=$(lab apply --dry-run)
for line in '~ machine.cpus: 1 -> 2' '~ machine.memory: 64MiB -> 96MiB  [needs a reboot]' '~ disks.system.volume.size: 1GiB -> 2GiB' \
    '+ disks.disk2: size 1GiB' '+ ports.eth1: mac' '~ disks.seed: new user-data, network-config' '- disks.disk2'; do
    [[ $plan == *"$line"* ]] || fail "the plan lacks '$line': $plan"
done
same "a dry run changes nothing" "$unchanged 1" "$(host_state) $(size kept_bios_system)"
says 'lab.sh restart bios' lab apply
says 'running, needs a restart' lab status bios
says 'No changes' lab apply --dry-run
same "the disks have grown, and the one that left is kept" "2 3 1" "$(for disk in bios_system idle_system idle_disk2; do size kept_$disk; done | xargs)"
has_mark bios 0x22
disk_has idle 0x22
says 'instance-id: rackc-' isoinfo -R -x /meta-data -i $pool/kept_bios_seed
lab destroy bios
lab start bios
says '98304 KiB' virsh dominfo kept_bios
same "it has its new disk and port" "3 2" "$(virsh -q domblklist kept_bios | wc -l) $(virsh -q domiflist kept_bios | wc -l)"
says $'bios  running  ' lab status bios
lab snapshot second bios

sed -i 's/\[2GiB, 1GiB\]/[1GiB, 1GiB]/; s/, firmware: uefi//' rackc.yaml
compile
plan=$(lab apply)
[[ $plan == *'2GiB -> 1GiB  [would destroy data'*'erase efi rebuilds it, and its disks are lost'* ]] || fail "$plan"
same "no disk shrinks" 2 "$(size kept_bios_system)"

lab revert first
has_mark bios 0x11
disk_has efi 0x11
disk_has idle 0
same "the guests run again, but for the one that did not" "running running shut off" \
    "$(for node in bios efi idle; do virsh -q domstate kept_$node; done | xargs)"
says '65536 KiB' virsh dominfo kept_bios
same "the disk has its old size" 1 "$(size kept_bios_system)"
same "the ids and MACs are the released ones" "$before" "$(identities)"
says 'left alone: efi idle' lab revert second
disk_has bios 0x22

lab delete-snapshot second
same "one snapshot is left" first "$(lab snapshots | awk 'NR > 1 { print $1 }')"
lab erase efi
same "a guest's snapshots go with it" "" "$(host_state | grep kept_efi || true)"
lab erase
same "erase leaves nothing" "$empty" "$(host_state)"
