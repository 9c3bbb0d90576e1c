# shellcheck shell=bash
# shellcheck disable=SC2016 # The dollar signs in single quotes are jq's.
# What the cases share. Each runs in an empty folder inside the sandbox.
set -euo pipefail

live=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
mkdir /run/case
cd /run/case

fail() { echo "FAILED: $*" >&2 && exit 1; }
ok() { echo "ok: $*"; }
model() { jq -r "$@" out/ir/model.json; }

as_member() {
    chown -R member .
    setpriv --reuid member --regid member --init-groups env HOME=/run/member "$@"
}

lab() { ${RACKC_LIVE_MEMBER:+as_member} out/libvirt/lab.sh "$@"; }

compile() {
    "$RACKC" compile -t libvirt,ir,dhcp --set libvirt.hypervisor=qemu 2>compile.log || fail "$(<compile.log)"
}

# Usage: same WHAT EXPECTED ACTUAL
same() {
    [[ $2 == "$3" ]] || fail "$1: $(diff <(echo "$2") <(echo "$3"))"
    ok "$1"
}

# Usage: says TEXT COMMAND...
says() {
    local output
    output=$("${@:2}" 2>&1) || fail "${*:2}: $output"
    [[ $output == *"$1"* ]] || fail "${*:2} did not say '$1': $output"
    ok "${*:2}: $1"
}

# Usage: refuses TEXT COMMAND..., which must fail with that text and leave the host as it was.
refuses() {
    local before output
    before=$(host_state)
    ! output=$("${@:2}" 2>&1) || fail "${*:2} did not fail: $output"
    [[ $output == *"$1"* ]] || fail "${*:2} did not say '$1': $output"
    same "${*:2} refuses: $1" "$before" "$(host_state)"
}

# Usage: eventually SECONDS COMMAND...
eventually() {
    local deadline=$((SECONDS + $1))
    until "${@:2}" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || fail "after $1 s: ${*:2}"
        sleep 1
    done
    ok "${*:2}"
}

# Everything that lab.sh could leave behind. libvirt keeps its own empty chains.
host_state() {
    virsh -q 'list --all; net-list --all; nwfilter-list'
    ls /var/lib/libvirt/images /var/lib/libvirt/qemu/nvram
    ip -brief link | cut -d' ' -f1
    pgrep -a socat || true
    { iptables-save && ip6tables-save && nft --stateless list ruleset; } 2>/dev/null | grep -E 'rackc|rk[0-9a-f]{8}' || true
}

# The node has asked for the address that the plan gives its boot port, and got it.
has_planned_lease() {
    local mac
    mac=$(model --arg node "$1" '.nodes[] | select(.name == $node) | (.ports | map(select(.boot)) + .)[0].mac')
    model --arg node "$1" '.nodes[] | select(.name == $node) | .addresses[].ip' |
        grep -qxFf <(jq -r --arg mac "$mac" '.[] | select(."mac-address" == $mac) | ."ip-address"' /var/lib/libvirt/dnsmasq/*.status)
}

# The whole life of a lab. `grow` edits the model so that it gains the node named first.
lives_and_dies() {
    local added=$1 node empty running
    empty=$(host_state)
    compile
    lab create
    same "a second create changes nothing" "" "$(lab create 2>&1)"
    for node in $(model '.nodes[].name'); do eventually 180 has_planned_lease "$node"; done

    # A guest that was restarted would have another id.
    running=$(virsh list --id)
    grow
    compile
    lab apply
    eventually 180 has_planned_lease "$added"
    same "the others kept running" "$running" "$(virsh list --id | grep -xFf <(echo "$running"))"
    lab status

    lab erase
    same "erase leaves nothing" "$empty" "$(host_state)"
    same "a second erase does nothing" "" "$(lab erase 2>&1)"
}

# Prints commands that stand a network namespace in for a node, with the bonds, VLANs, addresses and
# routes of the plan. Each port is plugged into the bridge that the node's domain would use.
impersonation() {
    local node=$1 port mac network bridge
    echo ip netns add "$node"
    while read -r port mac; do
        network=$(grep -hA1 "\"$mac\"" out/libvirt/domains/*.xml | sed -n 's/.*network="\(.*\)".*/\1/p')
        bridge=$(sed -n 's/.*<bridge name="\([^"]*\)".*/\1/p' "out/libvirt/networks/$network.xml")
        echo ip link add "$node-$port" master "$bridge" up type veth peer name "$port" address "$mac" netns "$node"
    done < <(model --arg node "$node" '.nodes[] | select(.name == $node) | .ports[] | "\(.name) \(.mac)"')
    model --arg node "$node" '.nodes[] | select(.name == $node) |
        (.bonds[] | "link add \(.name) type bond mode \(.mode) miimon 100", "link set \(.ports[]) master \(.name)"),
        ((.ports + .bonds)[] | "link set \(.name) up"),
        (.links[] | select(.vlan > 0) | "link add link \(.device) name \(.name) up type vlan id \(.vlan)"),
        (.addresses[] | select(.link) | "address add \(.ip)/\(.prefix) dev \(.link)"),
        (.routes[] | "route append \(.to) via \(.via) dev \(.link)")' | sed "s/^/ip -netns $node /"
}

# Usage: reaches NAMESPACE ADDRESS
reaches() { ip netns exec "$1" ping -c 1 -W 2 "$2" >/dev/null; }

use_stand_ins() { PATH=$live/stand-ins:$PATH; }

# Makes a key pair, `key` and `key.pub`, and an agent that holds it.
make_key() {
    ssh-keygen -q -t ed25519 -N '' -f key
    eval "$(ssh-agent -a /run/agent)" >/dev/null
    ssh-add -q key
}

# Starts an Ardana model with small guests. Standard input has its networks and interface models.
ardana_model() {
    cp "$live/ardana.yml" cloud.yml
    { echo 'product: {version: 2}' && cat; } >networks.yml
    cat >rackc.yaml <<'YAML'
model: .
virt:
  sizes: {default: &small {cpus: 1, memory: 128MiB}, cloud-ardana-job-controller: *small}
YAML
}

# The two servers reach each other through the host, and see each other's own addresses.
routes_carry_traffic() {
    ip netns exec worker1 iptables -A INPUT -s 10.78.2.1 -p icmp --icmp-type echo-request -j DROP
    eventually 20 reaches control1 10.78.2.2
    eventually 20 reaches worker1 10.78.1.2
}

# Usage: make_certificate NAME..., which writes server.pem and server.key for those DNS: and IP: names.
make_certificate() {
    local IFS=,
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test \
        -addext "subjectAltName=$*" -out server.pem -keyout server.key 2>/dev/null
}

# Compiles the model as the released rackc does, if that is at hand.
compile_as_released() {
    [[ ${RACKC_RELEASED-} ]] || echo "note: RACKC_RELEASED is not set, so this rackc makes the lab"
    RACKC=${RACKC_RELEASED:-$RACKC} compile
}
