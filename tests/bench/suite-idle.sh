# shellcheck shell=bash disable=SC2034
# watchbilld and all six daemons lead a small cluster in which nothing changes.

IDLE_SECONDS=$(size idle_seconds 60)
TITLE="leading and idle for $IDLE_SECONDS s, summed over seven processes; the peer runs statefulset"
target pss_mib ratio 0.5
target core_percent max 0.1
target other_requests max 0

leads_all() {
    kube get leases --namespace watchbill-system --output json |
        jq --exit-status '[.items[] | select(.spec.holderIdentity // "" != "")] | length == 6'
}

# kcpd idles without a Lease until Cluster API's kinds are served, and cloudsyncd until it has a source.
start_suite() {
    install_crds tests/support/kcpd/crds.yaml
    kube create namespace containership-core >/dev/null
    mkdir "$WORK/source"
    jq -n --arg folder "$WORK/source" '{daemons: {cloudsyncd: {flags: {"source-dir": $folder}}}}' >"$WORK/config.json"
    start_ours watchbilld --config "$WORK/config.json"
    retry 60 leads_all
}

count_other_requests() { count_requests 'GET|LIST|POST|PUT|PATCH|APPLY|DELETE|DELETECOLLECTION'; }

# measure_idle START_COMMAND...
measure_idle() {
    local requests ran
    "$@"
    sleep 15 # for the first passes, and for their workers to end
    requests=$(count_other_requests) ran=$(thread_seconds)
    sleep "$IDLE_SECONDS"
    record core_percent "$(awk -v used="$(difference "$ran" "$(thread_seconds)")" -v seconds="$IDLE_SECONDS" \
        'BEGIN {print 100 * used / seconds}')"
    record other_requests $(($(count_other_requests) - requests))
    record pss_mib "$(memory_mib smaps_rollup Pss)"
    record anonymous_mib "$(memory_mib status RssAnon)"
}

run_ours() { measure_idle start_suite; }
run_peer() { measure_idle start_peer statefulset; }
