# shellcheck shell=bash
# What the cases share that boot one QEMU guest from the files of the dhcp target. Its name is `server`.
# shellcheck source=tests/live/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

tftp=out/dhcp/tftp
kernel=$(echo "$RACKC_LIVE_CACHE"/kernel/boot/vmlinuz-*)
mac=02:00:00:00:00:01

# Usage: marked_server SUBNETS BOOT-SERVER. Compiles, and puts Debian's loaders and kernel beside the files.
marked_server() {
    cat >rackc.yaml <<YAML
name: rack
networks: {lan: {cidr: [$1]}}
install: {tftp_root: $PWD/$tftp, boot_server: "$2", kickstart_url: "http://10.80.0.1/ks", nodes: [server]}
nodes:
  server:
    {virtual: false, networks: [lan], macs: {eth0: "$mac"}, os: rocky9, os_url: "http://10.80.0.1/os",
     kernel_arguments: console=ttyS0 earlyprintk=ttyS0}
YAML
    compile
    add_loaders
}

add_loaders() {
    mkdir -p $tftp/images/rocky9
    cp /usr/lib/shim/shimx64.efi.signed $tftp/shimx64.efi
    cp /usr/lib/grub/x86_64-efi-signed/grubnetx64.efi.signed $tftp/grubx64.efi
    cp /usr/lib/PXELINUX/pxelinux.0 /usr/lib/syslinux/modules/bios/{ldlinux,chain,libcom32,libutil}.c32 $tftp/
    cp "$kernel" $tftp/images/rocky9/vmlinuz
    cpio --quiet -o -H newc </dev/null >$tftp/images/rocky9/initrd.img
}

# Usage: serve [DNSMASQ-OPTION...]. The guest's ports are plugged into the bridge `lan`.
serve() {
    ip link add name lan address 02:00:00:00:02:00 up type bridge
    ip address add 10.80.0.1/24 dev lan
    ip address add fd80::1/64 dev lan nodad
    for port in port1 port2; do
        ip tuntap add "$port" mode tap
        ip link set "$port" master lan up
    done
    dnsmasq --conf-file=out/dhcp/dnsmasq.conf --port=0 --user=root --leasefile-ro --no-ping \
        --log-dhcp --log-facility="$PWD/dnsmasq.log" "$@"
}

# Makes `disk`, which stands for an installed system: with either firmware it prints FROM-DISK.
installed_disk() {
    local esp=disk@@1M letter
    rm -f disk && truncate -s 96M disk
    printf 'label: gpt\n,60M,U\n,\n' | sfdisk --quiet disk
    mformat -i $esp -T 122880 ::
    mmd -i $esp ::/EFI ::/EFI/debian
    mcopy -i $esp /usr/lib/shim/shimx64.efi.signed ::/EFI/debian/shimx64.efi
    mcopy -i $esp /usr/lib/grub/x86_64-efi-signed/grubx64.efi.signed ::/EFI/debian/grubx64.efi
    echo 'echo FROM-DISK' | mcopy -i $esp - ::/EFI/debian/grub.cfg
    # The boot sector writes each letter to the serial port, and halts.
    {
        printf '\xba\xf8\x03'
        for letter in F R O M - D I S K; do printf '\xb0%s\xee' "$letter"; done
        printf '\xf4\xeb\xfd'
    } | dd of=disk conv=notrunc status=none
}

# Usage: start_guest bios|secure-boot|uefi [QEMU-OPTION...]. It boots from the network first.
start_guest() {
    local firmware=() rom=,romfile=
    case $1 in
    bios) rom= ;;
    uefi) cp /usr/share/OVMF/OVMF_VARS_4M.fd variables && firmware=(OVMF_CODE_4M.fd) ;;
    secure-boot)
        cp /usr/share/OVMF/OVMF_VARS_4M.ms.fd variables
        firmware=(OVMF_CODE_4M.secboot.fd -machine smm=on -global "driver=cfi.pflash01,property=secure,value=on")
        ;;
    esac
    [[ $1 == bios ]] || firmware=(-drive "if=pflash,format=raw,readonly=on,file=/usr/share/OVMF/${firmware[0]}"
        -drive "if=pflash,format=raw,file=variables" "${firmware[@]:1}")
    : >console.log
    : >dnsmasq.log
    qemu-system-x86_64 -machine q35,graphics=off -accel tcg -m 768M -nodefaults -display none -serial file:console.log \
        "${firmware[@]}" -device virtio-rng-pci \
        -netdev tap,id=one,ifname=port1,script=no,downscript=no -device "virtio-net-pci,netdev=one,mac=$mac,bootindex=1$rom" \
        -drive if=none,id=disk,format=raw,file=disk -device virtio-blk-pci,drive=disk,bootindex=2 "${@:2}" &
    guest=$!
}

stop_guest() { kill "$guest" && { wait "$guest" || true; }; }

# Usage: prints TEXT, which the guest must print on its console soon.
prints() {
    local deadline=$((SECONDS + 600))
    until grep -qaF -- "$1" console.log; do
        ((SECONDS < deadline)) || fail "the guest did not print '$1': $(tail -n 40 dnsmasq.log console.log | cat -v)"
        sleep 1
    done
    ok "after $SECONDS s, the guest printed $1"
}

starts_installer() { prints "inst.ks=$(model .installer.kickstart_url)/server.ks inst.repo="; }

starts_from_disk() {
    prints FROM-DISK
    ! grep -q vmlinuz dnsmasq.log || fail "the installer's kernel was fetched"
}
