# shellcheck shell=bash disable=SC2034
# The soak runs onecloudd too, and ends by its own clock. Sourced by scripts/test.

# shellcheck source=scripts/lib/needs-cluster-onecloudd.sh
. "$ROOT/scripts/lib/needs-cluster-onecloudd.sh"
TIMEOUT=0
