#!/bin/bash
# Images by name. A server on the sandbox's loopback answers for the distributions' own URLs.
# shellcheck source=tests/live/lib.sh
. "$(dirname "$0")/../lib.sh"

"$RACKC" init . 2>/dev/null
cat >>rackc.yaml <<'YAML'
  noble: {image: ubuntu24.04}
  bookworm: {image: debian12}
defaults: {boot: [disk]}
YAML
sed -i -E 's/[28]GiB/32MiB/; s/count: 3/count: 1/; /^  db:/d; s/\{image: /{memory: 32MiB, image: /' rackc.yaml
compile

url_of() { jq -r --arg name "$1" --arg key "$2" '.[$name].x86_64[$key]' "$live/../../stdlib/images.json"; }
served() { url_of "$@" | sed 's,^https:/,mirror,'; }

# Usage: publish NAME CHECKSUM-COMMAND...
publish() {
    local file
    file=$(served "$1" url)
    mkdir -p "${file%/*}"
    head -c 1M /dev/urandom >"$1.raw"
    qemu-img convert -O qcow2 "$1.raw" "$file"
    echo other >"$file.manifest"
    (cd "${file%/*}" && "${@:2}" "${file##*/}.manifest" "${file##*/}") >"$(served "$1" checksums)"
}
publish rocky9 sha256sum --tag
publish ubuntu24.04 sha256sum --binary
publish debian12 sha512sum

mirrors=(dl.rockylinux.org cloud-images.ubuntu.com cloud.debian.org)
echo "127.0.0.1 ${mirrors[*]}" >>/etc/hosts
make_certificate "${mirrors[@]/#/DNS:}"
unset {http,https,all}_proxy {HTTPS,ALL}_PROXY XDG_CACHE_HOME
"$live/serve_mirror.py" mirror server.pem server.key 2>requests.log &
eventually 30 socat /dev/null TCP:127.0.0.1:443
refuses 'cannot download' lab create
export CURL_CA_BUNDLE=$PWD/server.pem

echo tampered >>"$(served rocky9 url)"
refuses 'does not match its checksum' lab create
publish rocky9 sha256sum --tag
echo 300000 >mirror/break-off-at
refuses 'the next run carries on' lab create
rm mirror/break-off-at
says '100.0%' lab create
says 'Range: bytes=300000-' cat requests.log
lab destroy

holds() { qemu-img compare "/var/lib/libvirt/images/demo_$1_system" "$2.raw" >/dev/null || fail "$1 does not hold $2"; }
holds web-1 rocky9 && holds noble ubuntu24.04 && holds bookworm debian12
lab erase

# The cache needs no server, and a file of the same name beats it.
kill $!
head -c 1M /dev/urandom | tee debian12 >debian12.raw
lab create noble bookworm
lab destroy
holds noble ubuntu24.04 && holds bookworm debian12
lab erase
