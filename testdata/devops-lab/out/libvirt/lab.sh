#!/usr/bin/env bash
# Written by rackc. Runs the lab orchard on libvirt; see `lab.sh --help`.

# The model's text is quoted so that nothing in it expands.
# shellcheck disable=SC2016,SC1003,SC2088,SC1112

if [ "$((${BASH_VERSINFO:-0} * 100 + BASH_VERSINFO[1]))" -lt 404 ]; then
    echo "lab.sh: this script needs bash 4.4 or later" >&2
    exit 2
fi
set -euo pipefail
shopt -s inherit_errexit
# The answers of virsh and ip are read in English.
export LC_ALL=C

# ---- The model's tables, which the end of this script fills

declare -a hosts=() networks=() filters=() links=() routers=() images=() nodes=() guests=()
declare -A host_uri=() host_pool=() host_folder=() host_ssh=()
declare -A network_host=() filter_host=() image_host=() router_host=() router_legs=()
declare -A link_host=() link_kind=() link_name=() link_parent=() link_vlan=() link_bridge=() link_mtu=()
declare -A volume_format=() volume_size=() volume_source=() volume_backing=() volume_seed=() volume_keys=() volume_multipath=()
declare -A node_uefi=() node_arch=() node_install=() node_address=() node_alias=() node_opens=()
declare -A guest_host=() guest_domain=() guest_hypervisor=() guest_system=() guest_volumes=() guest_filters=()
declare -A bmc_address=() bmc_port=() bmc_user=() bmc_variable=() bmc_interface=() bmc_privilege=()

