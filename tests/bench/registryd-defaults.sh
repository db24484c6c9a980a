# shellcheck shell=bash disable=SC2034
# registryd starts with its default flags, and serves many namespaces.
# shellcheck source=tests/bench/lib/registries.sh
. "$ROOT/tests/bench/lib/registries.sh"

NAMESPACES=$(size namespaces 1000)
TITLE="from its start until $NAMESPACES namespaces are served, with default flags; the peer runs $REGISTRYD_PEER"
target wall_s ratio 1

run_ours() {
    serve_namespaces "$NAMESPACES"
    finish
}

run_peer() { run_ours; }
