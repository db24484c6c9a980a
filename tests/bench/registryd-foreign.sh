# shellcheck shell=bash disable=SC2034
# registryd beside many Secrets that are not its own.
# shellcheck source=tests/bench/lib/registries.sh
. "$ROOT/tests/bench/lib/registries.sh"

FOREIGN=$(size foreign 10000)
TITLE="peak memory that $FOREIGN other Secrets of 4 KB add, as they are created and after a restart"
# Two starts of one program differ by a few hundred KiB.
target watching_mib max 0.5
target restarted_mib max 0.5

run_ours() {
    local alone
    serve_namespaces 10 --leader-elect=false
    alone=$(memory_mib status VmHWM)
    create_objects '/api/v1/namespaces/{namespace}/secrets' "$FOREIGN" '{stringData: {value: ("x" * 4000)},
        metadata: {name: "other-\(.)", namespace: "bench-\(. % 10)"}}'
    record alone_mib "$alone"
    record watching_mib "$(difference "$alone" "$(memory_mib status VmHWM)")"

    stop_process "$SUBJECT"
    kube create namespace last >/dev/null
    begin
    start_ours registryd --leader-elect=false
    await_stored 1 secrets/last/
    record restarted_mib "$(difference "$alone" "$(memory_mib status VmHWM)")"

    # A Registry may refer to any Secret of the home namespace, so their names are cached.
    create_objects /api/v1/namespaces/containership-core/secrets "$FOREIGN" '{stringData: {value: ("x" * 4000)},
        metadata: {name: "other-\(.)"}}'
    record in_home_mib "$(difference "$alone" "$(memory_mib status VmHWM)")"
}
