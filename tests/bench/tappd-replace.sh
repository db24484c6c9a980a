# shellcheck shell=bash disable=SC2034
# One pod of many is deleted, and tappd replaces it.
# shellcheck source=tests/bench/lib/tapps.sh
. "$ROOT/tests/bench/lib/tapps.sh"

SETS=$(size sets 100) PODS=$(size pods 100) SAMPLES=$(size samples 200)
TITLE="from a pod's deletion until its successor is stored, $SAMPLES times among $SETS sets of $PODS pods"
target median_ms ratio 1
target p99_ms ratio 1

# await_event STREAM TYPE POD: reads etcd's events up to this one.
await_event() {
    local line previous=''
    while read -r -t 120 -u "$1" line; do
        [[ $previous != "$2" || $line != "/registry/pods/bench/$3" ]] || return 0
        previous=$line
    done
    die "there was no $2 of pod $3"
}

# Prints each delay in microseconds. Both ends are read from one watch on etcd.
sample_delays() {
    local sample pod stream deleted
    mkfifo "$WORK/pod-events.log"
    exec {stream}< <(grep -aE --line-buffered '^(PUT|DELETE|/registry/.*)$' "$WORK/pod-events.log")
    start pod-events env ETCDCTL_API=3 etcdctl --endpoints "$ETCD_URL" watch --prefix /registry/pods/
    sleep 2
    rm "$WORK/pod-events.log"
    for ((sample = 0; sample < SAMPLES; sample++)); do
        pod=set$((sample % SETS))-$((sample / SETS % PODS))
        api "/api/v1/namespaces/bench/pods/$pod" --request DELETE --output /dev/null &
        await_event "$stream" DELETE "$pod"
        deleted=${EPOCHREALTIME/./}
        await_event "$stream" PUT "$pod"
        echo $((${EPOCHREALTIME/./} - deleted))
        sleep 0.2
    done
}

# percentile P: of the sorted delays, in milliseconds.
percentile() { awk -v row=$(((SAMPLES * $1 + 99) / 100)) 'NR == row {print $1 / 1000}' "$WORK/sorted"; }

run_ours() {
    prepare_sets bench
    fill bench "$SETS" "$PODS"
    sample_delays >"$WORK/delays"
    sort --numeric-sort "$WORK/delays" >"$WORK/sorted"
    record median_ms "$(percentile 50)"
    record p99_ms "$(percentile 99)"
}

run_peer() { run_ours; }
