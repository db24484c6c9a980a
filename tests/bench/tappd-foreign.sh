# shellcheck shell=bash disable=SC2034
# tappd beside many pods that are not a TApp's.
# shellcheck source=tests/bench/lib/tapps.sh
. "$ROOT/tests/bench/lib/tapps.sh"

FOREIGN=$(size foreign 50000)
POD_SPEC=$(pod_spec 1)
TITLE="peak memory that $FOREIGN other pods add, as they are created and after a restart"
# Two starts of one program differ by a few hundred KiB.
target watching_mib max 0.5
target restarted_mib max 0.5

run_ours() {
    local alone
    prepare_sets bench
    fill bench 1 100
    alone=$(memory_mib status VmHWM)
    create_objects /api/v1/namespaces/bench/pods "$FOREIGN" "{metadata: {name: \"other-\\(.)\"}, spec: $POD_SPEC}"
    record alone_mib "$alone"
    record watching_mib "$(difference "$alone" "$(memory_mib status VmHWM)")"

    stop_process "$SUBJECT"
    patch_sets bench 1 '{replicas: 101}'
    SUBJECT=''
    begin
    start_controller
    await_pods bench 1
    record restarted_mib "$(difference "$alone" "$(memory_mib status VmHWM)")"
}
