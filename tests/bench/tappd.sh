# shellcheck shell=bash disable=SC2034
# tappd starts, and brings up many TApps.
# shellcheck source=tests/bench/lib/tapps.sh
. "$ROOT/tests/bench/lib/tapps.sh"

SETS=$(size sets 100) PODS=$(size pods 100)
POD_SPEC=$(pod_spec "$(size settings 27)")
TITLE="from its start until $SETS sets of $PODS pods exist, and every readiness gate is set; the peer runs statefulset"
target wall_s ratio 2
target cpu_s ratio 0.75
target peak_rss_mib ratio 0.0833

run_ours() {
    prepare_sets bench
    fill bench "$SETS" "$PODS"
    finish
}

run_peer() { run_ours; }
