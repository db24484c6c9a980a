# shellcheck shell=bash disable=SC2034
# registryd leads a small cluster in which nothing changes.
# shellcheck source=tests/bench/lib/registries.sh
. "$ROOT/tests/bench/lib/registries.sh"

IDLE_SECONDS=$(size idle_seconds 10)
TITLE="leading and idle for $IDLE_SECONDS s, with default flags; the peer runs $REGISTRYD_PEER"
target anonymous_mib max 4
target writes max 0

# measure_idle START_COMMAND...
measure_idle() {
    create_registry
    begin
    "$@"
    await_stored 5 serviceaccounts/
    sleep 2 # for the last writes
    begin
    sleep "$IDLE_SECONDS"
    finish
}

run_ours() { measure_idle start_ours registryd; }
run_peer() { measure_idle start_peer $REGISTRYD_PEER; }
