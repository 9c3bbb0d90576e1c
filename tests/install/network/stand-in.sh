#!/usr/bin/env bash
# stand-in.sh FOLDER, in a network and mount namespace of its own: runs FOLDER/pre, writes the cards'
# names to FOLDER/names, and runs FOLDER/post with FOLDER/etc as /etc.
# FOLDER/cards has a line for each card: NAME MAC PCI_PATH PORT_NUMBER IS_IN_USE.
set -euo pipefail
export FOLDER=$1

# The kernel names and renames the ports, but gives a veth no PCI device. So /sys/class/net is
# written here, and again whenever a script has changed a link.
show_cards() {
    local name mac path number
    rm -rf /sys/class/net/*
    while read -r _ mac path number _; do
        name=$(command ip -brief link | grep -F "$mac")
        name=/sys/class/net/${name%%@*}
        mkdir -p "$name" "/sys/devices/$path"
        echo "$mac" >"$name/address"
        echo "$number" >"$name/dev_port"
        ln -s "/sys/devices/$path" "$name/device"
    done <"$FOLDER/cards"
}
ip() {
    # Before Linux 6.2, which is after RHEL 9's, a link that is up cannot be renamed.
    if [[ " $* " =~ \ dev\ ([^ ]+)\ (.*\ )?name\  ]] && [ -n "$(command ip link show dev "${BASH_REMATCH[1]}" up)" ]; then
        echo "RTNETLINK answers: Device or resource busy" >&2
        return 2
    fi
    command ip "$@" || return
    [[ " $* " != *" name "* ]] || show_cards
}
export -f show_cards ip

mount -t tmpfs none /sys
mount --bind "$FOLDER/etc" /etc
peer=0
while read -r name mac _ _ is_in_use; do
    peer=$((peer + 1))
    echo "link add name $name address $mac up type veth peer name switch$peer"
    [ "$is_in_use" = False ] || echo "address add 192.0.2.$peer/32 dev $name"
done <"$FOLDER/cards" | command ip -batch -
show_cards

bash "$FOLDER/pre"
grep -H . /sys/class/net/*/address >"$FOLDER/names"
bash "$FOLDER/post"
