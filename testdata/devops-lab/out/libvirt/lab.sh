#!/usr/bin/env bash
# Written by rackc. Runs the lab orchard on libvirt; see `lab.sh --help`.

# The model's text is quoted so that nothing in it expands.
# shellcheck disable=SC2016,SC1003,SC2088,SC1112

if [ "$((${BASH_VERSINFO:-0} * 100 + BASH_VERSINFO[1]))" -lt 404 ]; then
    echo "lab.sh: this script needs bash 4.4 or later" >&2
    exit 2
fi
set -euo pipefail
shopt -s inherit_errexit extglob
# The answers of virsh and ip are read in English.
export LC_ALL=C

# ---- The model's tables, which the end of this script fills

declare -a hosts=() networks=() filters=() links=() routers=() images=() nodes=() guests=() forwards=()
declare -A host_uri=() host_pool=() host_folder=() host_ssh=()
declare -A network_host=() network_bridge=() network_subnets=()
declare -A filter_host=() image_host=() router_host=() router_legs=()
declare -A link_host=() link_kind=() link_name=() link_parent=() link_vlan=() link_bridge=() link_mtu=()
declare -A volume_format=() volume_size=() volume_source=() volume_backing=() volume_seed=() volume_keys=()
declare -A volume_url=() volume_checksums=()
declare -A node_uefi=() node_arch=() node_install=() node_address=() node_alias=() node_opens=()
declare -A guest_host=() guest_domain=() guest_hypervisor=() guest_system=() guest_blank=() guest_volumes=() guest_filters=()
declare -A bmc_address=() bmc_port=() bmc_user=() bmc_variable=() bmc_interface=() bmc_privilege=()
declare -A bmc_url=() bmc_system=() bmc_insecure=()
declare -A forward_host=() forward_node=() forward_name=() forward_port=() forward_from=() forward_to=()
image_names=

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

unique_word() { say "$(date +%s)-$RANDOM"; }

# Lines up the columns of text whose cells are separated by tabs.
print_table() {
    awk -F '\t' '
        { row[NR] = $0; for (i = 1; i < NF; i++) if (length($i) > width[i]) width[i] = length($i) }
        END { for (n = 1; n <= NR; n++) { $0 = row[n]; for (i = 1; i < NF; i++) printf "%-" width[i] + 2 "s", $i; print $NF } }'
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

# Usage: ask DUMP-COMMAND OBJECT XPATH [OPTION...]. Prints each match on a line.
ask() {
    if [[ $virsh_has_xpath ]]; then
        virsh "$1" "$2" --xpath "$3" "${@:4}"
    else
        virsh "$1" "$2" "${@:4}" | { xmllint --xpath "$3" - 2>/dev/null || true; }
    fi | awk NF
}

on_host() {
    if [[ ${host_ssh[$host]-} ]]; then
        # shellcheck disable=SC2029 # The words are quoted for the far side.
        ssh "ssh://${host_ssh[$host]}" "${*@Q}" 9<&-
    else
        "$@" 9<&-
    fi
}

# An ordinary user's path may lack the network tools.
host_tool() { on_host sh -c 'PATH=$PATH:/usr/sbin:/sbin; exec "$@"' sh "$@"; }

as_root() {
    on_host sh -c 'PATH=$PATH:/usr/sbin:/sbin; [ "$(id -u)" = 0 ] || set -- sudo "$@"; exec "$@"' sh "$@"
}

xml_file() { say "$here/$1/${host_folder[$host]:+${host_folder[$host]}/}$2.xml"; }

# What the compiler has worked out for this script alone.
lab_file() { say "$here/lab/$1/${host_folder[$host]:+${host_folder[$host]}/}$2"; }

xml_escape() { sed 's/&/\&amp;/g; s/</\&lt;/g; s/"/\&quot;/g' <<<"$1"; }

# ---- What the hosts have now

# `ours` or `foreign`, by "URI KIND NAME".
declare -A owner=()
# The running domains and networks, by the same key.
declare -A active=()
# By URI.
declare -A lacks_filters=()
virsh_has_xpath=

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
    local uuid name listed
    virsh uri >/dev/null || die "cannot reach libvirt at $uri; is libvirtd or virtqemud.socket running, and may you use it?"
    # Where each driver has a daemon of its own, those are started one by one.
    virsh net-list >/dev/null || die "$uri has no network driver; start it with: systemctl enable --now virtnetworkd.socket"
    virsh pool-list >/dev/null || die "$uri has no storage driver; start it with: systemctl enable --now virtstoraged.socket"
    survey_kind domain list domname
    survey_kind network net-list net-name
    # A host need not have the driver for filters.
    listed=$(virsh nwfilter-list 2>/dev/null) || lacks_filters[$uri]=yes
    while read -r uuid name; do
        owner[$uri filter $name]=foreign
        if is_our_uuid "$uuid"; then owner[$uri filter $name]=ours; fi
    done <<<"$listed"
}

