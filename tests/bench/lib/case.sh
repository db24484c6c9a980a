# shellcheck shell=bash
# What a benchmark case is made of. A case is a file tests/bench/NAME.sh whose second line describes it. It sets TITLE,
# declares its targets, and defines run_ours and, if there is a peer, run_peer. Each call of those has a subshell, a
# fresh cluster and the folder WORK, and whatever it starts ends with it.
#
#   NAMESPACES=$(size namespaces 1000)
#   target cpu_s ratio 0.5
#   run_ours() {
#       create_namespaces "$NAMESPACES"
#       begin
#       start_ours registryd --leader-elect=false "${UNLIMITED[@]}"
#       await_stored "$NAMESPACES" 'secrets/bench-'
#       finish
#   }

# shellcheck source=tests/bench/lib/objects.sh
. "$ROOT/tests/bench/lib/objects.sh"
# shellcheck source=tests/bench/lib/measure.sh
. "$ROOT/tests/bench/lib/measure.sh"

declare -A SIZE_OVERRIDES=()
# Both sides take these flags.
# shellcheck disable=SC2034
UNLIMITED=(--kube-api-qps=100000 --kube-api-burst=100000)

# size NAME DEFAULT: prints a size that --size may change.
size() { echo "${SIZE_OVERRIDES[$1]:-$2}"; }

# target METRIC ratio|max LIMIT: our median is at most LIMIT times the peer's, or at most LIMIT.
target() { echo "target $1 $2 $3" >>"$RESULTS"; }

# record METRIC VALUE: one figure of this run. End the name with its unit.
record() { echo "$SIDE $1 $2" >>"$RESULTS"; }

# start NAME COMMAND...: runs COMMAND until this run ends, with its output in WORK/NAME.log. $! is its pid.
start() {
    setpriv --pdeathsig KILL "${@:2}" </dev/null >>"$WORK/$1.log" 2>&1 &
    disown
    remember_pid "$WORK/$1.pid" $!
}

# start_ours PROGRAM FLAG...: sets SUBJECT, the pid that is measured.
start_ours() {
    start "$1" "$BIN/$1" --kubeconfig "$KUBECONFIG" --listen-address 127.0.0.1:0 "${@:2}"
    SUBJECT=$!
}

# start_peer CONTROLLERS FLAG...: kube-controller-manager with only these controllers. Sets SUBJECT.
start_peer() {
    start peer "$KUBE_BIN/kube-controller-manager" --kubeconfig "$KUBECONFIG" --controllers "$1" --secure-port 0 \
        --root-ca-file "$WORK/cluster/pki/ca.crt" "${@:2}"
    SUBJECT=$!
}

# Sends SIGTERM to a process, and waits for its end.
stop_process() {
    kill "$1"
    while [[ -d /proc/$1 ]] && ! grep -qs '^State:.*zombie' "/proc/$1/status"; do sleep 0.005; done
}

start_cluster() {
    WATCHBILL_CLUSTER_OWNER=$$ "$ROOT/scripts/cluster" up "$WORK/cluster"
    # shellcheck source=/dev/null
    . "$WORK/cluster/env"
}

renew_cluster() {
    "$ROOT/scripts/cluster" down "$WORK/cluster"
    rm -rf "$WORK/cluster" "$WORK/cache"
    start_cluster
}

end_run() {
    local status=$? file
    trap '' INT TERM
    ((status == 0)) || tail -n 15 "$WORK"/*.log >&2 || true
    for file in "$WORK"/*.pid; do kill_remembered "$file"; done
    "$ROOT/scripts/cluster" down "$WORK/cluster"
    rm -rf "$WORK"
}

# run_once SIDE
run_once() (
    SIDE=$1 WORK=$(mktemp -d "$SCRATCH/run.XXXXXX")
    trap end_run EXIT
    trap 'exit 130' INT TERM
    start_cluster
    "run_$SIDE"
)
