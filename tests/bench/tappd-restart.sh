# shellcheck shell=bash disable=SC2034
# tappd starts on many pods that exist.
# shellcheck source=tests/bench/lib/tapps.sh
. "$ROOT/tests/bench/lib/tapps.sh"

SETS=$(size sets 100) PODS=$(size pods 100)
TITLE="from its start on $SETS sets of $PODS pods until each has had its first pass; the peer runs statefulset"
target wall_s ratio 1
target cpu_s ratio 0.5
target peak_rss_mib ratio 0.0833

# Each set gets a new generation that changes no pod, so on both sides the end of its pass shows as one status write.
run_ours() {
    prepare_sets bench
    fill bench "$SETS" "$PODS"
    stop_process "$SUBJECT"
    patch_sets bench "$SETS" '{revisionHistoryLimit: 9}'
    SUBJECT=''
    begin
    start_controller
    await_stored "$SETS" '(apps.tkestack.io/tapps|statefulsets)/bench/'
    finish
}

run_peer() { run_ours; }
