# shellcheck shell=bash disable=SC2034
# The fault tests log each run as it ends, so a long sweep can be followed. Sourced by scripts/test.

export WATCHBILL_FAULT_LOG=$BUILD/faults.tsv
if [[ -n ${WATCHBILL_FAULT_CONTINUE:-} ]]; then touch "$WATCHBILL_FAULT_LOG"; else : >"$WATCHBILL_FAULT_LOG"; fi
[[ -n ${WATCHBILL_FAULT_SAMPLE:-} ]] || TIMEOUT=86400
say "Fault cases are ordered by the seed ${WATCHBILL_FAULT_SEED:-1}, and logged in $WATCHBILL_FAULT_LOG"
