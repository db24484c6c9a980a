# shellcheck shell=bash disable=SC2034
# registryd starts, and serves many namespaces.
# shellcheck source=tests/bench/lib/registries.sh
. "$ROOT/tests/bench/lib/registries.sh"

NAMESPACES=$(size namespaces 1000)
TITLE="from its start until $NAMESPACES namespaces are served, with no rate limit; the peer runs $REGISTRYD_PEER"
target wall_s ratio 1
target cpu_s ratio 0.5
target peak_rss_mib ratio 0.2

run_ours() {
    serve_namespaces "$NAMESPACES" --leader-elect=false "${UNLIMITED[@]}"
    finish
}

run_peer() { run_ours; }
