#!/usr/bin/env bash
# Tests whether provisioned hosts of the class web may be allocated. Written by rackc.
#
# Usage: checks/web.sh [ASSET...]
# Prints the assets that pass every test, one a line, and each test's result on standard error.
# NAGIOS_URL and OPENTSDB_URL beat the project's settings. Logins for both come from ~/.netrc.

# The commands that run on the hosts are quoted, so that they are expanded there.
# shellcheck disable=SC2016
set -uo pipefail

nagios=https://nagios.example.net/nagios
opentsdb=https://tsdb.example.net
metric=proc.loadavg.1min
nagios=${NAGIOS_URL:-$nagios} opentsdb=${OPENTSDB_URL:-$opentsdb}

remote() {
    ssh -n -o BatchMode=yes -o ConnectTimeout=10 "$address" "$1"
}

fetch() {
    curl --fail --silent --show-error --netrc-optional --max-time 30 --get "$@"
}

# Succeeds if the jq filter finds nothing wrong with the JSON, and else prints what it finds.
expect() {
    local problem
    problem=$(jq -rn "input | $2" <<<"$1") || return
    [[ -z $problem ]] || { echo "$problem" && return 1; }
}

nagios_status() {
    fetch "${nagios%/}/cgi-bin/statusjson.cgi" --data "query=$1" --data formatoptions=enumerate \
        --data-urlencode "hostname=$monitored"
}

is_green() {
    local reply
    [[ -n $nagios ]] || { echo "set lifecycle.nagios_url or NAGIOS_URL" && return 1; }
    reply=$(nagios_status host) || return
    expect "$reply" '.data.host.status | select(. != "up") | "the host is \(. // "unknown to Nagios")"' || return
    reply=$(nagios_status servicelist) || return
    expect "$reply" '.data.servicelist[] | to_entries[] | select(.value != "ok") | "\(.key) is \(.value)"'
}

is_trending() {
    local reply
    [[ -n $opentsdb ]] || { echo "set lifecycle.opentsdb_url or OPENTSDB_URL" && return 1; }
    reply=$(fetch "${opentsdb%/}/api/query" --data start=15m-ago --data-urlencode "m=sum:$metric{host=$fqdn}") || return
    expect "$reply" 'select([.[].dps[]] == []) | "no data in the last 15 minutes"'
}

run() {
    local name=$1 output
    if output=$("${@:2}" 2>&1); then
        echo "ok      $asset: $name" >&2
    else
        echo "FAILED  $asset: $name${output:+: $output}" >&2
        is_sound=false
    fi
}

check() {
    local asset=$1 address fqdn monitored is_sound=true
    case $asset in
        ready-web) address=10.30.0.5 fqdn=ready-web.dc1.example.net monitored=ready-web ;;
        *) echo "FAILED  $asset: it is not a host of this class that waits to be allocated" >&2 && return 1 ;;
    esac
    run ssh remote true
    run nagios is_green
    run trending is_trending
    $is_sound && printf '%s\n' "$asset"
}

(($#)) || set -- ready-web
all_pass=true
for named; do
    check "$named" || all_pass=false
done
$all_pass
