# shellcheck shell=bash disable=SC2034
# The leading tappd gets SIGTERM, and its standby takes over.
# shellcheck source=tests/bench/lib/tapps.sh
. "$ROOT/tests/bench/lib/tapps.sh"

SETS=$(size sets 1) PODS=$(size pods 100)
TITLE="from the leader's SIGTERM until the standby's first write, with $SETS sets of $PODS pods"
target wall_s ratio 0.2

# A set grows once the leader is gone, so only the standby can create that pod.
run_ours() {
    local leader file
    prepare_sets bench
    fill bench "$SETS" "$PODS" --leader-elect=true
    leader=$SUBJECT
    for file in "$WORK"/{tappd,peer}.pid; do [[ ! -f $file ]] || mv "$file" "$WORK/leader.pid"; done
    start_controller --leader-elect=true
    sleep 5
    begin
    stop_process "$leader"
    api "$(sets_path bench)/set0" --request PATCH --header 'Content-Type: application/merge-patch+json' \
        --data "{\"spec\": {\"replicas\": $((PODS + 1))}}" --output /dev/null
    await_stored 1 "pods/bench/set0-$PODS"
    record wall_s "$(difference "$BEGAN" "$ENDED")"
}

run_peer() { run_ours; }
