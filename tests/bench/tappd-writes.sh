# shellcheck shell=bash disable=SC2034
# The servers' own pace for tappd's two writes, sent by curl with no controller and no watch.
# shellcheck source=tests/bench/lib/tapps.sh
. "$ROOT/tests/bench/lib/tapps.sh"

COUNT=$(size count 10000)
POD_SPEC=$(pod_spec "$(size settings 27)")
GATE=tkestack.io/InPlaceUpdate
TITLE="CPU time of the API server and etcd, to create $COUNT pods and to set their readiness gates"

server_seconds() {
    local server
    for server in apiserver etcd; do SUBJECT=$(live_pid "$WORK/cluster/$server.pid") cpu_seconds; done |
        awk '{sum += $1} END {print sum}'
}

# cost_of METRIC OBJECT SEND_ARGUMENT...: OBJECT is a jq expression, to which each pod's name is added.
cost_of() {
    local before
    before=$(server_seconds)
    jq -nc "range($COUNT) | {metadata: {name: \"pod-\\(.)\"}} * $2" | send_objects "${@:3}"
    record "$1" "$(difference "$before" "$(server_seconds)")"
}

run_ours() {
    local path=/api/v1/namespaces/bench/pods
    kube create namespace bench >/dev/null
    cost_of creates_cpu_s "{spec: ($POD_SPEC + {readinessGates: [{conditionType: \"$GATE\"}]})}" POST $path
    cost_of gates_cpu_s "{status: {conditions: [{type: \"$GATE\", status: \"True\"}]}}" \
        PATCH "$path/{name}/status?fieldValidation=Ignore" application/strategic-merge-patch+json
}
