#!/bin/bash
# A lab's own network offers a marked OVMF guest the files of the dhcp target, and the guest follows
# them as far as asking for its installer.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/../lib.sh"

cat >rackc.yaml <<'YAML'
name: rack
networks:
  pxe: {cidr: 10.80.0.0/24}
install: {tftp_root: /run/case/out/dhcp/tftp, kickstart_url: "http://10.80.0.1/ks"}
nodes:
  server:
    {memory: 256MiB, networks: [pxe], firmware: uefi, status: provisioning, os: rocky9, os_url: "http://10.80.0.1/os"}
YAML
compile
empty=$(host_state)
own_file=grub.cfg-01-$(model '.nodes[0].ports[0].mac' | tr : -)

# Usage: boots_with GRUB-MKIMAGE-OPTION...
boots_with() {
    grub-mkimage -O x86_64-efi -p / -o out/dhcp/tftp/grubx64.efi "$@" efinet tftp normal configfile regexp search test linux
    : >dnsmasq.log
    lab create
    eventually 240 grep -q "sent .*/$own_file to $(model '.nodes[0].address')" dnsmasq.log
    eventually 60 grep -q 'images/rocky9/vmlinuz not found' dnsmasq.log
    lab destroy
}

cp /usr/lib/shim/shimx64.efi.signed out/dhcp/tftp/shimx64.efi
sed -i "s|<dnsmasq:option value=\"tftp-no-fail\"/>|&<dnsmasq:option value=\"log-facility=$PWD/dnsmasq.log\"/>|" out/libvirt/networks/*.xml
boots_with

# A GRUB that reads only grub.cfg is sent on from there.
echo 'normal /grub.cfg' >early.cfg
boots_with -c early.cfg
says /grub.cfg grep -E 'sent .*/grub.cfg to' dnsmasq.log

lab erase
same "erase leaves nothing, not even the firmware's variables" "$empty" "$(host_state)"
