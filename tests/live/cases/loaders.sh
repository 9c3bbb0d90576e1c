#!/bin/bash
# Debian's boot loaders start the installer of a marked node, unless its disk has that mark's stamp.
# shellcheck source=tests/live/netboot.sh
. "$(dirname "$0")/../netboot.sh"

marked_server 10.80.0.0/24 10.80.0.1
# shellcheck disable=SC2119 # dnsmasq needs no further option here.
serve

stamp() {
    sfdisk --quiet --disk-id disk "$1"
    echo | mcopy -i disk@@1M - "::/rackc-$1"
}

installed_disk
stamp "$(model '.nodes[0].mark')"
for firmware in bios secure-boot; do
    start_guest $firmware
    starts_from_disk
    says "01-${mac//:/-}" grep sent dnsmasq.log
    stop_guest
done

installed_disk
stamp 00000000-0000-4000-8000-000000000001
for firmware in bios secure-boot; do
    start_guest $firmware
    starts_installer
    [[ $firmware == bios ]] || prints "Secure boot enabled"
    stop_guest
done
