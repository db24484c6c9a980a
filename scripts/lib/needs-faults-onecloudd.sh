# shellcheck shell=bash
# onecloudd's scenarios use the database server of its cluster tests. Sourced by scripts/test.

# shellcheck source=scripts/lib/needs-cluster-onecloudd.sh
. "$ROOT/scripts/lib/needs-cluster-onecloudd.sh"