# `add node web address=10.0.0.2` appends `web` to `nodes` and sets `node_address[web]`.
add() {
    local kind=$1 name=$2 pair
    local -n list=${kind}s
    list+=("$name")
    for pair in "${@:3}"; do
        local -n column=${kind}_${pair%%=*}
        # shellcheck disable=SC2034,SC2004 # It is a reference to an associative array.
        column[$name]=${pair#*=}
    done
}

# ---- Helpers

say() { printf '%s\n' "$*"; }
warn() { printf 'lab.sh: %s\n' "$*" >&2; }
die() { warn "$@" && exit 1; }
has() { type -P "$1" >/dev/null; }

is_among() {
    local item
    for item in "${@:2}"; do [[ $item != "$1" ]] || return 0; done
    return 1
}

# ---- Hosts

# Points the commands that follow at a host.
use_host() { host=$1 uri=${host_uri[$1]} pool=${host_pool[$1]}; }

# Runs a function once for each machine. Several hosts of a model may be the same one.
each_machine() {
    local name seen=()
    for name in "${hosts[@]}"; do
        use_host "$name"
        is_among "$uri" "${seen[@]}" || "$@"
        seen+=("$uri")
    done
}

# Runs a function once for each storage pool.
each_pool() {
    local name seen=()
    for name in "${hosts[@]}"; do
        use_host "$name"
        is_among "$uri $pool" "${seen[@]}" || "$@"
        seen+=("$uri $pool")
    done
}

# Descriptor 9 is the lock, which a daemon that a command starts must not inherit.
virsh() { command virsh --quiet --connect "$uri" "$@" 9<&-; }

on_host() {
    if [[ ${host_ssh[$host]-} ]]; then
        # shellcheck disable=SC2029 # The words are quoted for the far side.
        ssh "ssh://${host_ssh[$host]}" "${*@Q}" 9<&-
    else
        "$@" 9<&-
    fi
}

as_root() {
    on_host sh -c 'PATH=$PATH:/usr/sbin:/sbin; [ "$(id -u)" = 0 ] || set -- sudo "$@"; exec "$@"' sh "$@"
}

xml_file() { say "$here/$1/${host_folder[$host]:+${host_folder[$host]}/}$2.xml"; }

xml_escape() { sed 's/&/\&amp;/g; s/</\&lt;/g; s/"/\&quot;/g' <<<"$1"; }

# ---- What the hosts have now

# `ours` or `foreign`, by "URI KIND NAME".
declare -A owner=()
# The running domains and networks, by the same key.
declare -A active=()

exists() { [[ ${owner[$uri $1 $2]-} ]]; }
is_ours() { [[ ${owner[$uri $1 $2]-} == ours ]]; }
is_active() { [[ ${active[$uri $1 $2]-} ]]; }

# Prints this lab's objects of a kind, whether or not the model still has them.
owned() {
    local key
    for key in "${!owner[@]}"; do
        [[ $key != "$uri $1 "* || ${owner[$key]} != ours ]] || say "${key#"$uri $1 "}"
    done | sort
}

is_our_uuid() { [[ ${1//-/} == "$lab_id"* ]]; }

# Usage: survey_kind KIND LIST-COMMAND NAME-COMMAND
survey_kind() {
    local kind=$1 name uuid listed questions=
    listed=$(virsh "$2" --all --name)
    while read -r name; do owner[$uri $kind $name]=foreign; done <<<"$listed"
    listed=$(virsh "$2" --name)
    while read -r name; do active[$uri $kind $name]=yes; done <<<"$listed"
    listed=$(virsh "$2" --all --uuid)
    for uuid in $listed; do
        if is_our_uuid "$uuid"; then questions+="$3 $uuid;"; fi
    done
    [[ $questions ]] || return 0
    listed=$(virsh "$questions")
    for name in $listed; do owner[$uri $kind $name]=ours; done
}

survey_machine() {
    local uuid name
    virsh uri >/dev/null || die "cannot reach libvirt at $uri; is it running, and may you use it?"
    survey_kind domain list domname
    survey_kind network net-list net-name
    # A host need not have the driver for filters.
    while read -r uuid name; do
        owner[$uri filter $name]=foreign
        if is_our_uuid "$uuid"; then owner[$uri filter $name]=ours; fi
    done < <(virsh nwfilter-list 2>/dev/null || true)
}

survey() {
    [[ ! ${hosts[*]} ]] || has virsh || die "virsh is not installed; it comes with libvirt's clients"
    each_machine survey_machine
    each_pool survey_pool
}

# ---- Checks, which all run before anything changes

declare -a problems=()
# What each hypervisor can do, by "URI TYPE ARCHITECTURE".
declare -A capabilities=()

problem() { is_among "$1" "${problems[@]}" || problems+=("$1"); }

stop_at_problems() {
    local text
    [[ ${problems[*]} ]] || return 0
    for text in "${problems[@]}"; do warn "$text"; done
    die "nothing was changed"
}

need() { has "$1" || problem "$1 is not installed, and is needed $2"; }

# Usage: check_object KIND NAME, for an object that may have to be made.
check_object() {
    local kind=${1%%:*} file
    file=$(xml_file "${kind}s" "$2")
    [[ -r $file ]] || problem "cannot read $file; run rackc compile"
    if exists "$1" "$2" && ! is_ours "$1" "$2"; then
        problem "$uri has a $kind $2 that is not this lab's; remove it, or give the lab another name"
    fi
}

check_networks() {
    local name
    for name in "${networks[@]}"; do
        use_host "${network_host[$name]}"
        check_object network "$name"
    done
    for name in "${filters[@]}"; do
        use_host "${filter_host[$name]}"
        check_object filter "$name"
    done
    each_machine check_wiring
}

check_hypervisor() {
    local type=${guest_hypervisor[$1]} arch=${node_arch[$1]-x86_64} key
    key="$uri $type $arch"
    [[ $type != test ]] || return 0
    if [[ ! ${capabilities[$key]+known} ]]; then
        capabilities[$key]=$(virsh domcapabilities --virttype "$type" --arch "$arch" 2>/dev/null) || true
    fi
    if [[ ! ${capabilities[$key]} && $arch == aarch64 ]]; then
        problem "$uri cannot run ARM guests; on another processor, install QEMU for ARM and compile with --set libvirt.hypervisor=qemu"
    elif [[ ! ${capabilities[$key]} && $type == kvm ]]; then
        problem "$uri cannot run KVM guests; enable /dev/kvm there, or compile with --set libvirt.hypervisor=qemu to emulate them in software"
    elif [[ ! ${capabilities[$key]} ]]; then
        problem "$uri cannot run x86 guests; install QEMU there"
    elif [[ ${node_uefi[$1]-} && ${capabilities[$key]} != *'<value>efi</value>'* ]]; then
        problem "$uri has no UEFI firmware; install OVMF there, or AAVMF for ARM"
    fi
}

check_guest() {
    local node=$1 name
    use_host "${guest_host[$node]}"
    check_object domain "${guest_domain[$node]}"
    check_virtual_bmc "$node"
    ! exists domain "${guest_domain[$node]}" || return 0
    check_hypervisor "$node"
    for name in ${guest_filters[$node]-}; do check_object filter "$name"; done
    for name in ${guest_volumes[$node]}; do check_volume "$name"; done
}

check_volume() {
    local name=$1 backing=${volume_backing[$1]-}
    [[ ${usable_pools[$uri $pool]-} ]] ||
        problem "$uri has no active storage pool $pool; make it with: virsh -c $uri 'pool-define-as $pool dir --target /var/lib/libvirt/images; pool-start $pool --build; pool-autostart $pool'"
    check_object "volume:$pool" "$name"
    ! is_complete "$name" || return 0
    if [[ ${volume_seed[$name]-} ]]; then
        check_seed "$name"
    elif [[ ${volume_source[$name]-} ]]; then
        check_source "$name"
    elif [[ ! $backing && ${volume_size[$name]} == 0 ]]; then
        problem "the volume $name has neither a size nor an image; give it one in the model"
    fi
    if [[ $backing && ${image_host[$backing]-} ]]; then
        check_volume "$backing"
    elif [[ $backing ]] && ! exists "volume:$pool" "$backing"; then
        problem "the pool $pool of $uri has no volume $backing to layer disks on"
    fi
}

check_seed() {
    local folder=$here/../cloud-init/${volume_seed[$1]}
    [[ -r $folder/user-data && -r $folder/meta-data ]] ||
        problem "cannot read user-data and meta-data in $folder; run rackc compile"
    iso_program >/dev/null || problem "xorrisofs, genisoimage or mkisofs is needed to build cloud-init disks"
    [[ ! ${volume_keys[$1]-} ]] || need ssh-keygen "to give guests a key"
    [[ ${volume_format[$1]} == raw ]] || need qemu-img "to convert images"
}

check_source() {
    local source=${volume_source[$1]} file
    if [[ ! ${source_file[$source]-} ]]; then
        if file=$(find_image "$source"); then
            source_file[$source]=$file
        elif [[ $source == *://* ]]; then
            need curl "to download images"
            wanted_downloads+=("$1")
            return
        else
            problem "cannot find the image $source; put it there, or set RACKC_IMAGE_DIR to its folder"
            return
        fi
    fi
    is_in_format "${source_file[$source]}" "${volume_format[$1]}" || need qemu-img "to convert $source"
}

# ---- Networks and filters

define_filter() {
    # An existing filter may have been given rules, which must stay.
    exists filter "$1" || virsh nwfilter-define "$(xml_file filters "$1")" >/dev/null
    owner[$uri filter $1]=ours
}

erase_filter() {
    is_ours filter "$1" || return 0
    virsh nwfilter-undefine "$1" >/dev/null
    owner[$uri filter $1]=
}

# Prints what cannot change in a running network, from its XML.
network_shape() {
    tr '"' "'" | { grep -oE "<(forward|ip|mtu|tftp|bootp) [^>]*'" || true; } | sed "/^<forward/s/ dev='[^']*'//"
}

# Prints each DHCP range and reservation after the position of its <ip>, from a network's XML.
dhcp_entries() {
    tr '"' "'" | awk '/<ip / { ip++ } /<dhcp>/, /<\/dhcp>/ { if (/<(host|range) .*\/>/) { $1 = $1; print ip - 1, $0 } }' | sort
}

# Usage: change_dhcp NETWORK delete|add-last <ENTRIES
change_dhcp() {
    local position entry section
    while read -r position entry; do
        section=${entry%% *}
        virsh net-update "$1" "$2" "ip-dhcp-${section#<}" "$entry" --parent-index "$position" --live </dev/null
        say "network $1: ${2%-last} $entry"
    done
}

update_running_network() {
    local name=$1 file=$2 running
    running=$(virsh net-dumpxml "$name")
    if [[ $(network_shape <<<"$running") == "$(network_shape <"$file")" ]]; then
        dhcp_entries <<<"$running" >"$scratch/running"
        dhcp_entries <"$file" >"$scratch/wanted"
        comm -23 "$scratch/running" "$scratch/wanted" | change_dhcp "$name" delete
        comm -13 "$scratch/running" "$scratch/wanted" | change_dhcp "$name" add-last
    elif [[ $running == *'<network connections='* ]]; then
        warn "network $name differs from the model, but guests are using it; stop them and run apply"
    else
        virsh net-destroy "$name"
        start_network "$name"
    fi
}

start_network() {
    virsh net-start "$1" ||
        die "cannot start the network $1; if its subnet is taken, list that under used_subnets in rackc.yaml"
    say "network $1: started"
}

create_networks() {
    local name file
    for name in "${networks[@]}"; do
        use_host "${network_host[$name]}"
        file=$(xml_file networks "$name")
        virsh net-define "$file"
        owner[$uri network $name]=ours
        virsh net-autostart "$name"
        if is_active network "$name"; then update_running_network "$name" "$file"; else start_network "$name"; fi
    done
    for name in "${filters[@]}"; do
        use_host "${filter_host[$name]}"
        define_filter "$name"
    done
    each_machine wire
}

start_networks() {
    local name
    for name in "${networks[@]}"; do
        use_host "${network_host[$name]}"
        is_active network "$name" || start_network "$name"
    done
    each_machine wire
}

erase_networks() {
    local name
    unwire
    # A port's filter refers to its network's, whose name it starts with.
    for name in $(owned filter | sort -r); do erase_filter "$name"; done
    for name in $(owned network); do
        if is_active network "$name"; then virsh net-destroy "$name"; fi
        virsh net-undefine "$name"
        say "network $name: erased"
    done
}

# ---- What libvirt cannot set up: links between bridges, and routes between its networks
#
# The lab's interfaces are in an interface group of their own, and its firewall rules in a chain.

link_group() { say $((16#${lab_id:0:7} + 1)); }
has_link() { as_root ip link show dev "$1" >/dev/null 2>&1; }
is_wired() { is_among "$host" "${link_host[@]}" "${router_host[@]}"; }

# Wiring may be left from an earlier model, but looking for it is not worth asking for a password.
may_be_wired() { is_wired || [[ $EUID == 0 && ! ${host_ssh[$host]-} ]]; }

check_wiring() {
    local id program
    is_wired || return 0
    if ! as_root ip -V >/dev/null; then
        problem "VLANs and routes need to run ip as root on the machine of $uri"
        return
    fi
    for id in "${links[@]}"; do
        [[ ${link_host[$id]} != "$host" ]] || check_link "$id"
    done
    for program in iptables ip6tables; do
        [[ $(forwarding_rules "$program" filter) ]] || continue
        as_root "$program" --version >/dev/null || problem "routes need $program on the machine of $uri"
        if as_root nft list table ip libvirt_network >/dev/null 2>&1; then
            problem "libvirt's nftables rules on $uri would block the lab's routes; set firewall_backend = \"iptables\" in /etc/libvirt/network.conf"
        fi
    done
}

# Making an interface a port takes it from whatever uses it now.
check_link() {
    local name=${link_name[$1]} parent=${link_parent[$1]} bridge=${link_bridge[$1]-} state
    # The lab's own bridges may not exist yet.
    [[ ! $parent =~ ^rk[0-9a-f]{8}$ ]] || return 0
    has_link "$parent" || problem "the machine of $uri has no interface $parent"
    [[ $bridge ]] && state=$(as_root ip -oneline link show dev "$name" 2>/dev/null) || return 0
    [[ $state != *" group $(link_group) "* && $state != *" master $bridge "* ]] || return 0
    if [[ $state == *' master '* || $(as_root ip -oneline address show dev "$name" scope global) ]]; then
        problem "the machine of $uri is using its interface $name, which the lab would take over; free it, or name another"
    fi
}

make_link() {
    local name=${link_name[$1]} parent=${link_parent[$1]} bridge=${link_bridge[$1]-} mtu=${link_mtu[$1]-1500}
    case ${link_kind[$1]} in
    vlan)
        has_link "$name" ||
            as_root ip link add link "$parent" name "$name" group "$(link_group)" type vlan id "${link_vlan[$1]}" ||
            die "cannot add VLAN ${link_vlan[$1]} to $parent; does the kernel have the module 8021q?"
        as_root ip link set dev "$parent" up
        ;;
    veth)
        has_link "$name" || as_root ip link add name "$name" group "$(link_group)" type veth peer name "${name}p"
        as_root ip link set dev "${name}p" mtu "$mtu" master "$parent" up
        as_root ip link set dev "$name" mtu "$mtu"
        ;;
    esac
    as_root ip link set dev "$name" ${bridge:+master "$bridge"} up
}

# Removes the lab's interfaces, except those named.
remove_links() {
    local name
    for name in $(as_root ip -brief link show group "$(link_group)" 2>/dev/null | sed 's/[@ ].*//'); do
        is_among "$name" "$@" || as_root ip link delete dev "$name"
    done
}

# Usage: forwarding_rules iptables|ip6tables filter|nat
# libvirt rejects what comes into a NAT network, and masquerades what leaves one.
forwarding_rules() {
    local id from to family
    for id in "${routers[@]}"; do
        if [[ ${router_legs[$id]} == *:* ]]; then family=ip6tables; else family=iptables; fi
        [[ ${router_host[$id]} == "$host" && $family == "$1" ]] || continue
        for from in ${router_legs[$id]}; do
            for to in ${router_legs[$id]}; do
                case $2 in
                filter) say "-A rackc-$lab_id -i ${from%,*} -o ${to%,*} -j ACCEPT" ;;
                nat) say "-A rackc-$lab_id -s ${from#*,} -o ${to%,*} -j ACCEPT" ;;
                esac
            done
        done
    done
}

# Usage: set_chain PROGRAM TABLE RULES. With no rules, the chain is removed.
set_chain() {
    local program=$1 table=$2 rules=$3 chain=rackc-$lab_id hook=FORWARD commands=()
    [[ $table == filter ]] || hook=POSTROUTING
    if as_root "$program" -w -t "$table" -C "$hook" -j "$chain" 2>/dev/null; then
        commands+=("-D $hook -j $chain")
    elif [[ ! $rules ]]; then
        return 0
    fi
    # The jump goes first each time, since libvirt may have put its own rules before it.
    if [[ $rules ]]; then commands+=("$rules" "-I $hook -j $chain"); else commands+=("-X $chain"); fi
    printf '%s\n' "*$table" ":$chain - [0:0]" "${commands[@]}" COMMIT | as_root "$program-restore" -w --noflush
}

wire() {
    local id program table wanted=()
    may_be_wired || return 0
    for id in "${links[@]}"; do
        [[ ${link_host[$id]} == "$host" ]] || continue
        make_link "$id"
        wanted+=("${link_name[$id]}")
    done
    remove_links "${wanted[@]}"
    for program in iptables ip6tables; do
        for table in filter nat; do set_chain "$program" "$table" "$(forwarding_rules "$program" "$table")"; done
    done
}

unwire() {
    local program table
    may_be_wired || return 0
    remove_links
    for program in iptables ip6tables; do
        for table in filter nat; do set_chain "$program" "$table" ''; done
    done
}

# ---- Volumes
#
# A volume has no UUID, so an empty volume NAME.rackc-ID marks it as this lab's.
# Another, NAME.rackc-ID.partial, exists until it is complete.

declare -A usable_pools=()
# The volumes that are really there, by "URI POOL NAME". A mark may be there without its volume.
declare -A present=()
# The file that holds each image, by its path or URL in the model.
declare -A source_file=()
declare -a wanted_downloads=()

survey_pool() {
    local name listed
    virsh pool-list --name | sed 's/ *$//' | grep -xF -- "$pool" >/dev/null || return 0
    usable_pools[$uri $pool]=yes
    # libvirt refuses this while another program is making a volume, and the list is then good enough.
    virsh pool-refresh "$pool" 2>/dev/null || true
    listed=$(virsh vol-list --pool "$pool")
    while read -r name _; do
        present[$uri $pool $name]=yes
        exists "volume:$pool" "$name" || owner[$uri volume:$pool $name]=foreign
        [[ $name != *".rackc-$lab_id" ]] || owner[$uri volume:$pool ${name%.*}]=ours
    done <<<"$listed"
}

is_present() { [[ ${present[$uri $pool $1]-} ]]; }

# A seed holds nothing but the model, so a guest that is made again gets a new one.
is_complete() { is_present "$1" && ! is_present "$1.rackc-$lab_id.partial" && [[ ! ${volume_seed[$1]-} ]]; }

add_mark() {
    is_present "$1" || virsh vol-create-as "$pool" "$1" 0 --format raw
    present[$uri $pool $1]=yes
}

delete_volume() {
    ! is_present "$1" || virsh vol-delete --pool "$pool" "$1"
    present[$uri $pool $1]=
}

find_image() {
    local file candidates=()
    [[ ! ${RACKC_IMAGE_DIR-} ]] || candidates=("$RACKC_IMAGE_DIR/$1" "$RACKC_IMAGE_DIR/${1##*/}")
    case $1 in
    /*) candidates+=("$1") ;;
    '~/'*) candidates+=("${HOME-}/${1:2}") ;;
    *) candidates+=("$PWD/$1" "$here/../../$1") ;;
    esac
    for file in "${candidates[@]}"; do
        [[ -f $file && -r $file ]] && say "$file" && return
    done
    return 1
}

download_images() {
    local name url
    for name in "${wanted_downloads[@]}"; do
        url=${volume_source[$name]}
        if [[ ! ${source_file[$url]-} ]]; then
            say "downloading $url"
            source_file[$url]=$scratch/$name.download
            curl --fail --location --silent --show-error --output "${source_file[$url]}" --url "$url" ||
                die "cannot download $url; nothing was changed"
        fi
        check_source "$name"
    done
}

# Usage: header FILE OFFSET LENGTH, which prints those bytes in hexadecimal.
header() { od -An -v -tx1 -j "$2" -N "$3" "$1" | tr -d ' \n'; }

is_qcow2() { [[ $(header "$1" 0 4) == 514649fb ]]; }

# A qcow2 file that is layered on another would be of no use without it.
is_in_format() {
    if is_qcow2 "$1"; then [[ $2 == qcow2 && $(header "$1" 8 8) == 0000000000000000 ]]; else [[ $2 == raw ]]; fi
}

disk_size() {
    if is_qcow2 "$1"; then say $((16#$(header "$1" 24 8))); else say $(($(wc -c <"$1"))); fi
}

iso_program() { type -P xorrisofs || type -P genisoimage || type -P mkisofs; }

# Prints the key that ssh_config names, which is made on first use, and the user's own.
public_keys() {
    local folder file
    # ssh takes the home folder from the account, whatever HOME says.
    folder=$(unset HOME && say ~)/.ssh
    if [[ ! -e $folder/rackc_ed25519 ]]; then
        [[ -d $folder ]] || mkdir -m 700 "$folder"
        ssh-keygen -q -t ed25519 -N '' -C rackc -f "$folder/rackc_ed25519" >&2
        warn "made the key $folder/rackc_ed25519, for guests to which the model gives none"
    fi
    ssh-keygen -y -f "$folder/rackc_ed25519"
    for file in "$folder"/id_*.pub; do
        [[ ! -r $file || $file == *-cert.pub ]] || awk 1 "$file"
    done
}

# Usage: build_seed VOLUME ISO
build_seed() {
    local folder=$here/../cloud-init/${volume_seed[$1]} name
    rm -rf "$scratch/seed"
    mkdir "$scratch/seed"
    for name in user-data meta-data network-config; do
        [[ ! -e $folder/$name ]] || cat "$folder/$name" >"$scratch/seed/$name"
    done
    if [[ ${volume_keys[$1]-} ]]; then
        { say public-keys: && public_keys | awk 'NF > 1 { print "  - " $1, $2 }'; } >>"$scratch/seed/meta-data"
    fi
    "$(iso_program)" -quiet -input-charset utf-8 -volid cidata -joliet -rock -output "$2" "$scratch/seed"
}

# Prints the path of a file that holds what the volume starts with, if anything.
content_of() {
    local name=$1 format=${volume_format[$1]} file
    if [[ ${volume_seed[$name]-} ]]; then
        file=$scratch/seed.iso
        build_seed "$name" "$file" >&2
    elif [[ ${volume_source[$name]-} ]]; then
        file=${source_file[${volume_source[$name]}]}
    else
        return 0
    fi
    if ! is_in_format "$file" "$format"; then
        qemu-img convert -O "$format" "$file" "$scratch/converted" >&2
        file=$scratch/converted
    fi
    say "$file"
}

# Usage: define_volume NAME CAPACITY. This fills in what compiling could not know.
define_volume() {
    local xml path
    xml=$(<"$(xml_file volumes "$1")")
    xml="${xml%%<capacity*}<capacity unit=\"bytes\">$2</capacity>${xml#*</capacity>}"
    if [[ ${volume_backing[$1]-} ]]; then
        path=$(virsh vol-path --pool "$pool" "${volume_backing[$1]}")
        xml="${xml%%<path>*}<path>$(xml_escape "$path")</path>${xml#*</path>}"
    fi
    [[ ! ${volume_multipath[$1]-} ]] || xml=${xml/\"qcow2\"/\"raw\"}
    # User data may hold secrets.
    [[ ! ${volume_seed[$1]-} ]] || xml=${xml/<mode>0644/<mode>0600}
    say "$xml" >"$scratch/volume.xml"
    virsh vol-create "$pool" "$scratch/volume.xml"
    present[$uri $pool $1]=yes
}

create_volume() {
    local name=$1 size=${volume_size[$1]} backing=${volume_backing[$1]-} least=0 file sparse=
    ! is_complete "$name" || return 0
    [[ ! $backing || ! ${image_host[$backing]-} ]] || create_volume "$backing"
    file=$(content_of "$name")
    if [[ $file ]]; then
        least=$(disk_size "$file")
    elif [[ $backing ]]; then
        least=$(virsh vol-info --pool "$pool" "$backing" --bytes | awk '$1 == "Capacity:" { print $2 }')
    fi
    ((size == 0 || size >= least)) || warn "volume $name gets the $least bytes of its image, more than the model's $size"
    ((size >= least)) || size=$least

    add_mark "$name.rackc-$lab_id"
    if [[ $file ]]; then
        add_mark "$name.rackc-$lab_id.partial"
        delete_volume "$name"
        define_volume "$name" "$least"
        [[ ${volume_format[$name]} != raw ]] || sparse=--sparse
        virsh vol-upload --pool "$pool" "$name" "$file" $sparse
        ((size == least)) || virsh vol-resize --pool "$pool" "$name" "$size"
    else
        delete_volume "$name"
        define_volume "$name" "$size"
    fi
    delete_volume "$name.rackc-$lab_id.partial"
    say "volume $name: created"
}

erase_volume() {
    is_ours "volume:$pool" "$1" || return 0
    delete_volume "$1"
    delete_volume "$1.rackc-$lab_id.partial"
    delete_volume "$1.rackc-$lab_id"
    owner[$uri volume:$pool $1]=
}

# Prints the names of the volumes that other people's volumes are layered on.
borrowed_volumes() {
    local key name
    for key in "${!present[@]}"; do
        name=${key#"$uri $pool "}
        [[ $key != "$name" && ${present[$key]} && $name != *.rackc-* ]] || continue
        is_ours "volume:$pool" "$name" ||
            virsh vol-dumpxml --pool "$pool" "$name" 2>/dev/null |
            sed -n '/<backingStore>/,$s|.*<path>.*/\(.*\)</path>|\1|p' || true
    done
}

erase_volumes() {
    local name borrowed
    [[ $(owned "volume:$pool") ]] || return 0
    mapfile -t borrowed < <(borrowed_volumes)
    for name in $(owned "volume:$pool"); do
        if is_among "$name" "${borrowed[@]}"; then
            warn "volume $name is kept, since a volume that is not this lab's is layered on it"
        else
            erase_volume "$name"
            say "volume $name: erased"
        fi
    done
}

# ---- Guests

# Where a domain keeps the checksum of the file that it was defined from.
readonly metadata_uri=urn:rackc:lab

# Prints a domain's XML as this host can run it. Each <source> follows its <disk> and <driver>.
domain_xml() {
    local lines at volume path pattern='<source pool="[^"]*" volume="([^"]*)"/>'
    mapfile -t lines <"$1"
    for at in "${!lines[@]}"; do
        [[ ${lines[at]} =~ $pattern ]] || continue
        volume=${BASH_REMATCH[1]}
        [[ ${volume_format[$volume]-} && ${lines[at - 2]} == *'<disk type="volume"'* ]] || continue
        # AppArmor, as Debian and Ubuntu set it up, denies QEMU a disk that is named by its volume.
        path=$(virsh vol-path --pool "$pool" "$volume")
        if [[ $path == /* && $path != /dev/* ]]; then
            lines[at - 2]=${lines[at - 2]/volume/file}
            lines[at]="<source file=\"$(xml_escape "$path")\"/>"
        fi
        # QEMU opens a disk twice only if it is raw and shareable.
        if [[ ${volume_multipath[$volume]-} ]]; then
            lines[at - 1]=${lines[at - 1]/qcow2/raw}
            lines[at]+='<shareable/>'
        fi
    done
    printf '%s\n' "${lines[@]}"
}

# A guest keeps the chipset that it was made with, which is no reason to rebuild it.
checksum() { say "<source checksum=\"$(sed 's/ machine="q35"//' "$1" | cksum)\"/>"; }

create_guest() {
    local node=$1 domain=${guest_domain[$1]} name file
    file=$(xml_file domains "$domain")
    for name in ${guest_filters[$node]-}; do define_filter "$name"; done
    for name in ${guest_volumes[$node]}; do create_volume "$name"; done
    domain_xml "$file" >"$scratch/domain.xml"
    virsh define "$scratch/domain.xml"
    virsh metadata "$domain" "$metadata_uri" --config --key rackc --set "$(checksum "$file")" >/dev/null
    if ! virsh start "$domain"; then
        # The next run then defines it afresh, from a model that may have been mended.
        virsh undefine "$domain" --nvram
        die "$node did not start"
    fi
    say "$node: created and started"
}

note_changes() {
    local domain=${guest_domain[$1]} recorded
    recorded=$(virsh metadata "$domain" "$metadata_uri" --config 2>/dev/null) || return 0
    [[ $recorded == "$(checksum "$(xml_file domains "$domain")")" ]] ||
        warn "$1 differs from the model and is left as it is; erase and create it to rebuild it"
}

guest_state() {
    if is_ours domain "$1" && is_active domain "$1"; then
        virsh domstate "$1"
    elif is_ours domain "$1"; then
        say "shut off"
    elif exists domain "$1"; then
        say foreign
    else
        say absent
    fi
}

start_guest() {
    local domain=${guest_domain[$1]}
    case $(guest_state "$domain") in
    running) return ;;
    paused) virsh resume "$domain" ;;
    *) virsh start "$domain" ;;
    esac
    say "$1: started"
}

is_running() { is_ours domain "$1" && is_active domain "$1"; }

destroy_guest() {
    is_running "${guest_domain[$1]}" || return 0
    virsh destroy "${guest_domain[$1]}"
    say "$1: powered off"
}

stop_guests() {
    local node domain left=("$@") still deadline=$((SECONDS + ${timeout:-120}))
    while [[ ${left[*]} ]]; do
        still=()
        for node in "${left[@]}"; do
            use_host "${guest_host[$node]}"
            domain=${guest_domain[$node]}
            is_running "$domain" || continue
            if [[ $(virsh domstate "$domain") == 'shut off' ]]; then
                say "$node: stopped"
            else
                # A guest that is still booting misses the button, so it is pressed each time.
                virsh shutdown "$domain" 2>/dev/null || true
                still+=("$node")
            fi
        done
        left=("${still[@]}")
        [[ ${left[*]} ]] || break
        ((SECONDS < deadline)) || die "still running: ${left[*]}; destroy powers a guest off"
        sleep 2
    done
}

erase_guest() {
    local node=$1 domain=${guest_domain[$1]} name xml=
    if is_ours domain "$domain"; then
        xml=$(virsh dumpxml "$domain" --inactive)
        if is_active domain "$domain"; then virsh destroy "$domain"; fi
        erase_virtual_bmc "$node"
        virsh undefine "$domain" --nvram --managed-save --snapshots-metadata
        say "$node: erased"
    fi
    for name in ${guest_volumes[$node]-}; do erase_volume "$name"; done
    for name in ${guest_filters[$node]-}; do erase_filter "$name"; done
    # The guest may come from a model that gave it other disks and ports.
    while read -r name; do
        [[ $name != "$domain"_* || ${volume_format[$name]-} ]] || erase_volume "$name" </dev/null
    done < <(sed -nE "s,.*<source (file='[^']*/|.*volume=')([^']*)'.*,\2,p" <<<"$xml")
    while read -r name; do
        [[ ${filter_host[$name]-} ]] || erase_filter "$name" </dev/null
    done < <(sed -nE "s,.*<filterref filter='([^']+)'.*,\1,p" <<<"$xml")
}

declare -a strays=()

# Adds this lab's guests that have left the model, under the names that they had in it.
find_strays() {
    local domain node
    local -A modelled=()
    for node in "${guests[@]}"; do modelled[${host_uri[${guest_host[$node]}]} ${guest_domain[$node]}]=yes; done
    for domain in $(owned domain); do
        [[ ! ${modelled[$uri $domain]-} ]] || continue
        node=${domain#"$lab"_}
        while is_among "$node" "${nodes[@]}" "${strays[@]}"; do node+=.old; done
        guest_host[$node]=$host guest_domain[$node]=$domain
        strays+=("$node")
    done
}

# Where no key is known to open an account, any answer from the server will do.
answers_ssh() {
    # cloud-init restarts the SSH server, so a login counts only once it has finished.
    local answer probe='test ! -e /run/cloud-init/status.json || test -e /run/cloud-init/result.json || ! echo cloud-init is still running'
    answer=$(ssh -F "$here/ssh_config" -n -o BatchMode=yes -o ConnectTimeout=10 "${node_alias[$1]}" "$probe" 2>&1) && return
    last_answer[$1]=${answer//$'\r'/}
    [[ ! ${node_opens[$1]-} && $answer =~ Permission\ denied|Host\ key\ verification ]]
}

wait_for_ssh() {
    local node left=("$@") still deadline=$((SECONDS + ${timeout:-600}))
    local -A last_answer=()
    while true; do
        still=()
        for node in "${left[@]}"; do
            if answers_ssh "$node"; then say "$node: ssh -F $shown_folder/ssh_config ${node_alias[$node]}"; else still+=("$node"); fi
        done
        left=("${still[@]}")
        [[ ${left[*]} ]] || return 0
        ((SECONDS < deadline)) || break
        sleep 2
    done
    for node in "${left[@]}"; do warn "$node: ${last_answer[$node]}"; done
    die "no login to ${left[*]} in ${timeout:-600} seconds"
}

# ---- Hardware, and guests' virtual BMCs. No password is ever on a command line.

bmc_password() {
    local password=
    [[ ! ${bmc_variable[$1]-} ]] || password=$(printenv -- "${bmc_variable[$1]}") || true
    say "${password:-${IPMI_PASSWORD-}}"
}

check_password() {
    [[ $(bmc_password "$1") ]] ||
        problem "set ${bmc_variable[$1]:+${bmc_variable[$1]} or }IPMI_PASSWORD to the password of the BMC at ${bmc_address[$1]}"
}

check_hardware() {
    local node
    for node in "$@"; do
        if [[ ${bmc_address[$node]-} ]]; then
            need ipmitool "to reach hardware"
            check_password "$node"
        else
            problem "$node is hardware, and the model gives it no BMC"
        fi
    done
}

ipmi() {
    local node=$1 options=(-I "${bmc_interface[$1]-lanplus}" -H "${bmc_address[$1]}" -E) password
    [[ ! ${bmc_port[$node]-} ]] || options+=(-p "${bmc_port[$node]}")
    [[ ! ${bmc_user[$node]-} ]] || options+=(-U "${bmc_user[$node]}")
    [[ ! ${bmc_privilege[$node]-} ]] || options+=(-L "${bmc_privilege[$node]}")
    password=$(bmc_password "$node")
    # ipmitool reads both, and prefers the second.
    IPMI_PASSWORD=$password IPMITOOL_PASSWORD=$password ipmitool "${options[@]}" "${@:2}"
}

# Prints `on` or `off`.
power_state() {
    local answer
    answer=$(ipmi "$1" chassis power status) && say "${answer##* }"
}

# Usage: describe_power on|soft|off NODE
describe_power() {
    case $1,${node_install[$2]-} in
    on,yes) say "power on from the network and INSTALL, which erases its disks" ;;
    on,) say "power on from its disk" ;;
    soft,*) say "shut down" ;;
    off,*) say "cut the power" ;;
    esac
}

# Usage: confirm_power on|soft|off NODE...
confirm_power() {
    local node answer
    [[ ${*:2} && ! $confirmed ]] || return 0
    for node in "${@:2}"; do warn "$node is hardware, with its BMC at ${bmc_address[$node]}: $(describe_power "$1" "$node")"; done
    [[ -t 0 ]] || die "add --yes to confirm; nothing was changed"
    read -r -p "Type yes to go on: " answer || true
    [[ $answer == yes ]] || die "nothing was changed"
}

# Usage: set_power on|soft|off NODE...
set_power() {
    local node state device failed=()
    for node in "${@:2}"; do
        if [[ ${node_install[$node]-} ]]; then device=pxe; else device=disk; fi
        if ! state=$(power_state "$node"); then
            failed+=("$node")
        elif [[ $state == "${1/soft/off}" ]]; then
            say "$node: already $state"
        elif { [[ $1 != on ]] || ipmi "$node" chassis bootdev "$device" ${node_uefi[$node]:+options=efiboot}; } >/dev/null &&
            ipmi "$node" chassis power "$1" >/dev/null; then
            say "$node: told to $(describe_power "$1" "$node")"
        else
            failed+=("$node")
        fi
    done
    [[ ! ${failed[*]} ]] || die "ipmitool failed for ${failed[*]}"
}

virtual_bmc_state() { on_host vbmc list -f value -c 'Domain name' -c Status | awk -v domain="$1" '$1 == domain { print $2 }'; }

check_virtual_bmc() {
    local state
    [[ ${bmc_address[$1]-} ]] || return 0
    if ! state=$(virtual_bmc_state "${guest_domain[$1]}" 2>/dev/null); then
        problem "virtual BMCs need VirtualBMC installed, and vbmcd running, on the machine of $uri"
    elif [[ ! $state ]]; then
        check_password "$1"
    fi
}

start_virtual_bmc() {
    local domain=${guest_domain[$1]} state words own_uri=$uri
    [[ ${bmc_address[$1]-} ]] || return 0
    state=$(virtual_bmc_state "$domain")
    if [[ ! $state ]]; then
        [[ ! ${host_ssh[$host]-} ]] || own_uri=qemu:///system
        words=(add "$domain" --address "${bmc_address[$1]}" --port "${bmc_port[$1]}" "--username=${bmc_user[$1]-admin}"
            "--password=$(bmc_password "$1")" --libvirt-uri "$own_uri")
        # vbmc takes a password only as an argument, so its own interpreter gets them on standard input.
        printf '%s\0' "${words[@]}" | on_host sh -c 'exec $(sed -n "1s/^#!//p" "$(command -v vbmc)") -c "$1"' sh \
            'import sys; from virtualbmc.cmd.vbmc import main; sys.exit(main(sys.stdin.read().split("\0")[:-1]))'
    fi
    [[ $state == running ]] || on_host vbmc start "$domain"
}

erase_virtual_bmc() {
    local domain=${guest_domain[$1]}
    # A guest that has left the model may have had one.
    [[ ${bmc_address[$1]-} || ! ${guest_hypervisor[$1]-} ]] || return 0
    [[ ! $(virtual_bmc_state "$domain" 2>/dev/null) ]] || on_host vbmc delete "$domain"
}

# ---- Verbs

usage() {
    cat <<USAGE
Usage: lab.sh VERB [NODE...] [--yes] [--timeout SECONDS]

  create   make the networks, disks and guests that are missing, and start the guests
  apply    add new guests and update DHCP reservations, leaving existing guests alone
  start    start the networks and guests
  wait     wait until the guests can be logged in to over SSH
  stop     shut the guests down, and wait for them
  destroy  power the guests off at once, keeping their disks
  erase    remove the guests and their disks, and with no NODE everything else of the lab
  status   show the state of each node and network

With no NODE, a verb acts on every guest. Hardware is acted on only when it is named.

  --yes              confirm an action on hardware without being asked
  --timeout SECONDS  how long wait (600) and stop (120) keep trying
  RACKC_IMAGE_DIR    a folder in which to look for images first
  IPMI_PASSWORD      the password of each BMC that has no variable of its own
USAGE
}

wrong_usage() {
    warn "$1; see lab.sh --help"
    exit 2
}

# Runs a function for each chosen guest, on its host.
each_guest() {
    local node
    for node in "${chosen_guests[@]}"; do
        use_host "${guest_host[$node]}"
        "$1" "$node"
    done
}

# Usage: begin on|soft|off. The last moment at which nothing has changed.
begin() {
    check_hardware "${chosen_hardware[@]}"
    stop_at_problems
    confirm_power "$1" "${chosen_hardware[@]}"
    download_images
    stop_at_problems
    has_begun=yes
}

bring_up_guest() {
    if is_ours domain "${guest_domain[$1]}"; then
        note_changes "$1"
        [[ $verb == apply ]] || start_guest "$1"
    else
        create_guest "$1"
    fi
    start_virtual_bmc "$1"
}

verb_create() {
    local name
    if [[ $uses_libvirt ]]; then check_networks; fi
    each_guest check_guest
    # An image that no disk here is layered on may be meant for other labs.
    [[ ${named[*]} ]] || for name in "${images[@]}"; do use_host "${image_host[$name]}" && check_volume "$name"; done
    begin on
    if [[ $uses_libvirt ]]; then create_networks; fi
    [[ ${named[*]} ]] || for name in "${images[@]}"; do use_host "${image_host[$name]}" && create_volume "$name"; done
    each_guest bring_up_guest
    for name in "${strays[@]}"; do warn "$name has left the model but is kept; erase it by name to remove it"; done
    set_power on "${chosen_hardware[@]}"
}

verb_apply() {
    local node
    for node in "${chosen_hardware[@]}"; do warn "$node is hardware, which apply leaves alone"; done
    chosen_hardware=()
    verb_create
}

check_created() {
    is_ours domain "${guest_domain[$1]}" || problem "$1 has not been created; run lab.sh create"
    check_virtual_bmc "$1"
}

verb_start() {
    local name
    each_guest check_created
    if [[ $uses_libvirt ]]; then
        for name in "${networks[@]}"; do
            use_host "${network_host[$name]}"
            is_ours network "$name" || problem "the network $name has not been created; run lab.sh create"
        done
        each_machine check_wiring
    fi
    begin on
    if [[ $uses_libvirt ]]; then start_networks; fi
    each_guest start_guest
    each_guest start_virtual_bmc
    set_power on "${chosen_hardware[@]}"
}

verb_stop() {
    begin soft
    stop_guests "${chosen_guests[@]}"
    set_power soft "${chosen_hardware[@]}"
}

verb_destroy() {
    begin off
    each_guest destroy_guest
    set_power off "${chosen_hardware[@]}"
}

# Without its pool, a guest's disks would be left behind.
check_erasable() {
    [[ ${usable_pools[$uri $pool]-} || ! ${guest_volumes[$1]-} ]] || ! is_ours domain "${guest_domain[$1]}" ||
        problem "the storage pool $pool of $uri is not active; start it"
}

verb_erase() {
    each_guest check_erasable
    begin off
    each_guest erase_guest
    if [[ ! ${named[*]} ]]; then
        each_pool erase_volumes
        each_machine erase_networks
    fi
    set_power off "${chosen_hardware[@]}"
}

verb_wait() {
    local node awaited=()
    for node in "${chosen_guests[@]}" "${chosen_hardware[@]}"; do
        # A guest with an empty disk has nothing to answer with until someone installs it.
        [[ ${named[*]} || ${guest_system[$node]-} && ${node_address[$node]-} ]] || continue
        awaited+=("$node")
        [[ ${node_address[$node]-} ]] || problem "$node has no address"
        [[ ${guest_host[$node]-} ]] || continue
        use_host "${guest_host[$node]}"
        is_running "${guest_domain[$node]}" || problem "$node is not running"
    done
    [[ ${awaited[*]} ]] || die "no guest has both an image and an address; name the nodes to wait for"
    need ssh "to log in"
    stop_at_problems
    wait_for_ssh "${awaited[@]}"
}

verb_status() {
    local name state rows=($'NODE\tSTATE\tADDRESS') shown=("${named[@]}")
    check_hardware "${chosen_hardware[@]}"
    stop_at_problems
    [[ ${named[*]} ]] || shown=("${nodes[@]}" "${strays[@]}")
    for name in "${shown[@]}"; do
        if [[ ${guest_host[$name]-} ]]; then
            use_host "${guest_host[$name]}"
            state=$(guest_state "${guest_domain[$name]}")
            [[ ${guest_hypervisor[$name]-} ]] || state+=", not in the model"
        elif [[ ${named[*]} ]]; then
            state="hardware, $(power_state "$name" || say unreachable)"
        else
            state=hardware
        fi
        rows+=("$name"$'\t'"$state"$'\t'"${node_address[$name]--}")
    done
    if [[ ! ${named[*]} && ${networks[*]} ]]; then
        rows+=('' $'NETWORK\tSTATE')
        for name in "${networks[@]}"; do
            use_host "${network_host[$name]}"
            state=${owner[$uri network $name]-absent}
            if is_ours network "$name"; then state=inactive; fi
            if is_ours network "$name" && is_active network "$name"; then state=active; fi
            rows+=("$name"$'\t'"$state")
        done
    fi
    printf '%s\n' "${rows[@]}" | awk -F '\t' '
        { row[NR] = $0; for (i = 1; i < NF; i++) if (length($i) > width[i]) width[i] = length($i) }
        END { for (n = 1; n <= NR; n++) { $0 = row[n]; for (i = 1; i < NF; i++) printf "%-" width[i] + 2 "s", $i; print $NF } }'
}

read_arguments() {
    local word words=()
    while (($#)); do
        case $1 in
        -h | --help) usage && exit ;;
        --yes) confirmed=yes ;;
        --timeout=*) set -- --timeout "${1#*=}" "${@:2}" && continue ;;
        --timeout)
            [[ ${2-} =~ ^(0|[1-9][0-9]{0,8})$ ]] || wrong_usage "--timeout takes a number of seconds"
            timeout=$2
            shift
            ;;
        --) words+=("${@:2}") && break ;;
        -*) wrong_usage "there is no option $1" ;;
        *) words+=("$1") ;;
        esac
        shift
    done
    [[ ${words[*]} ]] || wrong_usage "a verb is needed"
    # An empty name must not turn `erase "$node"` into erasing everything.
    ! is_among '' "${words[@]}" || wrong_usage "an argument is empty"
    verb=${words[0]}
    declare -F "verb_$verb" >/dev/null || wrong_usage "there is no verb $verb"
    for word in "${words[@]:1}"; do is_among "$word" "${named[@]}" || named+=("$word"); done
}

