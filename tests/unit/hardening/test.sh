#!/bin/bash
# Every program is position independent, with full RELRO, a stack that cannot run, stack protection and fortified calls.
set -euo pipefail
export LC_ALL=C

# expect WHAT PATTERN
expect() {
    grep -qE "$2" <<<"$description" && return
    echo "$program lacks $1"
    status=1
}

status=0
for program in "$BIN_DIR"/*; do
    [[ $program != */kubectl_complete-* ]] || continue # a script
    description=$(readelf --wide --program-headers --dynamic --dyn-syms "$program")
    expect PIE 'FLAGS_1.* PIE'
    expect RELRO GNU_RELRO
    expect 'binding at start' BIND_NOW
    expect 'a stack that cannot run' 'GNU_STACK.* RW '
    expect 'stack protection' __stack_chk_fail
    # The sanitizers make these checks themselves.
    expect _FORTIFY_SOURCE '__[a-z]+printf_chk|__[at]san_init'
done
exit $status
