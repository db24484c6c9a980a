# shellcheck shell=bash
# Completes kubectl-watchbill when it is run by that name. `kubectl watchbill` is completed by kubectl.

_kubectl_watchbill() {
    local words line
    # Bash's own words are also split at each =.
    read -ra words <<<"${COMP_LINE:0:COMP_POINT}"
    [[ ${COMP_LINE:COMP_POINT-1:1} != ' ' ]] || words+=('')
    COMPREPLY=()
    while IFS= read -r line; do
        case $line in
        :0) compopt -o default 2>/dev/null ;;
        :6) compopt -o nospace 2>/dev/null ;;
        :*) ;;
        *) COMPREPLY+=("${line%%$'\t'*}") ;;
        esac
    done < <("$1" __complete "${words[@]:1}" 2>/dev/null)
}
complete -F _kubectl_watchbill kubectl-watchbill
