#!/bin/bash
# Usage: fetch-trixie.sh FOLDER PACKAGE
#
# Unpacks one package of Debian 13 into FOLDER, without touching the machine's own lists of packages.
set -euo pipefail

[[ ! -d $1/usr ]] || exit 0
mkdir -p "$1/lists/partial"
cd "$1"
# shellcheck disable=SC2016 # apt fills this in.
apt-get indextargets --format 'deb $(REPO_URI) trixie main' 'Origin: Debian' 'Codename: bookworm' | sort -u >sources
apt=(apt-get -qq -o Dir::Etc::sourcelist="$PWD/sources" -o Dir::Etc::sourceparts=/dev/null -o Dir::Cache="$PWD"
    -o Dir::State::lists="$PWD/lists" -o Acquire::Languages=none -o APT::Sandbox::User=root)
"${apt[@]}" update
"${apt[@]}" download "$2/trixie"
dpkg-deb --extract ./*.deb .
