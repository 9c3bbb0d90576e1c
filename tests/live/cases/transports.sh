#!/bin/bash
# The installer also starts over IPv6, by HTTP, and from iPXE.
# shellcheck source=tests/live/netboot.sh
. "$(dirname "$0")/../netboot.sh"

marked_server '10.80.0.0/24, "fd80::/64"' fd80::1
# A site's router would send the advertisements.
serve --enable-ra
python3 -m http.server --bind 10.80.0.1 --directory $tftp 80 2>http.log &
installed_disk

without() { echo "name=opt/org.tianocore/$1PXESupport,string=n"; }

echo "-- iPXE alone"
rm $tftp/pxelinux.0
start_guest bios
starts_installer
stop_guest

echo "-- HTTP"
# The signed GRUB of Debian 12 has no module for HTTP.
cp "$RACKC_LIVE_CACHE"/trixie/usr/lib/grub/x86_64-efi-signed/grubnetx64.efi.signed $tftp/grubx64.efi
start_guest secure-boot -fw_cfg "$(without IPv4)" -fw_cfg "$(without IPv6)"
starts_installer
says /images/rocky9/vmlinuz cat http.log
stop_guest

echo "-- IPv6"
add_loaders
start_guest secure-boot -fw_cfg "$(without IPv4)"
starts_installer
says "vmlinuz to fd80::" cat dnsmasq.log
stop_guest

echo "-- iPXE under UEFI"
# The sandbox lays only /usr and /etc over the machine's own.
ipxe=$RACKC_LIVE_CACHE/tools/boot/ipxe.efi
[[ -e $ipxe ]] || ipxe=/boot/ipxe.efi
start_guest uefi -kernel "$ipxe"
starts_installer
says "01-${mac//:/-}.ipxe" cat dnsmasq.log
says grubx64.efi cat dnsmasq.log
stop_guest

echo "-- A machine that is offered a loader, but has no entry"
rm $tftp/*01-"${mac//:/-}"*
for firmware in bios secure-boot; do
    start_guest $firmware
    starts_from_disk
    stop_guest
done