survey() {
    [[ ! ${hosts[*]} ]] || has virsh || die "virsh is not installed; it comes with libvirt's clients"
    # That option came with libvirt 8.5.
    [[ $(command virsh --quiet --connect test:///default help dumpxml 2>&1) != *--xpath* ]] || virsh_has_xpath=yes
    [[ ! ${hosts[*]} || $virsh_has_xpath ]] || has xmllint || die "this virsh has no --xpath, so xmllint is needed"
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

is_readable() { [[ -r $1 ]] || ! problem "cannot read $1; run rackc compile"; }

# Usage: check_object KIND NAME, for an object that may have to be made.
check_object() {
    local kind=${1%%:*}
    [[ $kind == volume ]] || is_readable "$(xml_file "${kind}s" "$2")" || true
    [[ $kind != filter || ! ${lacks_filters[$uri]-} ]] ||
        problem "$uri has no driver for filters; start it with: systemctl enable --now virtnwfilterd.socket"
    if exists "$1" "$2" && ! is_ours "$1" "$2"; then
        problem "$uri has a $kind $2 that is not this lab's; remove it, or give the lab another name"
    fi
}

# Prints the host's routes that overlap a subnet, other than default routes and the lab's own.
routes_over() {
    local family=-4 selector
    [[ $1 != *:* ]] || family=-6
    for selector in match root; do
        host_tool ip "$family" -oneline route show table all type unicast "$selector" "$1" 2>/dev/null || true
    done | awk -v bridges=" ${network_bridge[*]} " '
        $1 == "default" || $1 ~ /\/[0-3]$/ { next } # A VPN covers everything with routes like these.
        { for (i = 1; i < NF; i++) if ($i == "dev") device = $(i + 1) }
        !index(bridges, " " device " ") { print $1 " on " device }' | sort -u
}

# libvirt itself objects only to the very same subnet, and then only as the network starts.
check_subnets() {
    local subnet routes
    [[ ! $ignores_routes && $uri != test:* ]] || return 0
    for subnet in ${network_subnets[$1]-}; do
        ! is_active network "$1" || [[ ${missing_facts[$1]-} == *'shape '* ]] || continue
        routes=$(routes_over "$subnet")
        [[ ! $routes ]] ||
            problem "the machine of $uri already routes ${routes//$'\n'/, }, which the subnet $subnet of $1 would cut off; give the network another, or add --ignore-routes"
    done
}

check_network() {
    check_object network "$1"
    compare_network "$1"
    check_subnets "$1"
}

check_startable_network() {
    if is_ours network "$1"; then
        check_subnets "$1"
    elif [[ $verb == start ]]; then
        problem "the network $1 has not been created; run lab.sh create"
    fi
}

check_startable_networks() {
    each_network check_startable_network
    each_machine check_wiring
}

check_networks() {
    local name
    each_network check_network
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

# The guests that would be created with nothing to start from.
declare -a blank_guests=()

check_not_foreign() { check_object domain "${guest_domain[$1]}"; }

check_guest() {
    local node=$1 name
    use_host "${guest_host[$node]}"
    check_not_foreign "$node"
    check_not_half_reverted "$node"
    check_virtual_bmc "$node"
    ! exists domain "${guest_domain[$node]}" || return 0
    check_hypervisor "$node"
    is_readable "$(lab_file domains "${guest_domain[$node]}.xml.in")" || true
    if [[ ${guest_blank[$node]-} ]] && ! is_present "${guest_volumes[$node]%% *}"; then blank_guests+=("$node"); fi
    for name in ${guest_filters[$node]-}; do check_object filter "$name"; done
    for name in ${guest_volumes[$node]}; do check_volume "$name"; done
}

check_pool() {
    [[ ${usable_pools[$uri $pool]-} ]] ||
        problem "$uri has no active storage pool $pool; make it with: virsh -c $uri 'pool-define-as $pool dir --target /var/lib/libvirt/images; pool-start $pool --build; pool-autostart $pool'"
}

check_volume() {
    local name=$1 backing=${volume_backing[$1]-}
    check_pool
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
    local folder
    folder=$(seed_folder "$1")
    [[ -r $folder/user-data && -r $folder/meta-data ]] ||
        problem "cannot read user-data and meta-data in $folder; run rackc compile"
    iso_program >/dev/null || problem "xorrisofs, genisoimage or mkisofs is needed to build cloud-init disks"
    [[ ! ${volume_keys[$1]-} ]] || need ssh-keygen "to give guests a key"
    [[ ${volume_format[$1]} == raw ]] || need qemu-img "to convert images"
}

# ---- The plan, which is printed as `rackc diff` prints one

declare -a plan=() details=()
declare -i additions=0 changes=0 removals=0

# Usage: plan_addition KIND NAME
plan_addition() { plan+=("+ $1 $2  [live]") additions+=1; }
plan_removal() { plan+=("- $1 $2  [live]") removals+=1; }

detail() { details+=("    $1"); }

# Usage: plan_change KIND NAME, which takes the details that have been gathered, if any.
plan_change() {
    [[ ${details[*]} ]] || return 0
    plan+=("~ $1 $2" "${details[@]}") details=() changes+=1
}

print_plan() {
    if [[ ${plan[*]} ]]; then
        printf '%s\n' "${plan[@]}" "$additions to add, $changes to change, $removals to remove."
    elif [[ $dry_run ]]; then
        say "No changes."
    fi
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

# Prints a running network's facts, as the compiler writes them for the model's:
#
#   shape ATTRIBUTE     what guests depend on, and so can change only while there are none
#   service ATTRIBUTE   what dnsmasq reads only when the network starts
#   SECTION INDEX XML   what net-update can add and delete
running_facts() {
    local index section addresses
    addresses=$(ask net-dumpxml "$1" /network/ip/@address | wc -l)
    restart_facts "$1"
    for ((index = 0; index < addresses; index++)); do
        for section in range host; do
            ask net-dumpxml "$1" "/network/ip[$index + 1]/dhcp/$section" | label "ip-dhcp-$section $index"
        done
    done
    # Each of these comes on several lines.
    ask net-dumpxml "$1" /network/dns/host | awk '{ $1 = $1; entry = entry $0 } /^<\/host>/ { print entry; entry = "" }' | label 'dns-host 0'
}

# Usage: restart_facts NETWORK [--inactive]
restart_facts() {
    ask net-dumpxml "$1" '//forward/@mode | //bridge/@name | //mtu/@size | //ip/@address | //ip/@prefix' "${@:2}" | label shape
    ask net-dumpxml "$1" '//tftp/@root | //bootp/@* | //*[local-name()="option"]/@value' "${@:2}" | label service
}

label() { awk -v label="$1" 'NF { sub(/^ +/, ""); print label, $0 }'; }

# The facts that each running network has too many and too few of.
declare -A surplus_facts=() missing_facts=()
# `restart`, or `hibernate` if its guests are saved meanwhile, or `stuck`.
declare -A network_step=()
# The domains that keep a network from restarting.
declare -A on_outdated_network=()

# Prints the running domains that are plugged into a network, whoever's they are. The network's own
# count of connections is lost at each net-update.
users_of() {
    local domain
    virsh list --name | while read -r domain; do
        [[ ! $domain ]] || ports_of "$domain" </dev/null | awk -v network="$1" -v domain="$domain" '$2 == network && !seen++ { print domain }'
    done
}

are_all_ours() {
    local domain
    while read -r domain; do is_ours domain "$domain" || return 1; done
}

# Usage: show_facts SIGN <FACTS
show_facts() {
    local kind rest words markup='@(<*([a-z/])|?(/)>)'
    while read -r kind rest; do
        case $kind in
        shape | service) detail "$1 ${rest#value=}" ;;
        ?*)
            read -ra words <<<"${rest//$markup/ }"
            detail "$1 ${kind#ip-}: ${words[*]:1}  [live]"
            ;;
        esac
    done
}

compare_network() {
    local name=$1 file running different users
    file=$(lab_file networks "$name.facts")
    is_ours network "$name" || plan_addition network "$name"
    is_ours network "$name" && is_active network "$name" && is_readable "$file" || return 0
    running=$(running_facts "$name" | sort)
    surplus_facts[$name]=$(sort "$file" | comm -13 - <(say "$running"))
    missing_facts[$name]=$(sort "$file" | comm -23 - <(say "$running"))
    show_facts - <<<"${surplus_facts[$name]}"
    show_facts + <<<"${missing_facts[$name]}"
    different=$'\n'${surplus_facts[$name]}$'\n'${missing_facts[$name]}
    if [[ $different == *$'\n'@(shape|service)\ * ]]; then
        users=$(users_of "$name")
        if [[ ! $users ]]; then
            network_step[$name]=restart
            detail "! the network restarts, and no guest is using it"
        elif [[ $verb == apply && $different != *$'\n'shape\ * ]] && are_all_ours <<<"$users"; then
            network_step[$name]=hibernate
            detail "! the network restarts; its guests sleep meanwhile, and then carry on"
        else
            network_step[$name]=stuck
            detail "! the network has to restart, which waits until its guests are stopped"
        fi
    fi
    plan_change network "$name"
}

# Usage: update_network NETWORK delete|add-last <FACTS
update_network() {
    local section index entry
    while read -r section index entry; do
        [[ $section == *-* ]] || continue
        # libvirt would match the names as well, which another address can share.
        [[ $section,$2 != dns-host,delete ]] || entry="${entry%%>*}/>"
        virsh net-update "$1" "$2" "$section" "$entry" --parent-index "$index" --live </dev/null
    done
}

# A guest's ports stay unplugged when their network restarts, unless QEMU restarts too.
restart_under_guests() {
    local domain node sleepers
    sleepers=$(users_of "$1")
    for domain in $sleepers; do virsh managedsave "$domain" >/dev/null; done
    virsh net-destroy "$1"
    start_network "$1"
    for domain in $sleepers; do virsh start "$domain"; done
    for node in "${guests[@]}"; do
        domain=${guest_domain[$node]}
        if grep -qxF "$domain" <<<"$sleepers" && [[ $(virsh domstate "$domain") == running ]]; then behind_the_time[$node]=yes; fi
    done
}

change_network() {
    local name=$1 step=${network_step[$1]-} domain
    case $step in
    restart)
        virsh net-destroy "$name"
        start_network "$name"
        return
        ;;
    hibernate)
        restart_under_guests "$name"
        return
        ;;
    stuck)
        warn "network $name differs from the model, but guests are using it; it changes when they are restarted together"
        for domain in $(users_of "$name"); do on_outdated_network[$domain]=yes; done
        ;;
    esac
    [[ ${surplus_facts[$name]}${missing_facts[$name]} ]] || return 0
    # The entries of another subnet have no place in this one.
    ! grep -q '^shape ' <<<"${surplus_facts[$name]}"$'\n'"${missing_facts[$name]}" || return 0
    update_network "$name" delete <<<"${surplus_facts[$name]}"
    update_network "$name" add-last <<<"${missing_facts[$name]}"
    [[ $step ]] || say "network $name: updated"
}

start_network() {
    virsh net-start "$1" ||
        die "cannot start the network $1; if its subnet is taken, list that under used_subnets in rackc.yaml"
    active[$uri network $1]=yes
    say "network $1: started"
}

# Runs a function for each network, on its host.
each_network() {
    local name
    for name in "${networks[@]}"; do
        use_host "${network_host[$name]}"
        "$1" "$name"
    done
}

create_network() {
    virsh net-define "$(xml_file networks "$1")"
    owner[$uri network $1]=ours
    virsh net-autostart "$1"
    if is_active network "$1"; then change_network "$1"; else start_network "$1"; fi
}

create_networks() {
    local name
    each_network create_network
    for name in "${filters[@]}"; do
        use_host "${filter_host[$name]}"
        define_filter "$name"
    done
    each_machine wire
}

# A running network keeps its shape and services, whatever apply has defined since.
is_outdated() { [[ $(restart_facts "$1") != "$(restart_facts "$1" --inactive)" ]]; }

start_or_refresh_network() {
    if ! is_ours network "$1"; then
        are_all_there=
    elif ! is_active network "$1"; then
        start_network "$1"
    elif ! is_outdated "$1"; then
        return 0
    elif [[ $(users_of "$1") ]]; then
        warn "network $1 is still as it was before apply; restart all its guests together"
    else
        virsh net-destroy "$1"
        start_network "$1"
    fi
}

start_networks() {
    local are_all_there=yes
    each_network start_or_refresh_network
    # A link may lead to a network that has been compiled but not applied.
    if [[ $are_all_there ]]; then each_machine wire; fi
}

note_stray_networks() {
    local name
    for name in $(owned network); do
        [[ ${network_host[$name]-} ]] || ! is_active network "$name" ||
            warn "the lab no longer needs the network $name, which is kept until erase; to stop it now: virsh -c $uri 'net-destroy $name; net-undefine $name'"
    done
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

# ---- Ports of the host that lead to guests
#
# Each is a socat process with the lab's id among its arguments. That takes neither root nor a firewall.

has_forwards() { is_among "$host" "${forward_host[@]}"; }

forward_command() { say "socat -lp rackc-$lab_id ${forward_from[$1]} ${forward_to[$1]}"; }

# Prints the id and command of each process. Another machine is asked only if the model has forwards there.
running_forwards() {
    has_forwards || [[ ! ${host_ssh[$host]-} ]] || return 0
    on_host pgrep -a -f "^socat -lp rackc-$lab_id " 2>/dev/null || true
}

is_forwarding() { [[ $(running_forwards)$'\n' == *" $(forward_command "$1")"$'\n'* ]]; }

# Prints the forwards whose guests are on this machine, or are about to be.
due_forwards() {
    local id node
    for id in "${forwards[@]}"; do
        node=${forward_node[$id]}
        [[ ${forward_host[$id]} == "$host" ]] || continue
        if is_ours domain "${guest_domain[$node]}" || { [[ ! $has_begun ]] && is_among "$node" "${chosen_guests[@]}"; }; then say "$id"; fi
    done
}

# Prints the id and command of each process that the model has no forward for.
surplus_forwards() {
    local id process command commands=()
    for id in $(due_forwards); do commands+=("$(forward_command "$id")"); done
    running_forwards | while read -r process command; do is_among "$command" "${commands[@]}" || say "$process $command"; done
}

compare_forwards() {
    local id port
    for id in $(due_forwards); do
        ! is_forwarding "$id" || continue
        plan_addition forward "${forward_name[$id]}"
        on_host socat -V >/dev/null 2>&1 || problem "forwarded ports need socat on the machine of $uri"
        [[ $(running_forwards) == *"-LISTEN:${forward_port[$id]},"* || ! $(host_tool ss -Hltn "sport = :${forward_port[$id]}") ]] ||
            problem "the port ${forward_port[$id]} of the machine of $uri is taken; give ${forward_node[$id]} another under forward_ports"
    done
    for port in $(surplus_forwards | awk -F '[:,]' '{ print $2 }' | sort -u); do plan_removal forward "of port $port"; done
}

forward_ports() {
    local id process
    for process in $(surplus_forwards | awk '{ print $1 }'); do on_host sh -c 'kill "$1"' sh "$process"; done
    for id in $(due_forwards); do
        ! is_forwarding "$id" || continue
        # socat ends at once if it cannot listen.
        on_host sh -c 'setsid -f "$@" </dev/null >/dev/null 2>&1; sleep 0.5' sh \
            socat -lp "rackc-$lab_id" "${forward_from[$id]}" "${forward_to[$id]}"
        is_forwarding "$id" || die "cannot forward ${forward_name[$id]}; is the address the host's? A port below 1024 takes root"
        say "forwarding ${forward_name[$id]}"
    done
}


# ---- What libvirt cannot set up: links between bridges, and routes between its networks
#
# The lab's interfaces are in an interface group of their own.

link_group() { say $((16#${lab_id:0:7} + 1)); }
has_link() { as_root ip link show dev "$1" >/dev/null 2>&1; }
is_wired() { is_among "$host" "${link_host[@]}" "${router_host[@]}"; }

# Wiring may be left from an earlier model, but looking for it is not worth asking for a password.
may_be_wired() { is_wired || [[ $EUID == 0 && ! ${host_ssh[$host]-} ]]; }

check_wiring() {
    local id
    is_wired || return 0
    if ! as_root ip -V >/dev/null; then
        problem "VLANs and routes need to run ip as root on the machine of $uri"
        return
    fi
    for id in "${links[@]}"; do
        [[ ${link_host[$id]} == "$host" ]] || continue
        check_link "$id"
        has_link "${link_name[$id]}" || plan_addition interface "${link_name[$id]}"
    done
    ! is_among "$host" "${router_host[@]}" || as_root nft --version >/dev/null 2>&1 || as_root iptables --version >/dev/null 2>&1 ||
        problem "routes need nft or iptables on the machine of $uri"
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

wire() {
    local id kept=()
    may_be_wired || return 0
    for id in "${links[@]}"; do
        [[ ${link_host[$id]} == "$host" ]] || continue
        make_link "$id"
        kept+=("${link_name[$id]}")
    done
    remove_links "${kept[@]}"
    set_firewall 4 "$(routed_pairs 4)"
    set_firewall 6 "$(routed_pairs 6)"
}

unwire() {
    may_be_wired || return 0
    remove_links
    set_firewall 4 ''
    set_firewall 6 ''
}

# ---- Firewall rules for routes
#
# libvirt rejects what comes into a NAT network, and masquerades what leaves one. The lab's rules come
# before libvirt's, in chains named rackc-ID.

# Usage: routed_pairs 4|6. Prints a bridge, its subnet, and a bridge that it may send to.
routed_pairs() {
    local id from to family
    for id in "${routers[@]}"; do
        if [[ ${router_legs[$id]} == *:* ]]; then family=6; else family=4; fi
        [[ ${router_host[$id]} == "$host" && $family == "$1" ]] || continue
        for from in ${router_legs[$id]}; do
            for to in ${router_legs[$id]}; do say "${from%,*} ${from#*,} ${to%,*}"; done
        done
    done
}

# Usage: set_iptables_chain PROGRAM TABLE PAIRS
set_iptables_chain() {
    local program=$1 table=$2 pairs=$3 chain=rackc-$lab_id hook=FORWARD is_hooked=yes from subnet to
    [[ $table == filter ]] || hook=POSTROUTING
    as_root "$program" -w -t "$table" -C "$hook" -j "$chain" 2>/dev/null || is_hooked=
    [[ $is_hooked || $pairs ]] || return 0
    {
        printf '%s\n' "*$table" ":$chain - [0:0]"
        [[ ! $is_hooked ]] || say "-D $hook -j $chain"
        if [[ $pairs ]]; then
            while read -r from subnet to; do
                if [[ $table == filter ]]; then say "-A $chain -i $from -o $to -j ACCEPT"; else say "-A $chain -s $subnet -o $to -j ACCEPT"; fi
            done <<<"$pairs"
            # The jump goes first each time, since libvirt may have put its own rules before it.
            say "-I $hook -j $chain"
        else
            say "-X $chain"
        fi
        say COMMIT
    } | as_root "$program-restore" -w --noflush
}

# Usage: nftables_script ip|ip6 PAIRS <LIBVIRTS-FORWARD-CHAIN
nftables_script() {
    local family=$1 pairs=$2 own=rackc-$lab_id theirs="$1 libvirt_network" from subnet to
    awk -v jump="jump $own " -v chain="$theirs forward" 'index($0, jump) { print "delete rule", chain, "handle", $NF }'
    # Adding first lets the deletion succeed either way.
    say "add chain $theirs $own; flush chain $theirs $own; delete chain $theirs $own"
    say "add table $family $own; delete table $family $own"
    [[ $pairs ]] || return 0
    # No other table can overrule a rejection, so this chain is in libvirt's own.
    say "add chain $theirs $own; insert rule $theirs forward jump $own"
    # libvirt puts each masquerade first in its chain, at priority 100. The first translation holds.
    say "add table $family $own; add chain $family $own routes { type nat hook postrouting priority 99; }"
    while read -r from subnet to; do
        say "add rule $theirs $own iifname $from oifname $to accept"
        say "add rule $family $own routes iifname $from $family saddr $subnet oifname $to snat to $family saddr"
    done <<<"$pairs"
}

# Usage: set_firewall 4|6 PAIRS. With no pairs, the lab's rules are removed.
set_firewall() {
    local family=ip${1#4} pairs=$2 chain table
    # libvirt makes this table as its first network starts, if nftables is its backend.
    if chain=$(as_root nft --handle list chain "$family" libvirt_network forward 2>/dev/null); then
        nftables_script "$family" "$pairs" <<<"$chain" | as_root nft --file -
        # A host that has changed its backend has both until it restarts.
        as_root "${family}tables" -w -S LIBVIRT_FWI >/dev/null 2>&1 || pairs=
    fi
    for table in filter nat; do set_iptables_chain "${family}tables" "$table" "$pairs"; done
}


# ---- Volumes
#
# A volume has no UUID, so an empty volume NAME.rackc-ID marks it as this lab's.
# Another, NAME.rackc-ID.partial, exists until it is complete.

declare -A usable_pools=()
# The volumes that are really there, by "URI POOL NAME". A mark may be there without its volume.
declare -A present=()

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

capacity_of() { virsh vol-info --pool "$pool" "$1" --bytes | awk '$1 == "Capacity:" { print $2 }'; }

format_of() { ask vol-dumpxml "$1" /volume/target/format/@type --pool "$pool" | cut -d '"' -f 2; }

# Prints the name of the volume that a volume is layered on, if any.
backing_of() { ask vol-dumpxml "$1" '/volume/backingStore/path/text()' --pool "$pool" | awk -F / '{ print $NF }'; }

# Prints the volumes whose names start with a text.
volumes_from() {
    local key
    for key in "${!present[@]}"; do
        [[ $key != "$uri $pool $1"* || ! ${present[$key]} ]] || say "${key#"$uri $pool "}"
    done | sort
}

add_mark() {
    is_present "$1" || virsh vol-create-as "$pool" "$1" 0 --format raw
    present[$uri $pool $1]=yes
}

delete_volume() {
    ! is_present "$1" || virsh vol-delete --pool "$pool" "$1"
    present[$uri $pool $1]=
}

# Usage: copy_volume FROM TO
copy_volume() {
    local backing
    backing=$(backing_of "$1")
    if [[ $backing ]]; then
        # A clone would take in the whole image below, so this copies the file as it is.
        virsh vol-create-as "$pool" "$2" 0 --format raw
        virsh vol-download --pool "$pool" "$1" /dev/stdout | virsh vol-upload --pool "$pool" "$2" /dev/stdin
    else
        virsh vol-clone --pool "$pool" "$1" "$2"
    fi
    present[$uri $pool $2]=yes
}

delete_volumes_from() {
    local name
    for name in $(volumes_from "$1"); do delete_volume "$name"; done
}

# Prints the path of a file that holds what the volume starts with, if anything.
content_of() {
    local name=$1 format=${volume_format[$1]} file
    if [[ ${volume_seed[$name]-} ]]; then
        file=$scratch/seed.iso
        build_seed "$name" "$file" >&2
    elif [[ ${volume_source[$name]-} ]]; then
        file=${source_file[$name]}
    else
        return 0
    fi
    if ! is_in_format "$file" "$format"; then
        qemu-img convert -O "$format" "$file" "$scratch/converted" >&2
        file=$scratch/converted
    fi
    say "$file"
}

# Usage: define_volume NAME CAPACITY
define_volume() {
    local backing=${volume_backing[$1]-} layering=()
    [[ ! $backing ]] || layering=(--backing-vol "$backing" --backing-vol-format "${volume_format[$backing]-${volume_format[$1]}}")
    virsh vol-create-as "$pool" "$1" "$2" --allocation 0 --format "${volume_format[$1]}" "${layering[@]}"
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
        least=$(capacity_of "$backing")
    fi
    ((size == 0 || size >= least)) || warn "volume $name gets the $least bytes of its image, more than the model's $size"
    ((size >= least)) || size=$least

    add_mark "$name.rackc-$lab_id"
    owner[$uri volume:$pool $name]=ours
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
    local name
    volumes_from '' | while read -r name; do
        [[ $name == *.rackc-* ]] || is_ours "volume:$pool" "$name" || backing_of "$name" </dev/null 2>/dev/null || true
    done
}

erase_volumes() {
    local name borrowed
    # A snapshot outlives a domain that was undefined by hand.
    for name in $(volumes_from '' | grep -F ".rackc-$lab_id@" || true); do delete_volume "$name"; done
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

# ---- Images

# The file that holds each volume's image.
declare -A source_file=()
declare -a wanted_downloads=()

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

cached_file() { say "${XDG_CACHE_HOME:-${HOME:-$scratch}/.cache}/rackc/images/${volume_url[$1]##*/}"; }

check_source() {
    local name=$1 source=${volume_source[$1]} file
    if [[ ${source_file[$name]-} ]]; then
        :
    elif file=$(find_image "$source"); then
        source_file[$name]=$file
    elif [[ ${volume_url[$name]-} && -f $(cached_file "$name") ]]; then
        source_file[$name]=$(cached_file "$name")
    elif [[ ${volume_url[$name]-} || $source == *://* ]]; then
        need curl "to download images"
        wanted_downloads+=("$name")
        return
    else
        problem "cannot find the image $source; put it there, or set RACKC_IMAGE_DIR to its folder"
        [[ $source == *[/\ ]* || $source =~ \.[a-z][a-z0-9]*$ ]] || problem "the images that have names are $image_names"
        return
    fi
    is_in_format "${source_file[$name]}" "${volume_format[$name]}" || need qemu-img "to convert $source"
}

# Usage: fetch URL FILE [CURL-OPTION...]
fetch() { curl --fail --location --show-error --speed-limit 1 --speed-time 60 --output "$2" "${@:3}" --url "$1"; }

# Prints a file's digest from a list in the form of sha256sum, or in that of BSD.
published_digest() {
    tr -d '\r' | awk -v file="$1" '
        $2 == file || $2 == "*" file { print $1 }
        $2 == "(" file ")" { print $4 }' | grep -m 1 -xE '[0-9a-f]{64}|[0-9a-f]{128}'
}

# Usage: has_digest FILE DIGEST
has_digest() {
    local program=sha256sum
    [[ ! ${2:64} ]] || program=sha512sum
    [[ -f $1 && $("$program" <"$1") == "$2 "* ]]
}

# Only a file that has been verified gets its name in the cache.
download_named_image() {
    local url=${volume_url[$1]} checksums=${volume_checksums[$1]} file digest part status=0
    file=$(cached_file "$1")
    mkdir -p "${file%/*}"
    # Another lab may be fetching the same image.
    exec 8<"${file%/*}"
    ! has flock || flock 8
    if [[ ! -f $file ]]; then
        say "downloading $url"
        fetch "$checksums" "$scratch/checksums" --silent || die "cannot download $checksums; nothing was changed"
        digest=$(published_digest "${url##*/}" <"$scratch/checksums") || die "$checksums does not list ${url##*/}; nothing was changed"
        # The name keeps a newer release from being added to the start of an older one.
        part=$file.${digest:0:16}.part
        has_digest "$part" "$digest" || fetch "$url" "$part" --progress-bar --continue-at - || status=$?
        # These say that the server cannot go on from there.
        ! is_among "$status" 22 33 36 || rm -f "$part"
        ((status == 0)) || die "cannot download $url; nothing was changed, and the next run carries on"
        if ! has_digest "$part" "$digest"; then
            rm "$part"
            die "$url does not match its checksum in $checksums, so it was deleted; nothing was changed"
        fi
        mv "$part" "$file"
        rm -f "$file".*.part
    fi
    exec 8<&-
    source_file[$1]=$file
}

download_images() {
    local name url
    local -A downloaded=()
    for name in "${wanted_downloads[@]}"; do
        url=${volume_source[$name]}
        if [[ ${volume_url[$name]-} ]]; then
            download_named_image "$name"
        elif [[ ${downloaded[$url]-} ]]; then
            source_file[$name]=${downloaded[$url]}
        else
            say "downloading $url"
            downloaded[$url]=$scratch/$name.download source_file[$name]=$scratch/$name.download
            fetch "$url" "${source_file[$name]}" --progress-bar || die "cannot download $url; nothing was changed"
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

# ---- Seeds, the disks from which cloud-init reads

seed_folder() { say "$here/../cloud-init/${volume_seed[$1]}"; }

names_its_instance() { grep -q '^instance-id:' "$(seed_folder "$1")/meta-data"; }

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
    local folder name
    folder=$(seed_folder "$1")
    rm -rf "$scratch/seed"
    mkdir "$scratch/seed"
    for name in user-data meta-data network-config; do
        [[ ! -e $folder/$name ]] || cat "$folder/$name" >"$scratch/seed/$name"
    done
    if [[ ${volume_keys[$1]-} ]]; then
        { say public-keys: && public_keys | awk 'NF > 1 { print "  - " $1, $2 }'; } >>"$scratch/seed/meta-data"
    fi
    # cloud-init does its work once for each id, and of two it reads the later.
    if [[ ${stale_seeds[$1]-} ]] && names_its_instance "$1"; then
        printf '\ninstance-id: rackc-%s\n' "$(unique_word)" >>"$scratch/seed/meta-data"
    fi
    "$(iso_program)" -quiet -input-charset utf-8 -volid cidata -joliet -rock -output "$2" "$scratch/seed"
}

# Prints a network-config's words in order of the alphabet, without those that only spell a route.
words_of() {
    tr -cs 'A-Za-z0-9._:/-' '\n' | awk '{ sub(/:$/, "") } NF && !/^(-|routes|to|via|gateway6|::\/0)$/' | sort
}

# Usage: without_covered_routes FILE <OLD. Drops each route that FILE lacks, if the default route leads the same way.
without_covered_routes() {
    awk -F '"' -v new="$(tr '\n' ' ' <"$1")" '
        { line[NR] = $0 }
        /- [{]to:/ { if ($2 ~ /\/0$/) is_default[$4] = 1; else if (!index(new, " " $2 " ")) gateway[NR] = $4 }
        END { for (at = 1; at <= NR; at++) if (!(at in gateway && gateway[at] in is_default)) print line[at] }'
}

# Usage: is_only_respelt FILE <SEED. The first release wrote the same network in another style of YAML.
is_only_respelt() {
    local old
    old=$(grep -azF 'match: {macaddress' | tr -d '\0') && [[ $(without_covered_routes "$1" <<<"$old" | words_of) == "$(words_of <"$1")" ]]
}

# Prints the names of the model's files that a seed does not hold.
outdated_seed_files() {
    local folder name held text ending outdated=
    folder=$(seed_folder "$1")
    rm -f "$scratch/held"
    virsh vol-download --pool "$pool" "$1" "$scratch/held"
    # An ISO holds each file as it is, with zeros up to the end of its last sector.
    held=$(tr -s '\0' <"$scratch/held" | tr '\0' '\1')
    for name in user-data meta-data network-config; do
        [[ -r $folder/$name ]] || continue
        text=$(tr -d '\0' <"$folder/$name" && say .) ending=$'\1'
        # This script adds to the meta-data.
        [[ $name != meta-data ]] && (($(wc -c <"$folder/$name") % 2048)) || ending=
        [[ $held != *"${text%.}$ending"* ]] || continue
        [[ $name != network-config ]] || ! is_only_respelt "$folder/$name" <"$scratch/held" || continue
        outdated+="${outdated:+, }$name"
    done
    say "$outdated"
}


# ---- Guests

# Where a domain keeps the facts that it was defined from.
readonly facts_uri=urn:rackc:facts

# Prints the path of the folder that holds a volume.
folder_of() { dirname "$(virsh vol-path --pool "$pool" "$1")"; }

pool_holds_files() { [[ $(ask pool-dumpxml "$pool" '/pool[@type="dir" or @type="fs" or @type="netfs"]/name') ]]; }

# Defines the guest, or its next start if it is running. Its volumes must exist.
define_guest() {
    local domain=${guest_domain[$1]} xml folder disk_type=volume
    xml=$(<"$(lab_file domains "$domain.xml.in")")
    # AppArmor, as Debian and Ubuntu set it up, denies QEMU a disk that is named by its volume.
    if [[ ${guest_volumes[$1]} ]] && pool_holds_files; then
        disk_type=file folder=$(xml_escape "$(folder_of "${guest_volumes[$1]%% *}")")
    fi
    xml=${xml//@DISK_TYPE@/$disk_type}
    say "${xml//@POOL_FOLDER@/"${folder-}"}" >"$scratch/domain.xml"
    virsh define "$scratch/domain.xml"
    virsh metadata "$domain" "$facts_uri" --config --key rackc \
        --set "<facts>defined $(unique_word)"$'\n'"$(xml_escape "$(<"$(lab_file domains "$domain.facts")")")</facts>" >/dev/null
}

# Usage: recorded_facts DOMAIN [--inactive]
recorded_facts() { ask dumpxml "$1" "/domain/metadata/*[namespace-uri()='$facts_uri']/text()" "${@:2}"; }

# A running guest keeps the facts that it was started with.
needs_restart() { is_running "$1" && [[ $(recorded_facts "$1") != "$(recorded_facts "$1" --inactive)" ]]; }

# Usage: disks_of DOMAIN [--inactive]. Prints the media, target and volume of each drive that is not empty.
disks_of() {
    local listed media target source
    listed=$(virsh domblklist "$@" --details)
    while read -r _ media target source; do
        [[ ! $source || $source == - ]] || say "$media $target ${source##*/}"
    done <<<"$listed"
}

# Usage: ports_of DOMAIN [--inactive]. Prints the MAC, network and model of each port on a libvirt network.
ports_of() { virsh domiflist "$@" | awk '$2 == "network" { print $5, $3, $4 }'; }

create_guest() {
    local node=$1 domain=${guest_domain[$1]} name
    for name in ${guest_filters[$node]-}; do define_filter "$name"; done
    for name in ${guest_volumes[$node]}; do create_volume "$name"; done
    define_guest "$node"
    if ! virsh start "$domain"; then
        # The next run then defines it afresh, from a model that may have been mended.
        virsh undefine "$domain" --nvram
        die "$node did not start"
    fi
    owner[$uri domain $domain]=ours
    say "$node: created and started"
}

guest_state() {
    if is_running "$1"; then
        virsh domstate "$1"
    elif is_ours domain "$1"; then
        say "shut off"
    elif exists domain "$1"; then
        say foreign
    else
        say absent
    fi
}

is_running() { is_ours domain "$1" && is_active domain "$1"; }

start_guest() {
    case $(guest_state "${guest_domain[$1]}") in
    running) ;;
    paused) resume_guest "$1" ;;
    *)
        virsh start "${guest_domain[$1]}"
        say "$1: started"
        ;;
    esac
}

suspend_guest() {
    [[ $(guest_state "${guest_domain[$1]}") == running ]] || return 0
    virsh suspend "${guest_domain[$1]}"
    say "$1: suspended"
}

resume_guest() {
    [[ $(guest_state "${guest_domain[$1]}") == paused ]] || return 0
    virsh resume "${guest_domain[$1]}"
    behind_the_time[$1]=yes
    say "$1: resumed"
}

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
            case $(virsh domstate "$domain") in
            'shut off') say "$node: stopped" && continue ;;
            paused) virsh resume "$domain" ;;
            esac
            # A guest that is still booting misses the button, so it is pressed each time.
            virsh shutdown "$domain" 2>/dev/null || true
            still+=("$node")
        done
        left=("${still[@]}")
        [[ ${left[*]} ]] || break
        ((SECONDS < deadline)) || die "still running: ${left[*]}; destroy powers a guest off"
        sleep 2
    done
}

# Marks the disks that a guest has, before a definition that may lack some. Erasing it then finds them.
remember_disks() {
    local name disks
    disks=$(disks_of "${guest_domain[$1]}" --inactive)
    while read -r _ _ name; do
        if is_ours "volume:$pool" "$name"; then add_mark "$(snapshot_prefix "$1" +had)$name" </dev/null; fi
    done <<<"$disks"
}

erase_guest() {
    local node=$1 domain=${guest_domain[$1]} name mac disks='' ports=''
    if is_ours domain "$domain"; then
        disks=$(disks_of "$domain" --inactive) ports=$(ports_of "$domain" --inactive)
        if is_active domain "$domain"; then virsh destroy "$domain"; fi
        erase_virtual_bmc "$node"
        virsh undefine "$domain" --nvram --managed-save --snapshots-metadata
        owner[$uri domain $domain]=
        say "$node: erased"
    fi
    for name in ${guest_volumes[$node]-}; do erase_volume "$name"; done
    for name in ${guest_filters[$node]-}; do erase_filter "$name"; done
    # The guest may come from a model that gave it other disks and ports.
    while read -r name; do
        [[ $name != "$domain"_* || ${volume_format[$name]-} ]] || erase_volume "$name" </dev/null
    done < <(cut -d ' ' -f 3- <<<"$disks" && volumes_from "$(snapshot_prefix "$node" +had)" | cut -d @ -f 3)
    delete_volumes_from "$(snapshot_prefix "$node")"
    while read -r mac name _; do erase_filter "${name//+/_}_${mac//:/}" </dev/null; done <<<"$ports"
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

# ---- Logging in

# Usage: run_in NODE COMMAND, which never asks for anything.
run_in() { ssh -F "$here/ssh_config" -n -o BatchMode=yes -o ConnectTimeout=10 "${node_alias[$1]}" "$2" 9<&-; }

# Where no key is known to open an account, any answer from the server will do.
answers_ssh() {
    # cloud-init restarts the SSH server, so a login counts only once it has finished.
    local answer probe='test ! -e /run/cloud-init/status.json || test -e /run/cloud-init/result.json || ! echo cloud-init is still running'
    answer=$(run_in "$1" "$probe" 2>&1) && return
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

# The guests that have been paused or saved, and so are behind the time.
declare -A behind_the_time=()

# Few cloud images have QEMU's guest agent, so a login is the usual way.
set_clock() {
    local command
    virsh domtime "${guest_domain[$1]}" --now 2>/dev/null && return
    command="date -u -s @$(date +%s)"
    [[ ${node_opens[$1]-} ]] && run_in "$1" "$command || sudo -n $command" >/dev/null 2>&1 && return
    warn "the clock of $1 is behind; setting it takes a guest agent, or a login with sudo"
}

set_clocks() {
    local node
    for node in "${!behind_the_time[@]}"; do
        [[ ${behind_the_time[$node]} ]] || continue
        use_host "${guest_host[$node]}"
        set_clock "$node" &
    done
    wait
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

# Each protocol has the functions PROTOCOL_check, _state, _boot_once and _power.
protocol_of() { if [[ ${bmc_url[$1]-} ]]; then say redfish; else say ipmi; fi; }

check_hardware() {
    local node
    for node in "$@"; do
        if [[ ${bmc_address[$node]-} ]]; then
            "$(protocol_of "$node")_check" "$node"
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

ipmi_check() { need ipmitool "to reach hardware"; }

ipmi_state() {
    local answer
    answer=$(ipmi "$1" chassis power status) && say "${answer##* }"
}

# Usage: ipmi_boot_once NODE pxe|disk
ipmi_boot_once() { ipmi "$1" chassis bootdev "$2" ${node_uefi[$1]:+options=efiboot}; }

# Usage: ipmi_power NODE on|soft|off
ipmi_power() { ipmi "$1" chassis power "$2"; }

# Prints `on` or `off`.
power_state() { "$(protocol_of "$1")_state" "$1"; }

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
    local node protocol state device
    local -A failed=()
    for node in "${@:2}"; do
        protocol=$(protocol_of "$node")
        if [[ ${node_install[$node]-} ]]; then device=pxe; else device=disk; fi
        if ! state=$(power_state "$node"); then
            failed[$protocol]+=" $node"
        elif [[ $state == "${1/soft/off}" ]]; then
            say "$node: already $state"
        elif { [[ $1 != on ]] || "${protocol}_boot_once" "$node" "$device"; } >/dev/null && "${protocol}_power" "$node" "$1" >/dev/null; then
            say "$node: told to $(describe_power "$1" "$node")"
        else
            failed[$protocol]+=" $node"
        fi
    done
    [[ ! ${failed[ipmi]-} ]] || warn "ipmitool failed for${failed[ipmi]}"
    [[ ! ${failed[redfish]-} ]] || warn "Redfish failed for${failed[redfish]}"
    [[ ! ${failed[*]} ]] || exit 1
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

# ---- Redfish

redfish_check() {
    need curl "to reach hardware"
    need jq "to read Redfish"
    [[ ${bmc_user[$1]-} ]] || problem "Redfish needs an account; give the BMC of $1 a user in the model"
}

# Usage: redfish NODE PATH [CURL-OPTION...]. No redirection is followed, so the password goes nowhere else.
redfish() {
    local node=$1 path=$2 login status=0
    [[ $path == /* ]] || ! warn "the BMC of $node gives no path to go to" || return 1
    login=${bmc_user[$node]}:$(bmc_password "$node")
    login=${login//\\/\\\\} login=${login//\"/\\\"} login=${login//$'\n'/\\n}
    # --disable keeps a ~/.curlrc from turning verification off.
    printf 'user = "%s"\n' "$login" | curl --disable --config - --silent --show-error --fail --globoff --max-time 120 \
        ${bmc_insecure[$node]:+--insecure} --header 'Accept: application/json' "${@:3}" --url "${bmc_url[$node]}$path" || status=$?
    ((status != 60)) ||
        warn "the certificate of ${bmc_url[$node]} is not trusted; name its authority's file in CURL_CA_BUNDLE, or give the BMC \`verify: false\` in the model"
    return $status
}

# Usage: redfish_send NODE METHOD PATH JSON [CURL-OPTION...]
redfish_send() { redfish "$1" "$3" --request "$2" --header 'Content-Type: application/json' --data "$4" "${@:5}"; }

# Prints the path of the node's system. Among several it never guesses.
redfish_system() {
    local paths
    [[ ! ${bmc_system[$1]-} ]] || { say "/redfish/v1/Systems/${bmc_system[$1]}" && return; }
    paths=$(redfish "$1" /redfish/v1/Systems | jq -er '.Members[]."@odata.id"') || return
    [[ $paths != *$'\n'* ]] || ! warn "the BMC of $1 has several systems; name one of these under bmc.system: $(xargs -n 1 basename <<<"$paths" | xargs)" || return 1
    say "$paths"
}

redfish_state() {
    local system
    system=$(redfish_system "$1") || return
    redfish "$1" "$system" | jq -er '.PowerState | strings | ascii_downcase | if . == "poweringon" then "on" else . end'
}

redfish_boot_once() {
    local system current change tag target=Hdd
    [[ $2 == disk ]] || target=Pxe
    system=$(redfish_system "$1") && current=$(redfish "$1" "$system" --dump-header "$scratch/headers") || return
    # Some BMCs refuse to be told a mode, so it is named only if it has to change.
    change=$(jq -c --arg target "$target" --arg uefi "${node_uefi[$1]-}" '{Boot: (
        {BootSourceOverrideEnabled: "Once", BootSourceOverrideTarget: $target} +
        if $uefi != "" and .Boot.BootSourceOverrideMode == "Legacy" then {BootSourceOverrideMode: "UEFI"} else {} end)}' <<<"$current") || return
    # Others refuse a change that does not name the version that it is made to.
    tag=$(tr -d '\r' <"$scratch/headers" | awk 'tolower($1) == "etag:" { print $2 }')
    redfish_send "$1" PATCH "$system" "$change" --header "If-Match:${tag:+ $tag}"
}

redfish_power() {
    local system action
    local -A reset_type=([on]=On [soft]=GracefulShutdown [off]=ForceOff)
    system=$(redfish_system "$1") && action=$(redfish "$1" "$system" | jq -r '.Actions."#ComputerSystem.Reset".target') || return
    redfish_send "$1" POST "$action" "{\"ResetType\": \"${reset_type[$2]}\"}"
}


# ---- Verbs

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
    if ! is_ours domain "${guest_domain[$1]}"; then
        create_guest "$1"
    elif [[ $verb == create ]]; then
        [[ ! ${changed_guests[$1]-}${stuck_guests[$1]-} ]] || warn "$1 differs from the model and is left as it is; lab.sh apply --dry-run shows how"
        start_guest "$1"
    elif [[ ${changed_guests[$1]-} ]]; then
        change_guest "$1"
    fi
    start_virtual_bmc "$1"
}

# An image that no disk here is layered on may be meant for other labs.
each_image() {
    local name
    [[ ${named[*]} ]] || for name in "${images[@]}"; do use_host "${image_host[$name]}" && "$1" "$name"; done
}

check_lab() {
    local name
    if [[ $uses_libvirt ]]; then check_networks; fi
    each_guest check_guest
    each_guest compare_guest
    each_image check_volume
    if [[ $uses_libvirt ]]; then each_machine compare_forwards; fi
    [[ ${named[*]}${guests[*]}${networks[*]} ]] || warn "the site has no guests, so there is nothing to build; name hardware to power it on"
    for name in "${blank_guests[@]}"; do
        warn "$name has a blank disk and nothing to boot; give it an image, such as rocky9, or mark it for installation"
    done
}

build_lab() {
    local name
    begin on
    if [[ $uses_libvirt ]]; then create_networks; fi
    each_image create_volume
    each_guest bring_up_guest
    if [[ $uses_libvirt ]]; then
        each_machine forward_ports
        each_machine note_stray_networks
    fi
    for name in "${strays[@]}"; do warn "$name has left the model but is kept; erase $name removes it, and its disks are lost"; done
}

verb_create() {
    check_lab
    build_lab
    set_power on "${chosen_hardware[@]}"
}

verb_apply() {
    local node waiting=()
    check_lab
    for node in "${strays[@]}"; do plan+=("! node $node has left the model, and is kept"); done
    print_plan
    [[ ! $dry_run ]] || { stop_at_problems && return; }
    build_lab
    for node in "${chosen_guests[@]}"; do
        use_host "${guest_host[$node]}"
        if [[ ${on_outdated_network[${guest_domain[$node]}]-} ]] || needs_restart "${guest_domain[$node]}"; then waiting+=("$node"); fi
    done
    [[ ${waiting[*]} ]] || return 0
    if [[ $restarts ]]; then
        chosen_guests=("${waiting[@]}")
        restart_guests
    else
        say "These need a restart to take their changes: $shown_folder/lab.sh restart ${waiting[*]}"
    fi
}

check_created() { is_ours domain "${guest_domain[$1]}" || problem "$1 has not been created; run lab.sh create"; }

# A guest that is named has to exist. Of the others, those that do not are passed over.
keep_created_guests() {
    local node created=()
    for node in "${chosen_guests[@]}"; do
        use_host "${guest_host[$node]}"
        [[ ! ${named[*]} ]] || check_created "$node"
        if is_ours domain "${guest_domain[$node]}"; then created+=("$node"); fi
    done
    [[ ${named[*]}${created[*]} ]] || problem "the lab has no guests; run lab.sh create"
    chosen_guests=("${created[@]}")
}

verb_start() {
    each_guest check_created
    each_guest check_not_half_reverted
    each_guest check_virtual_bmc
    if [[ $uses_libvirt ]]; then
        check_startable_networks
        each_machine compare_forwards
    fi
    begin on
    if [[ $uses_libvirt ]]; then start_networks; fi
    each_guest start_guest
    each_guest start_virtual_bmc
    if [[ $uses_libvirt ]]; then each_machine forward_ports; fi
    set_power on "${chosen_hardware[@]}"
}

# A reboot from inside keeps QEMU running, and with it the old definition.
restart_guests() {
    local node
    stop_guests "${chosen_guests[@]}"
    start_networks
    each_guest start_guest
    for node in "${chosen_guests[@]}"; do behind_the_time[$node]=; done
}

verb_restart() {
    keep_created_guests
    each_guest check_not_half_reverted
    check_startable_networks
    begin on
    restart_guests
}

verb_suspend() {
    keep_created_guests
    begin off
    each_guest suspend_guest
}

verb_resume() {
    keep_created_guests
    begin on
    each_guest resume_guest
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
    if [[ $uses_libvirt ]]; then each_machine forward_ports; fi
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
        [[ $(guest_state "${guest_domain[$node]}") != paused ]] || problem "$node is suspended; run lab.sh resume"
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
            if needs_restart "${guest_domain[$name]}"; then state+=", needs a restart"; fi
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
            if [[ $state == active ]] && is_outdated "$name"; then state+=", needs its guests restarted"; fi
            rows+=("$name"$'\t'"$state")
        done
    fi
    printf '%s\n' "${rows[@]}" | print_table
}

verb_ssh() {
    [[ ${node_alias[${named[0]}]-} ]] || die "${named[0]} has no address"
    ssh -F "$here/ssh_config" -- "${node_alias[${named[0]}]}" "${remote_command[@]}"
}

verb_console() {
    local node=${named[0]}
    use_host "${guest_host[$node]}"
    is_running "${guest_domain[$node]}" || die "$node is not running"
    say "This is the serial console of $node. Ctrl-] leaves it."
    virsh console "${guest_domain[$node]}"
}

# ---- Changing guests in place
#
# The compiler writes each guest's facts, a path of `model.json` and its value on each line. They are
# compared with what libvirt says of the guest, so it does not matter who made it or changed it.

# The guests that apply changes, and those that only erasing could bring in line.
declare -A changed_guests=() stuck_guests=()
# The volumes that it changes.
declare -A grown_volumes=() stale_seeds=()

# Usage: differs PATH OLD NEW, where an empty value stands for none.
differs() {
    [[ $2 != "$3" ]] || return 0
    changed_guests[$node]=yes
    case ${2:+old}${3:+new} in
    new) detail "+ $1: $3  [needs a reboot]" ;;
    old) detail "- $1: $2  [needs a reboot]" ;;
    *) detail "~ $1: $2 -> $3  [needs a reboot]" ;;
    esac
}

# Usage: must_stay PATH OLD NEW, for what the guest's disks would not survive.
must_stay() {
    [[ $2 != "$3" ]] || return 0
    stuck_guests[$node]=yes
    detail "! $1: $2 -> $3  [would destroy data]"
}

# Usage: stays PATH OLD NEW, for what can be left as it is while the rest changes.
stays() { detail "! $1: $2 -> $3  [would destroy data, so it stays; erase $node rebuilds the guest, and its disks are lost]"; }

shown_size() { if (($1 % (1 << 30))); then say "$((($1 + (1 << 20) - 1) >> 20))MiB"; else say "$(($1 >> 30))GiB"; fi; }

defined() { ask dumpxml "$domain" "/domain/$1" --inactive; }

compare_machine() {
    local firmware=bios architecture
    [[ ! $(defined os/@firmware) ]] || firmware=uefi
    architecture=$(defined os/type/@arch | cut -d '"' -f 2)
    must_stay machine.architecture "$architecture" "${wanted[machine.architecture]}"
    must_stay machine.firmware "$firmware" "${wanted[machine.firmware]}"
    differs machine.cpus "$(defined 'vcpu/text()')" "${wanted[machine.cpus]}"
    differs machine.memory "$(shown_size $(($(defined 'memory/text()') * 1024)))" "$(shown_size "${wanted[machine.memory]}")"
}

# Usage: compare_volume PATH VOLUME, for one that is there.
compare_volume() {
    local path=$1 name=$2 size=${volume_size[$2]} backing capacity least=0
    if [[ ${volume_seed[$name]-} ]]; then
        compare_seed "$path" "$name"
        return
    fi
    [[ ${volume_source[$name]-} && ${volume_format[$name]} == raw && $(format_of "$name") == iso ]] ||
        must_stay "$path.volume.format" "$(format_of "$name")" "${volume_format[$name]}"
    backing=$(backing_of "$name") capacity=$(capacity_of "$name")
    [[ $backing == "${volume_backing[$name]-}" ]] || stays "$path.backing" "${backing:-none}" "${volume_backing[$name]:-none}"
    [[ ! $backing ]] || ! is_present "$backing" || least=$(capacity_of "$backing")
    if ((size > capacity)); then
        grown_volumes[$name]=yes
        differs "$path.volume.size" "$(shown_size "$capacity")" "$(shown_size "$size")"
        changed_guests[$node]=yes
    elif ((size > 0 && capacity - size >= 1 << 20 && capacity > least)); then
        stays "$path.volume.size" "$(shown_size "$capacity")" "$(shown_size "$size")"
    fi
}

compare_seed() {
    local files
    files=$(outdated_seed_files "$2")
    [[ $files ]] || return 0
    stale_seeds[$2]=yes changed_guests[$node]=yes
    check_seed "$2"
    if names_its_instance "$2"; then
        detail "~ $1: new $files  [needs a reboot, at which cloud-init runs again]"
    else
        detail "~ $1: new $files  [cloud-init ignores this until the meta-data has another instance-id]"
    fi
}

compare_disks() {
    local name path attached
    attached=$(disks_of "$domain" --inactive | awk '$1 == "disk" || $1 == "cdrom" { print $3 }')
    for name in ${guest_volumes[$node]}; do
        path=disks.${name#"$domain"_}
        if ! is_present "$name" || is_present "$name.rackc-$lab_id.partial" || ! grep -qxF -- "$name" <<<"$attached"; then
            differs "$path" '' "size $(shown_size "${volume_size[$name]}")"
            check_volume "$name"
            [[ ! ${volume_seed[$name]-} ]] || stale_seeds[$name]=yes
        fi
        if is_present "$name" && ! is_present "$name.rackc-$lab_id.partial"; then compare_volume "$path" "$name"; fi
    done
    name=$(disks_of "$domain" --inactive | awk '$1 == "disk" && !seen++ { print $3 }')
    [[ ! $name || ${volume_seed[$name]-} || ! ${wanted[system_disk]-} ]] || must_stay "the system disk" "$name" "${wanted[system_disk]}"
    # What the model's own XML adds is not among the facts.
    [[ ${wanted[machine.extra_xml]} == none ]] || return 0
    while read -r name; do
        [[ $name && " ${guest_volumes[$node]} " != *" $name "* ]] || continue
        differs "disks.${name#"$domain"_}" "detached, and its volume kept" ''
        [[ $name != "$domain"_disk+([0-9]) ]] || check_renumbering "${name#"$domain"_}"
    done < <(uniq <<<"$attached")
}

# Taking a disk from the middle of the model's list gives its name to the next, so the last seems to go.
check_renumbering() {
    local name
    detail "! a disk without a name is known by its place in the list; to keep $1 and drop another, give it \`name: $1\`"
    for name in ${guest_volumes[$node]}; do
        [[ $name != "$domain"_disk+([0-9]) || ! ${grown_volumes[$name]-} ]] || stuck_guests[$node]=yes
    done
}

compare_ports() {
    local path mac rest listed
    local -A plugged=()
    listed=$(ports_of "$domain" --inactive)
    while read -r mac rest; do [[ ! $mac ]] || plugged[$mac]="mac $mac, network ${rest/ /, model }"; done <<<"$listed"
    for path in "${wanted_ports[@]}"; do
        read -r mac rest <<<"${wanted[$path]}"
        differs "$path" "${plugged[$mac]-}" "mac $mac, network ${rest/ /, model }"
        plugged[$mac]=
    done
    [[ ${wanted[machine.extra_xml]} == none ]] || return 0
    for mac in "${!plugged[@]}"; do differs ports "${plugged[$mac]}" ''; done
}

# The first release recorded only this checksum of a domain's file.
is_as_first_released() {
    local xml
    xml=$(<"$(xml_file domains "$domain")")
    [[ $(virsh metadata "$domain" urn:rackc:lab --config 2>/dev/null) == *"\"$(cksum <<<"${xml/ machine=\"q35\"/}")\""* ]]
}

# libvirt rewrites the rest of a definition in its own way, so that is compared with what was recorded.
compare_record() {
    local path value
    local -A recorded=()
    while read -r path value; do [[ ! $path ]] || recorded[$path]=$value; done < <(recorded_facts "$domain" --inactive)
    for path in machine.boot machine.hypervisor machine.extra_xml; do
        differs "$path" "${recorded[$path]-${wanted[$path]}}" "${wanted[$path]}"
    done
    [[ ! ${changed_guests[$node]-} && ${recorded[definition]-} != "${wanted[definition]}" ]] || return 0
    [[ ${recorded[definition]-} ]] || ! is_as_first_released || return 0
    changed_guests[$node]=yes
    detail "~ machine: other settings of the domain  [needs a reboot]"
}

compare_guest() {
    local node=$1 domain=${guest_domain[$1]} path value wanted_ports=()
    local -A wanted=()
    if ! is_ours domain "$domain"; then
        plan_addition node "$node"
        return
    fi
    [[ ! ${guest_volumes[$node]} ]] || check_pool
    [[ ! ${guest_volumes[$node]} || ${usable_pools[$uri $pool]-} ]] || return 0
    is_readable "$(lab_file domains "$domain.facts")" || return 0
    while read -r path value; do
        wanted[$path]=$value
        [[ $path != ports.* ]] || wanted_ports+=("$path")
    done <"$(lab_file domains "$domain.facts")"
    compare_machine
    compare_disks
    compare_ports
    compare_record
    if [[ ${stuck_guests[$node]-} ]]; then
        changed_guests[$node]=
        detail "! $node is left as it is; erase $node rebuilds it, and its disks are lost"
    fi
    [[ ! ${changed_guests[$node]-} || $verb != apply ]] || check_hypervisor "$node"
    plan_change node "$node"
}

grow_volume() {
    local name=$2 targets='' target
    ! is_running "$1" || targets=$(disks_of "$1" | awk -v name="$name" '$3 == name { print $2 }')
    # Only QEMU may write to a disk that it has open.
    for target in $targets; do virsh blockresize "$1" "$target" "${volume_size[$name]}B"; done >/dev/null
    [[ $targets ]] || virsh vol-resize --pool "$pool" "$name" "${volume_size[$name]}"
}

# The guest is marked for a restart first, so that a run that breaks off cannot hide the need.
change_guest() {
    local node=$1 name
    for name in ${guest_filters[$node]-}; do define_filter "$name"; done
    for name in ${guest_volumes[$node]}; do
        # A seed that is there is replaced below, and only if it is stale.
        if [[ ! ${volume_seed[$name]-} ]] || ! is_present "$name"; then create_volume "$name"; fi
    done
    remember_disks "$node"
    define_guest "$node"
    for name in ${guest_volumes[$node]}; do
        if [[ ${grown_volumes[$name]-} ]]; then grow_volume "${guest_domain[$node]}" "$name"; fi
        if [[ ${stale_seeds[$name]-} ]]; then create_volume "$name"; fi
    done
    say "$node: changed"
}

# ---- Snapshots
#
# libvirt's own cannot hold a running guest that has UEFI or a raw disk, such as a seed. So a snapshot
# is a set of volumes beside the guest's disks, each named DOMAIN.rackc-ID@SNAPSHOT@PART:
#
#   definition    the domain's XML
#   gateways      the host's addresses on its networks
#   memory        its memory and devices, unless it was shut off
#   disk@VOLUME   a copy of each disk, layered on the same image
#   taken@TIME    an empty mark, which is made last
#
# Two more marks have a name that no snapshot can have: +reverting@SNAPSHOT and +had@VOLUME.

# Usage: snapshot_prefix NODE [SNAPSHOT]
snapshot_prefix() { say "${guest_domain[$1]}.rackc-$lab_id@${2:+$2@}"; }

has_snapshot() { [[ $(volumes_from "$(snapshot_prefix "$1" "$snapshot")taken@") ]]; }

# Prints the snapshot that a guest's disks are being replaced with, if a revert has broken off.
unfinished_revert() { volumes_from "$(snapshot_prefix "$1" +reverting)" | cut -d @ -f 3; }

check_not_half_reverted() {
    local unfinished
    unfinished=$(unfinished_revert "$1")
    [[ ! $unfinished || $verb,$snapshot == "revert,$unfinished" ]] ||
        problem "$1 was left halfway through a revert; finish it with: lab.sh revert $unfinished $1"
}

# It may hold the only whole copy of a disk.
check_deletable() { [[ $(unfinished_revert "$1") != "$snapshot" ]] || check_not_half_reverted "$1"; }

# Prints each address that the host has on a guest's networks.
gateways_of() {
    local network
    for network in $(ports_of "${guest_domain[$1]}" --inactive | cut -d ' ' -f 2 | sort -u); do gateways_on "$network"; done
}

# Usage: gateways_on NETWORK [--inactive]
gateways_on() { ask net-dumpxml "$1" /network/ip/@address "${@:2}" | cut -d '"' -f 2 | label "$1"; }

# A snapshot does not hold the networks, so its guests would come back on a subnet that has gone.
check_gateways() {
    local network address
    [[ ! $confirmed ]] || return 0
    rm -f "$scratch/gateways"
    virsh vol-download --pool "$pool" "$(snapshot_prefix "$1" "$snapshot")gateways" "$scratch/gateways"
    while read -r network address; do
        [[ ! $network || $(gateways_on "$network" --inactive </dev/null)$'\n' == *"$network $address"$'\n'* ]] ||
            problem "$network had the address $address at the snapshot $snapshot, so its guests would be cut off; give it that subnet again and run apply, or add --yes"
    done <"$scratch/gateways"
}

# Usage: store VOLUME TEXT
store() {
    say "$2" >"$scratch/stored"
    virsh vol-create-as "$pool" "$1" "$(disk_size "$scratch/stored")" --format raw
    virsh vol-upload --pool "$pool" "$1" "$scratch/stored"
}

# The file that holds each guest's memory while QEMU is not running.
declare -A saved_memory=()
# The guests that this run has paused.
declare -a paused_guests=()

pause_guest() {
    [[ $(guest_state "${guest_domain[$1]}") == running ]] || return 0
    paused_guests+=("$1")
    virsh suspend "${guest_domain[$1]}"
}

restore_memory() {
    local file=${saved_memory[$1]}
    saved_memory[$1]=
    virsh restore "$file" --paused
}

# Lets the paused guests go on together. This also runs after a failure.
wake_guests() {
    local node waking=("${paused_guests[@]}") status=0
    paused_guests=()
    for node in "${!saved_memory[@]}"; do
        use_host "${guest_host[$node]}"
        [[ ! ${saved_memory[$node]} ]] || restore_memory "$node" || status=1
    done
    for node in "${waking[@]}"; do
        use_host "${guest_host[$node]}"
        if virsh resume "${guest_domain[$node]}"; then behind_the_time[$node]=yes; else status=1; fi
    done
    return $status
}

# Prints the volumes that a guest can write to, now or after its next start, and its seed.
changing_volumes() {
    local media name
    { disks_of "${guest_domain[$1]}" && disks_of "${guest_domain[$1]}" --inactive; } | while read -r media _ name; do
        [[ $media == cdrom && ! ${volume_seed[$name]-} ]] || say "$name"
    done | sort -u
}

check_snapshot() {
    local name volumes memory
    check_pool
    check_not_half_reverted "$1"
    [[ ${usable_pools[$uri $pool]-} ]] || return 0
    pool_holds_files || problem "snapshots need a storage pool that is a folder, which $pool of $uri is not"
    ! has_snapshot "$1" || problem "$1 already has a snapshot $snapshot; choose another name, or run lab.sh delete-snapshot $snapshot"
    ! virsh list --all --with-managed-save --name | grep -xF "${guest_domain[$1]}" >/dev/null ||
        problem "the host has saved the memory of $1, which a snapshot would lack; start it first"
    memory=$(snapshot_prefix "$1" "$snapshot")memory
    if is_present "$memory" && ! has_snapshot "$1" && ! is_running "${guest_domain[$1]}"; then
        problem "a snapshot that broke off has the memory of $1; unless it has run since, bring it back with: virsh -c $uri restore $(folder_of "$memory")/$memory; otherwise run lab.sh delete-snapshot $snapshot"
    fi
    volumes=$(changing_volumes "$1")
    while read -r name; do
        [[ ! $name ]] || is_ours "volume:$pool" "$name" || problem "$1 has a disk $name that is not this lab's, which a snapshot cannot hold"
    done <<<"$volumes"
}

copy_guest() {
    local node=$1 domain=${guest_domain[$1]} prefix name volumes definition memory
    prefix=$(snapshot_prefix "$node" "$snapshot")
    volumes=$(changing_volumes "$node")
    # An earlier attempt may have broken off.
    delete_volumes_from "$prefix"
    definition=$(virsh dumpxml "$domain" --inactive --security-info)
    store "${prefix}definition" "$definition"
    store "${prefix}gateways" "$(gateways_of "$node")"
    if is_running "$domain"; then
        # This ends QEMU, which lets go of the disks.
        memory=$(folder_of "${prefix}definition")/${prefix}memory
        virsh save "$domain" "$memory" >/dev/null
        saved_memory[$node]=$memory
    fi
    for name in $volumes; do copy_volume "$name" "${prefix}disk@$name"; done
    [[ ! ${saved_memory[$node]-} ]] || restore_memory "$node"
}

mark_snapshot() {
    add_mark "$(snapshot_prefix "$1" "$snapshot")taken@$taken_at"
    say "$1: snapshot $snapshot taken"
}

# The guest is left paused, if it was running.
revert_guest() {
    local node=$1 domain=${guest_domain[$1]} prefix copy name
    prefix=$(snapshot_prefix "$node" "$snapshot")
    add_mark "$(snapshot_prefix "$node" +reverting)$snapshot"
    rm -f "$scratch/definition"
    virsh vol-download --pool "$pool" "${prefix}definition" "$scratch/definition"
    if is_ours domain "$domain"; then remember_disks "$node"; fi
    virsh define "$scratch/definition"
    owner[$uri domain $domain]=ours
    # Memory that the host saved when it shut down does not fit the earlier disks.
    virsh managedsave-remove "$domain" >/dev/null
    for copy in $(volumes_from "${prefix}disk@"); do
        name=${copy#"${prefix}disk@"}
        delete_volume "$name"
        copy_volume "$copy" "$name"
    done
    delete_volume "$(snapshot_prefix "$node" +reverting)$snapshot"
    if is_present "${prefix}memory"; then
        virsh restore "$(folder_of "${prefix}memory")/${prefix}memory" --paused
        paused_guests+=("$node")
    fi
    say "$node: reverted to $snapshot"
}

delete_snapshot() {
    local prefix
    prefix=$(snapshot_prefix "$1" "$snapshot")
    [[ $(volumes_from "$prefix") ]] || return 0
    # Without its mark, what is left is never taken for a snapshot.
    delete_volumes_from "${prefix}taken@"
    delete_volumes_from "$prefix"
    say "$1: snapshot $snapshot deleted"
}

# Prints the time, name and node of each snapshot of a guest.
list_snapshots() {
    local prefix mark
    prefix=$(snapshot_prefix "$1")
    for mark in $(volumes_from "$prefix"); do
        [[ ! ${mark#"$prefix"} =~ ^([^@]+)@taken@(.+)$ ]] || say "${BASH_REMATCH[2]} ${BASH_REMATCH[1]} $1"
    done
}

verb_snapshot() {
    local taken_at
    keep_created_guests
    each_guest check_snapshot
    begin off
    taken_at=$(date -u +%FT%H%M%SZ)
    each_guest pause_guest
    each_guest copy_guest
    each_guest mark_snapshot
    wake_guests
}

verb_revert() {
    local node having=() lacking=()
    each_guest check_pool
    for node in "${chosen_guests[@]}"; do
        use_host "${guest_host[$node]}"
        if has_snapshot "$node"; then having+=("$node"); else lacking+=("$node"); fi
    done
    [[ ${having[*]} ]] || problem "there is no snapshot $snapshot; lab.sh snapshots lists them"
    [[ ! ${having[*]} || ! ${named[*]} || ! ${lacking[*]} ]] || problem "the snapshot $snapshot does not hold ${lacking[*]}"
    chosen_guests=("${having[@]}")
    each_guest check_not_foreign
    each_guest check_not_half_reverted
    each_guest check_gateways
    check_startable_networks
    begin off
    [[ ! ${lacking[*]} ]] || warn "not in the snapshot, and left alone: ${lacking[*]}"
    each_guest destroy_guest >/dev/null
    start_networks
    each_guest revert_guest
    wake_guests
    each_machine forward_ports
}

verb_delete-snapshot() {
    local deleted
    each_guest check_pool
    each_guest check_deletable
    begin off
    deleted=$(each_guest delete_snapshot)
    if [[ $deleted ]]; then say "$deleted"; else warn "there is no snapshot $snapshot"; fi
}

verb_snapshots() {
    each_guest check_pool
    stop_at_problems
    each_guest list_snapshots | sort | awk '
        BEGIN { print "SNAPSHOT\tTAKEN (UTC)\tNODES" }
        $1 $2 != last { printf "%s%s\t%s %s:%s:%s\t%s", last ? "\n" : "", $2, substr($1, 1, 10), substr($1, 12, 2), substr($1, 14, 2), substr($1, 16, 2), $3; last = $1 $2; next }
        { printf " %s", $3 }' | print_table
}

# ---- The command line

usage() {
    cat <<USAGE
Usage: lab.sh VERB [NODE...] [OPTION...]

  create                make the networks, disks and guests that are missing, and start the guests
  apply                 print how the lab differs from the model, and change it, keeping all data
  start                 start the networks and guests
  wait                  wait until the guests can be logged in to over SSH
  stop                  shut the guests down, and wait for them
  restart               shut the guests down and start them, with what apply has changed
  suspend, resume       pause the guests in memory, and let them go on
  destroy               power the guests off at once, keeping their disks
  erase                 remove the guests with their disks and snapshots, and with no NODE the whole lab
  status                show the state of each node and network
  snapshot NAME         save the guests' disks and memory, all at the same moment
  revert NAME           go back to a snapshot; whatever was written since is lost
  snapshots             list the snapshots
  delete-snapshot NAME  delete one
  ssh NODE [COMMAND]    log in to a node
  console NODE          open a guest's serial console

With no NODE, a verb acts on every guest. Hardware is acted on only when it is named.

  --dry-run          have apply stop after printing
  --restart          have apply restart the guests that need it
  --yes              confirm an action on hardware, or a revert across a change of subnet
  --ignore-routes    start a network although the host has a route to its subnet
  --timeout SECONDS  how long wait (600), and stop and restart (120), keep trying
  RACKC_IMAGE_DIR    a folder in which to look for images first
  IPMI_PASSWORD      the password of each BMC, IPMI or Redfish, that has no variable of its own
USAGE
}

wrong_usage() {
    warn "$1; see lab.sh --help"
    exit 2
}

read_arguments() {
    local word words=()
    while (($#)); do
        # What follows the node is for the far side, options too.
        [[ ${words[0]-} != ssh || ! ${words[1]-} ]] || { remote_command=("$@") && break; }
        case $1 in
        -h | --help) usage && exit ;;
        --yes) confirmed=yes ;;
        --dry-run) dry_run=yes ;;
        --restart) restarts=yes ;;
        --ignore-routes) ignores_routes=yes ;;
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
    [[ ${remote_command[0]-} != -- ]] || remote_command=("${remote_command[@]:1}")
    [[ ${words[*]} ]] || wrong_usage "a verb is needed"
    # An empty name must not turn `erase "$node"` into erasing everything.
    ! is_among '' "${words[@]}" || wrong_usage "an argument is empty"
    verb=${words[0]}
    declare -F "verb_$verb" >/dev/null || wrong_usage "there is no verb $verb"
    [[ $verb == apply || ! $dry_run$restarts ]] || wrong_usage "only apply takes --dry-run and --restart"
    if is_among "$verb" snapshot revert delete-snapshot; then
        snapshot=${words[1]-} words=("${words[@]:1}")
        [[ $snapshot =~ ^[A-Za-z0-9][A-Za-z0-9._-]{0,39}$ ]] ||
            wrong_usage "$verb takes a snapshot's name first, of up to 40 letters, digits, dots, hyphens and underscores"
    fi
    for word in "${words[@]:1}"; do is_among "$word" "${named[@]}" || named+=("$word"); done
    ! is_among "$verb" ssh console || [[ ${named[*]} && ! ${named[1]-} ]] || wrong_usage "$verb takes one node"
}

choose_nodes() {
    local node
    [[ ${named[*]} ]] || uses_libvirt=yes
    for node in "${named[@]}"; do
        if [[ ${guest_host[$node]-} ]] || ! is_among "$node" "${nodes[@]}"; then
            chosen_guests+=("$node") uses_libvirt=yes
        elif [[ $verb == apply ]]; then
            warn "$node is hardware, which apply leaves alone"
        else
            is_among "$verb" create start wait stop destroy erase status ssh || wrong_usage "$node is hardware, and $verb is for guests"
            chosen_hardware+=("$node")
        fi
    done
    [[ ${named[*]} ]] || chosen_guests=("${guests[@]}")
    [[ $uses_libvirt ]] || return 0
    if [[ $verb != ssh ]]; then
        survey
        each_machine find_strays
    fi
    if is_among "$verb" create apply start restart wait; then
        for node in "${strays[@]}"; do guest_host[$node]=; done
    else
        [[ ${named[*]} ]] || chosen_guests+=("${strays[@]}")
    fi
    for node in "${chosen_guests[@]}"; do
        [[ ${guest_host[$node]-} ]] || ! is_among "$node" "${strays[@]}" || wrong_usage "$node has left the model, so $verb is not for it"
        [[ ${guest_host[$node]-} ]] || wrong_usage "the lab $lab has no node $node"
    done
}

finish() {
    local status=$?
    wake_guests || status=1
    set_clocks
    rm -rf "$scratch"
    [[ $status == 0 || ! $has_begun ]] || warn "$verb did not finish; run it again to carry on"
}

main() {
    verb='' snapshot='' named=() remote_command=() chosen_guests=() chosen_hardware=() uses_libvirt='' has_begun=''
    confirmed='' timeout='' dry_run='' restarts='' ignores_routes=''
    read_arguments "$@"
    shown_folder=$(dirname "${BASH_SOURCE[0]}")
    here=$(CDPATH='' cd -- "$shown_folder" && pwd)
    # Images can be too large for a /tmp that is held in memory.
    scratch=$(mktemp -d "${TMPDIR:-/var/tmp}/lab.XXXXXX")
    trap finish EXIT
    if ! is_among "$verb" status wait snapshots ssh console && has flock; then
        exec 9<"$here"
        flock --nonblock 9 || { warn "waiting for another run of lab.sh" && flock 9; }
    fi
    choose_nodes
    "verb_$verb"
}


# ---- The model

lab=orchard
lab_id=57b4217250c0
image_names='alma9, alma10, debian12, debian13, rocky9, rocky10, ubuntu22.04, ubuntu24.04'

add host near uri=qemu:///system pool=default folder=near
add host far uri=qemu+ssh://far.example.net/system pool=fast folder=far ssh=far.example.net
add network orchard_admin host=near bridge=rk88885cbc subnets=10.60.1.0/24
add network orchard_storage host=near bridge=rkcb59a4cd subnets=10.60.2.0/24
add network orchard_edge host=far bridge=rka7ecaa24 subnets=10.60.3.0/24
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
add volume orchard_store_san format=raw size=107374182400

add node proxy address=10.60.3.2 alias=proxy
add guest proxy host=far domain=orchard_proxy hypervisor=kvm volumes='orchard_proxy_system'
add volume orchard_proxy_system format=qcow2 size=10737418240

add node compute address=192.0.2.66 alias=compute
add bmc compute address=198.51.100.21 port=623 user=operator variable=LAB_IPMI_PASSWORD interface=lanplus privilege=OPERATOR

main "$@"
