# shellcheck shell=bash disable=SC2034
# registryd starts, and serves many namespaces.
# shellcheck source=tests/bench/lib/registries.sh
. "$ROOT/tests/bench/lib/registries.sh"

NAMESPACES=$(size namespaces 1000)
TITLE="from its start until $NAMESPACES namespaces are served, with no rate limit; the peer runs $REGISTRYD_PEER"
target wall_s ratio 1
target cpu_s ratio 0.5
target peak_rss_mib ratio 0.25

run_ours() {
    create_registry
    create_namespaces "$NAMESPACES"
    begin
    start_ours registryd --leader-elect=false "${UNLIMITED[@]}"
    await_stored $((2 * NAMESPACES)) '(secrets|serviceaccounts)/bench-' pull-login
    finish
}

run_peer() {
    create_registry
    create_namespaces "$NAMESPACES"
    begin
    start_peer $REGISTRYD_PEER --leader-elect=false "${UNLIMITED[@]}"
    await_stored $((2 * NAMESPACES)) '(configmaps|serviceaccounts)/bench-'
    finish
}
