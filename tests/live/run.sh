#!/bin/bash
# Usage: run.sh [CASE...]
#
# Runs cases/CASE.sh against a real libvirtd, each in a sandbox of its own. It needs root on Debian.
# With no names it runs all but the slow ones: `ssh`, `transports` and `installer`.
# RACKC is the binary to test, and RACKC_LIVE_CACHE the folder that keeps downloads between runs.
# RACKC_RELEASED is the released binary, whose lab `keep` and `ssh` take over.
# With RACKC_LIVE_MEMBER=yes, every case but `remote` runs lab.sh as an ordinary member of the group libvirt.
set -euo pipefail

live=$(cd "$(dirname "$0")" && pwd)
RACKC=$(realpath "${RACKC:-$live/../../target/debug/rackc}")
export RACKC RACKC_LIVE_CACHE=${RACKC_LIVE_CACHE:-/var/tmp/rackc-live}
tools=$RACKC_LIVE_CACHE/tools

packages=(
    libvirt-daemon libvirt-daemon-driver-qemu libvirt-clients qemu-system-x86
    ipxe-qemu ovmf dnsmasq-base iptables iproute2 iputils-ping genisoimage grub-efi-amd64-bin grub-common
    debootstrap openssh-client openssh-server jq curl ipmitool python3-libvirt python3-venv busybox-static
    shim-signed grub-efi-amd64-signed ipxe pxelinux syslinux-common fdisk mtools dosfstools cpio
    nftables socat procps sudo openssl bind9-dnsutils
)
[[ " $* " != *" installer "* ]] || packages+=(dracut-core dracut-network network-manager systemd udev dbus kmod)
"$live/fetch.sh" "$tools" "${packages[@]}"

[[ " $* " != *" transports "* ]] || "$live/fetch-trixie.sh" "$RACKC_LIVE_CACHE/trixie" grub-efi-amd64-signed

# Usage: from_pypi PROGRAM PACKAGE. Each has a folder of its own, and sees Debian's libvirt module.
from_pypi() {
    [[ ! -x $RACKC_LIVE_CACHE/$1/bin/$1 ]] || return 0
    /usr/bin/python3 -m venv --system-site-packages "$RACKC_LIVE_CACHE/$1"
    "$RACKC_LIVE_CACHE/$1/bin/pip" install --quiet "$2"
}

(($#)) || set -- devops ardana site collins images hardware redfish remote keep editions names catalogue uefi trunks offers loaders
failed=()
for name in "$@"; do
    case $name in
    ssh) [[ -e $RACKC_LIVE_CACHE/debian.qcow2 ]] || "$live/build-image.sh" "$tools" "$RACKC_LIVE_CACHE/debian.qcow2" ;;
    trunks | loaders | transports | installer) "$live/fetch.sh" "$RACKC_LIVE_CACHE/kernel" linux-image-amd64 ;;
    hardware) from_pypi vbmc virtualbmc ;;
    redfish) from_pypi sushy-emulator sushy-tools ;;
    esac
    echo "== $name"
    SECONDS=0
    "$live/sandbox.sh" "$tools" bash "$live/cases/$name.sh" </dev/null || failed+=("$name")
    echo "== $name took $SECONDS s"
done
[[ ! ${failed[*]} ]] || { echo "failed: ${failed[*]}" >&2 && exit 1; }