choose_nodes() {
    local node
    [[ ${named[*]} ]] || uses_libvirt=yes
    for node in "${named[@]}"; do
        if [[ ! ${guest_host[$node]-} ]] && is_among "$node" "${nodes[@]}"; then
            chosen_hardware+=("$node")
        else
            chosen_guests+=("$node") uses_libvirt=yes
        fi
    done
    [[ ${named[*]} ]] || chosen_guests=("${guests[@]}")
    [[ $uses_libvirt ]] || return 0
    survey
    each_machine find_strays
    if is_among "$verb" stop destroy erase status; then
        [[ ${named[*]} ]] || chosen_guests+=("${strays[@]}")
    else
        for node in "${strays[@]}"; do guest_host[$node]=; done
    fi
    for node in "${chosen_guests[@]}"; do
        [[ ${guest_host[$node]-} ]] || wrong_usage "the lab $lab has no node $node"
    done
}

finish() {
    local status=$?
    rm -rf "$scratch"
    [[ $status == 0 || ! $has_begun ]] || warn "$verb did not finish; run it again to carry on"
}

main() {
    verb='' confirmed='' timeout='' uses_libvirt='' has_begun='' named=() chosen_guests=() chosen_hardware=()
    read_arguments "$@"
    shown_folder=$(dirname "${BASH_SOURCE[0]}")
    here=$(CDPATH='' cd -- "$shown_folder" && pwd)
    # Images can be too large for a /tmp that is held in memory.
    scratch=$(mktemp -d "${TMPDIR:-/var/tmp}/lab.XXXXXX")
    trap finish EXIT
    if ! is_among "$verb" status wait && has flock; then
        exec 9<"$here"
        flock --nonblock 9 || { warn "waiting for another run of lab.sh" && flock 9; }
    fi
    choose_nodes
    "verb_$verb"
}

