# shellcheck shell=bash disable=SC2034
# Three tappd replicas share the shards; the peer is one replica that holds them all.
# shellcheck source=tests/bench/lib/tapps.sh
. "$ROOT/tests/bench/lib/tapps.sh"

NAMESPACES=$(size namespaces 100) PODS=$(size pods 100) SHARDS=$(size shards 12) REPLICAS=$(size replicas 3)
TITLE="$PODS pods in each of $NAMESPACES namespaces, in $SHARDS shards; the worst of $REPLICAS replicas against one alone"
# cpu_s runs until every pod exists with its gate set. cache_mib is the anonymous memory that a replica then has beyond
# what it had while leading with empty caches. scaled_cache_mib is the same once one replica has listed everything and
# the others have joined it, as after `kubectl scale`.
target cpu_s ratio 0.6
target cache_mib ratio 0.45
target scaled_cache_mib ratio 0.45

# The pid of each running replica, by its number.
RUNNING=()

start_replica() {
    rm -f "$WORK/tappd-$1.log"
    start "tappd-$1" "$BIN/tappd" --kubeconfig "$KUBECONFIG" --listen-address 127.0.0.1:0 --shards "$SHARDS" \
        "${UNLIMITED[@]}"
    RUNNING[$1]=$!
}

# replica_metric NUMBER SERIES
replica_metric() { own_metric "tappd-$1" "$2"; }

# is_settled PODS: the shards are divided evenly, the replicas together cache that many pods, and none has work.
is_settled() {
    local replica led shards=0 cached=0
    for replica in "${!RUNNING[@]}"; do
        led=$(replica_metric "$replica" watchbill_shards_ready) || return
        ((led >= SHARDS / ${#RUNNING[@]} && led <= (SHARDS + ${#RUNNING[@]} - 1) / ${#RUNNING[@]})) || return
        (($(replica_metric "$replica" 'watchbill_keys_pending{controller="tapp"}') == 0)) || return
        shards=$((shards + led)) cached=$((cached + $(replica_metric "$replica" 'watchbill_cache_objects{kind="Pod"}')))
    done
    ((shards == SHARDS && cached == $1))
}

await_settled() { RETRY_PAUSE=1 retry 180 is_settled "$1"; }

# each_replica COMMAND...: prints a measure of each, on one line.
each_replica() {
    local SUBJECT
    for SUBJECT in "${RUNNING[@]}"; do "$@"; done | xargs
}

# largest_growth BEFORE AFTER: of two such lines.
largest_growth() {
    awk -v before="$1" -v after="$2" 'BEGIN {
        split(before, from)
        for (i = split(after, to); i > 0; i--) if (to[i] - from[i] > most) most = to[i] - from[i]
        print most + 0 }'
}

# cache_growth EMPTY: once idle workers have ended, and the buffers of their requests are given back.
cache_growth() {
    sleep 12
    largest_growth "$1" "$(each_replica memory_mib status RssAnon)"
}

all_sets_are_full() {
    api /apis/apps.tkestack.io/v1/tapps | jq --exit-status 'all(.items[]; .status.replicas == .spec.replicas)' >/dev/null
}

# measure REPLICAS
measure() {
    local replica pid empty cpu total=$((NAMESPACES * PODS))
    install_crds manifests/crds/tapps.yaml
    create_namespaces "$NAMESPACES"
    for ((replica = 0; replica < $1; replica++)); do start_replica $replica; done
    await_settled 0
    SUBJECT=${RUNNING[0]}
    begin
    empty=$(each_replica memory_mib status RssAnon) cpu=$(each_replica cpu_seconds)
    create_objects "$(SIDE=ours sets_path '{namespace}')" "$NAMESPACES" '{apiVersion: "apps.tkestack.io/v1", kind: "TApp",
        metadata: {name: "set", namespace: "bench-\(.)"}, spec: {replicas: '"$PODS"', serviceName: "set",
        selector: {matchLabels: {app: "set"}}, template: {metadata: {labels: {app: "set"}}, spec: '"$POD_SPEC"'}}}'
    await_stored $total pods/bench- 'InPlaceUpdate..True'
    retry 120 all_sets_are_full
    await_settled $total
    record wall_s "$(difference "$BEGAN" "$ENDED")"
    record cpu_s "$(largest_growth "$cpu" "$(each_replica cpu_seconds)")"
    record cache_mib "$(cache_growth "$empty")"
    record cached_pods "$(for replica in "${!RUNNING[@]}"; do
        replica_metric "$replica" 'watchbill_cache_objects{kind="Pod"}'
    done | sort -n | tail -n 1)"

    for pid in "${RUNNING[@]}"; do stop_process "$pid"; done
    RUNNING=()
    start_replica 0
    await_settled $total
    for ((replica = 1; replica < $1; replica++)); do start_replica $replica; done
    await_settled $total
    record scaled_cache_mib "$(cache_growth "$empty")"
}

run_ours() { measure "$REPLICAS"; }
run_peer() { measure 1; }
