# shellcheck shell=bash disable=SC2034
# One TApp, and one with ten times its instances.
# shellcheck source=tests/bench/lib/tapps.sh
. "$ROOT/tests/bench/lib/tapps.sh"

PODS=$(size pods 500)
POD_SPEC=$(pod_spec 1)
TITLE="one TApp of $((10 * PODS)) instances against one of $PODS"
target cpu_growth max 12

run_ours() { compare_sizes 1 "$PODS" 1 $((10 * PODS)); }
