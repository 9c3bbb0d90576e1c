#!/bin/sh
# Plays each program that lab.sh runs on a host, by the name of the link that leads here.
#
# The host is the folder host/ in the working directory: KIND/NAME holds an object's XML, on/NAME
# says that it runs, and content/NAME is what a volume holds. It obeys every command that
# changes something, so that only lab.sh can keep data safe, and notes it in changes.log.
set -eu
program=${0##*/}
note() { echo "$program $*" >>host/changes.log; }
element() { sed -n "s,.*<$1>\(.*\)</$1>.*,\1,p" "$2" | sed 1q; }
define() { cp "$2" "host/$1/$(element name "$2")"; }

list() {
    for file in host/"$1"/*; do
        [ -e "$file" ] || continue
        case $2 in
        '--all --name') echo "${file##*/}" ;;
        '--all --uuid') element uuid "$file" ;;
        --name) [ ! -e "host/on/${file##*/}" ] || echo "${file##*/}" ;;
        table) echo "$(element uuid "$file") ${file##*/}" ;;
        esac
    done
}

ask_virsh() {
    case $1 in
    uri | pool-refresh) ;;
    list) shift && list domain "$*" ;;
    net-list) shift && list network "$*" ;;
    nwfilter-list) list filter table ;;
    vol-list) list volume '--all --name' ;;
    pool-list) [ -e host/no-pool ] || echo default ;;
    domcapabilities) [ ! -e host/no-kvm ] && echo '<value>efi</value>' || exit 1 ;;
    'domname '* | 'net-name '*)
        for uuid in $(echo "$1" | sed -E 's/(domname|net-name|;)/ /g'); do
            grep -rl "<uuid>$uuid" host/domain host/network | sed 's,.*/,,'
        done
        ;;
    domstate) if [ -e "host/on/$2" ]; then echo running; else echo 'shut off'; fi ;;
    dumpxml) tr '"' "'" <"host/domain/$2" ;;
    net-dumpxml) cat host/running 2>/dev/null || cat "host/network/$2" ;;
    metadata) [ $# -gt 4 ] || exit 1 ;;
    vol-path) echo "/pool/$4" ;;
    vol-info) echo 'Capacity: 1 bytes' ;;
    vol-dumpxml) cat "host/volume/$4" ;;
    *) return 1 ;;
    esac
}

tell_virsh() {
    note "$@"
    [ ! -e "host/fails-$1" ] || exit 1
    case $1 in
    define) define domain "$2" ;;
    net-define) define network "$2" ;;
    nwfilter-define) cp "$2" "host/filter/$(basename "$2" .xml)" ;;
    undefine) rm "host/domain/$2" ;;
    net-undefine) rm "host/network/$2" ;;
    nwfilter-undefine) rm "host/filter/$2" ;;
    start | net-start) : >"host/on/$2" ;;
    shutdown | destroy | net-destroy) rm "host/on/$2" ;;
    vol-create) define volume "$3" ;;
    vol-create-as) : >"host/volume/$3" ;;
    vol-upload) cp "$5" "host/content/$4" ;;
    vol-delete) rm "host/volume/$4" && rm -f "host/content/$4" ;;
    net-autostart | net-update | vol-resize) ;;
    *) echo "the stand-in has no command $1" >&2 && exit 1 ;;
    esac
}

# link/NAME and address/NAME hold what ip says about an interface.
play_ip() {
    for last; do :; done
    case $* in
    -V) ;;
    *'link show dev '*) cat "host/link/$last" ;;
    *'link show group '*) grep -rl " group $last " host/link | sed 's,.*/,,' ;;
    *'link show') ls host/link ;;
    *'address show dev '*) cat "host/address/$5" 2>/dev/null || true ;;
    'link add link '*) note "$@" && echo "$6: group $8 " >"host/link/$6" ;;
    'link delete '*) note "$@" && rm "host/link/$last" ;;
    *) note "$@" ;;
    esac
}

case $program in
virsh) shift 3 && { ask_virsh "$@" || tell_virsh "$@"; } ;;
ip) play_ip "$@" ;;
sudo) exec "$@" ;;
iptables | ip6tables) [ "$1" = --version ] ;;
iptables-restore | ip6tables-restore) note "$@" && cat >/dev/null ;;
ssh) note "$@" ;;
*) exit 1 ;;
esac
