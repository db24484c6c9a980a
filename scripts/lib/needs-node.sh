# shellcheck shell=bash disable=SC2034
# The node tests run one at a time inside one lab of one node. Sourced by scripts/test.

SKIP=$("$ROOT/tests/lab/lab" obstacle)
if [[ -z $SKIP ]]; then
    need_lab "$KUBERNETES_VERSION"
    need_packages docker-registry apache2-utils:htpasswd
    JOBS=1
    WRAPPER=(env CRITERION_JOBS=1 "$ROOT/tests/lab/lab" with-node)
fi