# ---- The model

lab=orchard
lab_id=57b4217250c0

add host near uri=qemu:///system pool=default folder=near
add host far uri=qemu+ssh://far.example.net/system pool=fast folder=far ssh=far.example.net
add network orchard_admin host=near
add network orchard_storage host=near
add network orchard_edge host=far
add filter orchard_admin host=near
add filter orchard_storage host=near
add link 1 host=near kind=vlan name=rk88885cbc.210 parent=rk88885cbc vlan=210 bridge=rkcb59a4cd
add link 2 host=far kind=vlan name=eno2.220 parent=eno2 vlan=220 bridge=rka7ecaa24
add image orchard_near_base host=near
add volume orchard_near_base format=qcow2 size=0 source=images/base.qcow2

add node master address=10.60.1.10 alias=master
add guest master host=near domain=orchard_master hypervisor=kvm system=yes volumes='orchard_master_system orchard_master_seed' filters=orchard_admin_5275fcb0b062
add volume orchard_master_system format=qcow2 size=32212254720 backing=orchard_near_base
add volume orchard_master_seed format=raw size=0 seed=master

add node store address=10.60.1.100 alias=store
add guest store host=near domain=orchard_store hypervisor=kvm volumes='orchard_store_system orchard_store_san' filters='orchard_admin_525400112233 orchard_storage_5295cc4ca5d9'
add volume orchard_store_system format=qcow2 size=21474836480
add volume orchard_store_san format=raw size=107374182400 multipath=yes

add node proxy address=10.60.3.2 alias=proxy
add guest proxy host=far domain=orchard_proxy hypervisor=kvm volumes='orchard_proxy_system'
add volume orchard_proxy_system format=qcow2 size=10737418240

add node compute address=192.0.2.66 alias=compute
add bmc compute address=198.51.100.21 port=623 user=operator variable=LAB_IPMI_PASSWORD interface=lanplus privilege=OPERATOR

main "$@"
