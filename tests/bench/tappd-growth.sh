# shellcheck shell=bash disable=SC2034
# Many TApps, and ten times as many.
# shellcheck source=tests/bench/lib/tapps.sh
. "$ROOT/tests/bench/lib/tapps.sh"

SETS=$(size sets 50) PODS=$(size pods 100)
POD_SPEC=$(pod_spec 1)
TITLE="$((10 * SETS)) TApps of $PODS pods against $SETS"
target cpu_growth max 10
target memory_growth max 10

run_ours() { compare_sizes "$SETS" "$PODS" $((10 * SETS)) "$PODS"; }
