#!/bin/bash
# Usage: fetch.sh FOLDER PACKAGE...
#
# Unpacks the Debian packages that this machine lacks into FOLDER, which sandbox.sh lays over /usr.
# Installing them instead would start daemons, and can remove a backported qemu-utils.
set -euo pipefail

folder=$1
shift
[[ $(cat "$folder/packages" 2>/dev/null) == "$*" ]] && exit

mkdir -p "$folder"/debs/partial "$folder"/usr/{bin,sbin,lib}
for merged in bin sbin lib; do ln -sfn "usr/$merged" "$folder/$merged"; done
apt-get install -qq --yes --download-only --no-install-recommends \
    -o Dir::Cache::archives="$folder/debs" -o Debug::NoLocking=1 -o APT::Sandbox::User=root "$@"
for package in "$folder"/debs/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$folder"
    rm "$package"
done
echo "$*" >"$folder/packages"
