#!/bin/bash
# A dracut initrd brings up the bond and its VLAN, fetches the kickstart file, and runs the scripts in
# it that look for the stamp and write it.
# shellcheck source=tests/live/netboot.sh
. "$(dirname "$0")/../netboot.sh"

cat >rackc.yaml <<YAML
name: rack
networks: {lan: {cidr: 10.80.0.0/24, vlan: 10, pool: [20, 99]}}
install: {tftp_root: $PWD/$tftp, kickstart_url: "http://10.80.0.2/kickstart", nodes: [server]}
nodes:
  server:
    virtual: false
    interfaces: {bond0: {ports: [p1, p2], vlans: [lan]}}
    macs: {p1: "$mac", p2: "02:00:00:00:01:01"}
    os: rocky9
    os_url: "http://10.80.0.2/os"
    kernel_arguments: console=ttyS0 quiet mitigations=off
YAML
"$RACKC" compile -t dhcp,kickstart,ir 2>compile.log || fail "$(<compile.log)"
add_loaders

version=${kernel##*/vmlinuz-}
mkdir -p /usr/lib/modules
cp -as "$RACKC_LIVE_CACHE/kernel/usr/lib/modules/$version" /usr/lib/modules/
depmod "$version"
cp -r "$live/stand-ins/installer" /usr/lib/dracut/modules.d/99installer
dracut --quiet --force --no-hostonly --nostrip --no-early-microcode --no-compress --tmpdir /run \
    --modules 'bash systemd systemd-initrd dracut-systemd udev-rules base kernel-modules network installer' \
    --drivers 'virtio_pci virtio_net virtio_blk bonding 8021q ext4 crc32c_generic vfat nls_cp437 nls_ascii' \
    --kernel-cmdline rd.neednet=1 initrd.img "$version"

# The firmware boots untagged, as on a switch's native VLAN. The web server hears only tagged frames.
# shellcheck disable=SC2119 # dnsmasq needs no further option here.
serve
for tap in trunk access; do ip tuntap add $tap mode tap; done
ip link set trunk master lan up
"$live/untag.py" trunk access 10 &
eventually 10 grep -q 1 /sys/class/net/trunk/carrier
ip netns add web
ip link set access netns web
ip -netns web address add 10.80.0.2/24 dev access
ip -netns web link set access up
ip netns exec web python3 -m http.server --directory out 80 2>http.log &

# QEMU loads the initrd itself, because TFTP is very slow under emulation.
boot_installer() {
    start_guest bios -kernel "$kernel" -initrd initrd.img \
        -append "$(sed -n 's/.*append initrd=[^ ]* //p' $tftp/pxelinux.cfg/*)" \
        -netdev tap,id=two,ifname=port2,script=no,downscript=no \
        -device virtio-net-pci,netdev=two,mac=02:00:00:00:01:01,romfile=
}

installed_disk
printf '\x80' | dd of=disk bs=1 seek=446 conv=notrunc status=none
boot_installer
prints INSTALLER-
for text in "Slave Interface: p1" "Slave Interface: p2" "| 10  | bond0" INSTALLER-FINISHED; do prints "$text"; done
says "GET /kickstart/server.ks" cat http.log
stop_guest
same "the disk's GUID is the mark" "$(model '.nodes[0].mark')" "$(blkid -p -s PTUUID -o value disk)"
same "the flag that some BIOSes need is kept" " 80" "$(od -An -tx1 -j446 -N1 disk)"

says "rackc-$(model '.nodes[0].mark')" mdir -i disk@@1M ::

echo "-- The machine now boots from its disk"
start_guest bios
starts_from_disk
stop_guest

echo "-- Where no loader looks for the stamp, %pre stops the installer"
boot_installer
prints INSTALLER-
prints "has been installed for this mark already"
stop_guest
