# shellcheck shell=bash
# Counts Criterion's tests in ctest's logs. Needs common.sh.

PASSED=0 FAILED=0 SKIPPED=0

# Counts the program whose output is in the caller's `output`, and shows that output if the program failed. One that
# failed without a failing test (a leak, a time-out) counts as one failure. A script counts as one test.
count_program() {
    local name=$1 verdict=$2 line passed=0 failed=0 skipped=0
    for line in "${output[@]}"; do
        case $line in
        '[PASS] '*) passed=$((passed + 1)) ;;
        '[FAIL] '*) failed=$((failed + 1)) ;;
        '[SKIP] '*)
            skipped=$((skipped + 1))
            echo "skipped: $name ${line#* }"
            ;;
        esac
    done
    if [[ $verdict == failed ]]; then
        ((failed)) || failed=1
        printf '\n---- %s failed ----\n' "$name"
        printf '%s\n' "${output[@]}" | grep -v '^\[PASS\] ' || true
    elif [[ ${output[*]} != *'[====] Synthesis'* ]] && ((passed + skipped == 0)); then
        passed=1
    fi
    PASSED=$((PASSED + passed)) FAILED=$((FAILED + failed)) SKIPPED=$((SKIPPED + skipped))
}

# count_log FILE: adds ctest's LastTest.log to the counts.
count_log() {
    local line name='' output=() inside=false
    while IFS= read -r line; do
        if $inside; then
            case $line in
            *'<end of output>')
                inside=false
                [[ $line == '<end'* ]] || output+=("${line%<end*}")
                ;;
            '[SKIP] '*': Test is disabled' | '[====] Running '* | -----*) ;;
            '[PASS] '*)
                # A test that began and passed leaves one line; one that hung leaves its [RUN ] line.
                if ((${#output[@]})) && [[ ${output[-1]} == '[RUN ] '* ]]; then unset 'output[-1]'; fi
                output+=("$line")
                ;;
            *) output+=("$line") ;;
            esac
        else
            case $line in
            [0-9]*' Test: '*) name=${line#*: } ;;
            Output:) inside=true output=() ;;
            'Test Passed.') count_program "$name" passed ;;
            'Test Failed.' | 'Test Fail Reason:') count_program "$name" failed ;;
            esac
        fi
    done <"$1"
}

# print_fault_counts FILE: a line for each scenario in the fault harness's log, and the sums. Of a case that ran
# more than once, the last result counts.
print_fault_counts() {
    tac "$1" | awk -F '\t' '!seen[$1, $2, $3 == "cases" ? "" : $4]++' | sort | awk -F '\t' '
        function show(name) {
            printf "%-22s %6d %6d %6d %6d\n", name, n[name, "cases"], n[name, "passed"], n[name, "missed"], n[name, "failed"]
        }
        BEGIN { printf "%-22s %6s %6s %6s %6s\n", "fault scenario", "cases", "passed", "missed", "failed" }
        { name = $1 " " $2; count = $3 == "cases" ? $4 : 1; n[name, $3] += count; n["in all", $3] += count }
        name != last { if (last) show(last); last = name }
        END { if (last) show(last); show("in all") }'
}

print_counts() { echo "$PASSED passed, $FAILED failed, $SKIPPED skipped"; }
