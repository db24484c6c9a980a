# shellcheck shell=bash disable=SC2034
# registryd serves many namespaces, and ten times as many.
# shellcheck source=tests/bench/lib/registries.sh
. "$ROOT/tests/bench/lib/registries.sh"

NAMESPACES=$(size namespaces 1000)
TITLE="$((10 * NAMESPACES)) namespaces against $NAMESPACES, with the start of the process"
target cpu_growth max 10
target memory_growth max 10

run_ours() {
    local -A count=([small]=$NAMESPACES [large]=$((10 * NAMESPACES))) cpu memory
    local size
    for size in small large; do
        serve_namespaces "${count[$size]}" --leader-elect=false "${UNLIMITED[@]}"
        cpu[$size]=$(cpu_seconds)
        memory[$size]=$(memory_mib status VmHWM)
        record ${size}_cpu_s "${cpu[$size]}"
        record ${size}_rss_mib "${memory[$size]}"
        stop_process "$SUBJECT"
        [[ $size == large ]] || renew_cluster
    done
    record cpu_growth "$(quotient "${cpu[large]}" "${cpu[small]}")"
    record memory_growth "$(quotient "${memory[large]}" "${memory[small]}")"
}
