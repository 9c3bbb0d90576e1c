#!/bin/bash
# Usage: fetch.sh FOLDER PACKAGE...
#
# Unpacks the Debian packages that this machine lacks into FOLDER, which sandbox.sh lays over /usr.
# Installing them instead would start daemons, and can remove a backported qemu-utils.
set -euo pipefail

folder=$1
shift
mkdir -p "$folder"/debs/partial "$folder"/usr/{bin,sbin,lib}
exec 9>"$folder/lock"
flock 9

# Nothing is installed, so it does not matter what the machine's packages would conflict with.
grep -vE '^(Breaks|Conflicts):' /var/lib/dpkg/status >"$folder/status"

fetch() {
    apt-get install -qq --yes --download-only --no-install-recommends \
        -o Dir::State::status="$folder/status" -o Dir::Cache::pkgcache= \
        -o Dir::Cache::archives="$folder/debs" -o Debug::NoLocking=1 -o APT::Sandbox::User=root "$@"
}

# What the machine lacks changes as packages come and go, so apt is asked each time.
touch "$folder/unpacked"
lacking=$(fetch --print-uris "$@" | cut -d' ' -f2)
[[ $lacking ]] && grep -qvxFf "$folder/unpacked" <<<"$lacking" || exit 0

for merged in bin sbin lib; do ln -sfn "usr/$merged" "$folder/$merged"; done
fetch "$@"
for package in "$folder"/debs/*.deb; do
    name=$(basename "$package")
    if ! grep -qxF "$name" "$folder/unpacked"; then
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$folder"
        echo "$name" >>"$folder/unpacked"
    fi
    rm "$package"
done
