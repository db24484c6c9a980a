# shellcheck shell=bash disable=SC2034
# The kubeadm tests run one at a time, and each brings up its own lab. Sourced by scripts/test.

SKIP=$("$ROOT/tests/lab/lab" obstacle)
if [[ -z $SKIP ]]; then
    need_lab "$KUBERNETES_VERSION"
    need_lab 1.33 # to upgrade from
    need_packages haproxy:haproxy
    JOBS=1
    TIMEOUT=3600
    WRAPPER=(env CRITERION_JOBS=1)
fi
