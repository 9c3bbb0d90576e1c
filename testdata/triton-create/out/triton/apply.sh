#!/usr/bin/env bash
# Posts the tasks of the site shop to Triton's compute-node agents. Written by rackc.
set -euo pipefail

here=$(dirname -- "${BASH_SOURCE[0]}")
tasks=$here/tasks.json
# The first line is the id of the plan that last finished, or `-`. Each further one is a done task.
progress=${TRITON_PROGRESS:-$here/progress}
yes=false dry_run=false skip=false restart=false

usage() {
    cat <<'END'
Usage: apply.sh [--dry-run] [--yes] [--skip] [--restart]

Runs the tasks in tasks.json in order, and stops at the first that fails. Run it again to resume.

  --dry-run   list the tasks that are left, and send nothing
  --yes       run destructive tasks without asking
  --skip      count the next task as done without sending it, then go on
  --restart   forget which tasks are done

TRITON_PROGRESS names the file that records the done tasks.
END
}

stop() {
    printf '%s\n' "$@" >&2
    exit 1
}

for argument; do
    case $argument in
        --dry-run) dry_run=true ;;
        --yes) yes=true ;;
        --skip) skip=true ;;
        --restart) restart=true ;;
        -h | --help) usage && exit 0 ;;
        *) usage >&2 && exit 2 ;;
    esac
done
for program in curl jq; do
    command -v "$program" >/dev/null || stop "apply.sh needs $program."
done

plan=$(jq -er .id "$tasks") || stop "Cannot read $tasks."
total=$(jq '.tasks | length' "$tasks")

# The tasks of an unfinished run stay done in a mended plan. After a finished run, a new plan may
# repeat a task on purpose.
finished=-
if [[ -s $progress ]]; then read -r finished <"$progress"; fi
if $restart || [[ ! -s $progress || ($finished != - && $finished != "$plan") ]]; then
    done_ids=
else
    done_ids=$(tail -n +2 "$progress")
fi

write_progress() {
    printf '%s\n' "$1" ${2:+"$2"} >"$progress.new" || stop "Cannot write $progress."
    mv -- "$progress.new" "$progress"
}

# Eight lines for each task that is left. No field holds a line break.
pending() {
    jq -r --rawfile finished <(printf '%s' "$done_ids") '
        ($finished | split("\n") | map({(.): true}) | add // {}) as $is_done
        | .tasks | to_entries[] | select($is_done[.value.id] | not)
        | .key + 1, (.value | .id, "\(.compute_node): \(.summary)", .loss // "", .http.url,
            .http.headers["x-server-uuid"], .http.body.task, (.http.body | tojson))' "$tasks"
}

confirm() {
    local answer
    printf 'This %s. Type yes to go on: ' "$1" >&2
    read -r answer || echo >&2
    [[ $answer == yes ]] || stop "Stopped before a destructive task. Run apply.sh again to resume."
}

# A failed task says {"error": ...}, and a refused request {"code": ..., "message": ...}.
agent_message() {
    jq -enr 'input | .error // (select(.message) | "\(.code // "error"): \(.message)")
        | if type == "string" then . else .message // tojson end' <<<"$1" 2>/dev/null ||
        printf '%s\n' "${1:-no message; is this the compute node with that UUID?}"
}

# The agent answers when the task has ended, and gives it an hour.
post() {
    local url=$1 server=$2 task=$3 body=$4 reply status
    if ! reply=$(printf '%s' "$body" | curl --disable --silent --show-error --globoff --noproxy '*' \
        --connect-timeout 20 --max-time 3700 --write-out '\n%{http_code}' --header 'Expect:' \
        --header 'Content-Type: application/json' --header "x-server-uuid: $server" \
        --data-binary @- "$url" 2>&1); then
        echo failed
        stop "No answer from $url: ${reply%%$'\n'*}" \
            "Run apply.sh again to resume, with --skip if the task did take effect."
    fi
    status=${reply##*$'\n'} reply=${reply%$'\n'*}
    if [[ $status != 200 ]]; then
        echo failed
        stop "The agent answered $task with $status: $(agent_message "$reply")" \
            "Run apply.sh again to resume at this task, or with --skip to pass over it."
    fi
    echo ok
    case $task in zfs_get_* | zfs_list_*) jq . <<<"$reply" ;; esac
}

left=$(pending) || stop "Cannot read $tasks."
if [[ -z $left ]]; then
    echo "Nothing to do: $total of $total tasks are done."
    $dry_run || write_progress "$plan" "$done_ids"
    exit 0
fi
$dry_run || write_progress - "$done_ids"

confirmed=
while read -r number && read -r id && read -r summary && read -r loss &&
    read -r url && read -r server && read -r task && read -r body; do
    if $skip; then
        echo "[$number/$total] $summary ... skipped"
        skip=false
    elif $dry_run; then
        echo "[$number/$total] $summary${loss:+ (destructive: $loss)}"
    else
        if [[ -n $loss && $loss != "$confirmed" ]] && ! $yes; then confirm "$loss" <&3; fi
        confirmed=$loss
        printf '[%s/%s] %s ... ' "$number" "$total" "$summary"
        post "$url" "$server" "$task" "$body"
    fi
    $dry_run || echo "$id" >>"$progress"
done 3<&0 <<<"$left"

if ! $dry_run; then
    write_progress "$plan" "$(tail -n +2 "$progress")"
    echo "All $total tasks are done."
fi
