#!/bin/bash
# Usage: with-kernel.sh SCRIPT, from inside the sandbox
#
# Runs a bash script under Debian's kernel, in an emulated machine that has no network and sees this
# one's files read-only. The host's own kernel may have no VLANs or bonds.
set -euo pipefail

kernel=$RACKC_LIVE_CACHE/kernel
busybox=$(command -v busybox)
version=$(basename "$kernel"/lib/modules/*)
modules=$kernel/usr/lib/modules/$version
[[ -e $modules/modules.dep ]] || "$busybox" depmod -b "$kernel" "$version"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/initrd/{bin,sbin,lib,early,host,upper,root}
cp "$busybox" "$work/initrd/bin/"
ln -s /bin/busybox "$work/initrd/sbin/modprobe"
ln -s "/host$kernel/usr/lib/modules" "$work/initrd/lib/modules"
# The modules that reach the host's files, each after those that it needs.
early=$(for name in virtio_pci 9pnet_virtio 9p; do
    grep "/$name.ko:" "$modules/modules.dep" | tr -d : | tr ' ' '\n' | tac
done | awk 'NF && !seen[$0]++')
for file in $early; do cp "$modules/$file" "$work/initrd/early/"; done

cat >"$work/initrd/init" <<INIT
#!/bin/busybox sh
for file in ${early//$'\n'/ }; do busybox insmod "/early/\${file##*/}"; done
busybox mount -t 9p -o ro,trans=virtio,cache=loose,msize=512000 host /host
busybox modprobe overlay
busybox mount -t tmpfs tmpfs /upper
busybox mkdir /upper/files /upper/work
busybox mount -t overlay -o lowerdir=/host,upperdir=/upper/files,workdir=/upper/work overlay /root
busybox mount -t proc proc /root/proc
busybox mount -t devtmpfs dev /root/dev
busybox mount -t sysfs sysfs /root/sys
busybox ln -s /proc/self/fd /root/dev/fd
busybox chroot /root /usr/bin/env -C ${PWD@Q} PATH=/usr/sbin:/usr/bin bash ${1@Q} && echo 'The script passed.'
busybox poweroff -f
INIT
chmod +x "$work/initrd/init"
(cd "$work/initrd" && find . | "$busybox" cpio -o -H newc 2>/dev/null) >"$work/initrd.cpio"

timeout 900 qemu-system-x86_64 -accel tcg -m 512M -nodefaults -no-reboot \
    -display none -serial stdio -kernel "$kernel/boot/vmlinuz-$version" -initrd "$work/initrd.cpio" \
    -append 'console=ttyS0 loglevel=1 panic=-1 mitigations=off' \
    -virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap | tee "$work/log"
grep -q '^The script passed' "$work/log"
