# shellcheck shell=bash disable=SC2034
# tappd gives memory back after a relist, and after many pods have come and gone.
# shellcheck source=tests/bench/lib/tapps.sh
. "$ROOT/tests/bench/lib/tapps.sh"

SETS=$(size sets 50) PODS=$(size pods 100)
POD_SPEC=$(pod_spec 1)
TITLE="anonymous memory before, with and after $SETS sets of $PODS pods"
target relist_adds_mib max 0.5
target burst_leaves_mib max 1

# settled_mib NAME: records and prints the memory, once idle workers have ended.
settled_mib() {
    local mib
    sleep 12
    mib=$(memory_mib status RssAnon)
    record "$1" "$mib"
    echo "$mib"
}

run_ours() {
    local before full
    prepare_sets first bench
    fill first 1 10
    before=$(settled_mib before_mib)
    begin
    create_sets bench "$SETS" "$PODS"
    await_pods bench $((SETS * PODS))
    full=$(settled_mib full_mib)

    "$ROOT/scripts/cluster" stop-apiserver "$WORK/cluster"
    "$ROOT/scripts/cluster" start-apiserver "$WORK/cluster"
    patch_sets first 1 '{replicas: 11}'
    retry 120 has_all_pods first
    record relist_adds_mib "$(difference "$full" "$(settled_mib relisted_mib)")"

    patch_sets bench "$SETS" '{replicas: 0}'
    retry 300 has_all_pods bench
    record burst_leaves_mib "$(difference "$before" "$(settled_mib after_mib)")"
}
