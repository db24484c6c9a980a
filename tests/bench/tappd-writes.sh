# shellcheck shell=bash disable=SC2034
# The servers' own bound on the wall time of the case `tappd`: curl sends tappd's two writes, and nobody watches.
# shellcheck source=tests/bench/lib/tapps.sh
. "$ROOT/tests/bench/lib/tapps.sh"

SETS=$(size sets 100) PODS=$(size pods 100)
POD_SPEC=$(pod_spec "$(size settings 27)")
GATE=tkestack.io/InPlaceUpdate
TITLE="$SETS sets of $PODS pods; our wall_s is the CPU time of the API server and etcd alone, spread over all cores"

server_seconds() {
    local server
    for server in apiserver etcd; do SUBJECT=$(live_pid "$WORK/cluster/$server.pid") cpu_seconds; done |
        awk '{sum += $1} END {print sum}'
}

# cost_of METRIC OBJECT SEND_ARGUMENT...: OBJECT is a jq expression, to which each pod's name is added.
cost_of() {
    local before
    before=$(server_seconds)
    jq -nc "range($SETS * $PODS) | {metadata: {name: \"pod-\\(.)\"}} * $2" | send_objects "${@:3}"
    record "$1" "$(difference "$before" "$(server_seconds)")"
}

run_ours() {
    local path=/api/v1/namespaces/bench/pods pod before
    prepare_sets bench
    fill bench 1 1
    stop_process "$SUBJECT"
    kill_remembered "$WORK/etcd-watch.pid"
    pod=$(api $path/set0-0 | jq -c '{metadata: .metadata | {generateName, labels, annotations, ownerReferences},
        spec: (.spec | {readinessGates, hostname, subdomain} + '"$POD_SPEC"')}')
    before=$(server_seconds)
    cost_of creates_cpu_s "$pod" POST $path
    cost_of gates_cpu_s "{status: {conditions: [{type: \"$GATE\", status: \"True\"}]}}" \
        PATCH "$path/{name}/status?fieldValidation=Ignore" application/strategic-merge-patch+json
    record wall_s "$(quotient "$(difference "$before" "$(server_seconds)")" "$(nproc)")"
}

run_peer() {
    prepare_sets bench
    fill bench "$SETS" "$PODS"
    record wall_s "$(difference "$BEGAN" "$ENDED")"
}
