#!/bin/sh
# Plays each program that lab.sh runs on a host, by the name of the link that leads here.
#
# The host is the folder host/ in the working directory: KIND/NAME holds an object's XML, on/NAME
# says that it runs or is paused, and content/NAME is what a volume holds.
# It obeys every command that
# changes something, so that only lab.sh can keep data safe, and notes it in changes.log.
set -eu
program=${0##*/}
note() { echo "$program $*" >>host/changes.log; }
element() { sed -n "s,.*<$1\( [^>]*\)*>\(.*\)</$1>.*,\2,p" "$2" | sed 1q; }
define() { cp "$2" "host/$1/$(element name "$2")"; }

list() {
    for file in host/"$1"/*; do
        [ -e "$file" ] || continue
        case $2 in
        '--all --name') echo "${file##*/}" ;;
        '--all --uuid') element uuid "$file" ;;
        --name) [ ! -e "host/on/${file##*/}" ] || echo "${file##*/}" ;;
        *managed-save*) [ ! -e "host/saved-${file##*/}" ] || echo "${file##*/}" ;;
        table) echo "$(element uuid "$file") ${file##*/}" ;;
        esac
    done
}

attributes() { grep -E "<($1) " | grep -oE " ($2)=\"[^\"]*\"" || true; }

# Usage: query XPATH <XML, for the queries that lab.sh makes. rackc writes one element on each line.
query() {
    case $1 in
    */vcpu/* | */memory/*) element "$(echo "$1" | cut -d/ -f3)" - ;;
    */@arch) attributes type arch ;;
    */@firmware) attributes os firmware ;;
    */metadata/*) sed -n '/<facts>/,$s,</*facts>,,gp' ;;
    /network/ip/@address) attributes ip address ;;
    //forward/*) attributes 'forward|bridge|mtu|ip' 'mode|name|size|address|prefix' ;;
    //tftp/*) attributes 'tftp|bootp|dnsmasq:option' 'root|file|server|value' ;;
    */dhcp/*) grep -E "<${1##*/} .*/>" || true ;;
    /network/dns/host) sed -n '/<host ip=/,/<\/host>/p' ;;
    */format/@type) attributes format type ;;
    */backingStore/*) element path - ;;
    *) echo "the stand-in has no query $1" >&2 && exit 1 ;;
    esac
}

# A running domain, like a running network, keeps the definition that it started with.
definition() {
    case "$*" in
    *--inactive*) cat "host/domain/$1" ;;
    *) cat "host/started/$1" 2>/dev/null || cat "host/domain/$1" ;;
    esac
}

ask_virsh() {
    case $1 in
    uri | pool-refresh | managedsave-remove) ;;
    help) echo --xpath ;;
    pool-dumpxml) echo '<name>default</name>' ;;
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
    domstate) if [ -e "host/on/$2" ]; then grep . "host/on/$2" || echo running; else echo 'shut off'; fi ;;
    dumpxml) shift && definition "$@" | if [ "$2" = --xpath ]; then query "$3"; else cat; fi ;;
    domblklist) shift && definition "$@" | awk -F '"' '/<disk / { media = $4 } /<source file/ { file = $2 } /<target dev/ { print "file", media, $2, file }' ;;
    domiflist) shift && definition "$@" | awk -F '"' '/<mac / { mac = $2 } /<source network/ { network = $2 } /<model / && mac { print "-", "network", network, $2, mac; mac = "" }' ;;
    net-dumpxml) if [ -n "${5-}" ]; then query "$4" <"host/network/$2"; else query "$4" <"host/started/$2"; fi ;;
    metadata) [ $# -gt 4 ] && echo "$8" | sed 's,$,</facts>,' >>"host/domain/$2" || exit 1 ;;
    domtime) exit 1 ;;
    vol-path) echo "/pool/$4" ;;
    vol-info) echo "Capacity: $(element capacity "host/volume/$4") bytes" ;;
    vol-dumpxml) query "$4" <"host/volume/$2" ;;
    vol-download) cp "host/volume/$4" host/downloaded && { cat "host/content/$4" 2>/dev/null || true; } >"$5" ;;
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
    start) : >"host/on/$2" && cp "host/domain/$2" "host/started/$2" ;;
    net-start) : >"host/on/$2" && cp "host/network/$2" "host/started/$2" ;;
    resume) : >"host/on/$2" ;;
    suspend) echo paused >"host/on/$2" ;;
    shutdown | destroy | net-destroy) rm "host/on/$2" && rm -f "host/started/$2" ;;
    save) rm "host/on/$2" && mv "host/started/$2" "host/volume/${3##*/}" ;;
    restore)
        set -- "host/volume/${2##*/}" "$(element name "host/volume/${2##*/}")"
        cp "$1" "host/started/$2" && echo paused >"host/on/$2"
        ;;
    vol-create-as)
        case $5 in --allocation) format=$8 ;; *) format=$6 ;; esac
        printf '%s\n' "<capacity>$4</capacity>" "<format type=\"$format\"/>" ${10:+"<path>/pool/${10}</path>"} >"host/volume/$3"
        ;;
    vol-clone) cp "host/volume/$4" "host/volume/$5" && { [ ! -e "host/content/$4" ] || cp "host/content/$4" "host/content/$5"; } ;;
    vol-resize) sed -i "s/<capacity>[0-9]*/<capacity>$5/" "host/volume/$4" ;;
    blockresize) ;;
    # libvirt reads a copy's format, size and backing from its content.
    vol-upload) cat "$5" >"host/content/$4" && { [ "$5" != /dev/stdin ] || cp host/downloaded "host/volume/$4"; } ;;
    vol-delete) rm "host/volume/$4" && rm -f "host/content/$4" ;;
    net-autostart | net-update) ;;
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
    -4*'route show'*match*) cat host/routes 2>/dev/null || true ;;
    *'route show'*) ;;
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
nft) case $1 in --file) note "$@" && cat >>host/nft-script ;; *) cat host/nftables ;; esac ;;
ssh) note "$@" ;;
*) exit 1 ;;
esac
