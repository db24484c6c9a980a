# shellcheck shell=bash
# What every script needs: the project's root, messages, waiting, and pid files.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export ROOT

say() { printf '%s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }

die() {
    say "${0##*/}: $*"
    exit 1
}

# Prints the comment that opens the running script.
usage() { sed -n '2,/^[^#]/s/^# \?//p' "$0"; }

bad_usage() {
    say "${0##*/}: $*; see --help"
    exit 2
}

# retry SECONDS COMMAND...: runs COMMAND until it succeeds. On a time-out, shows its last output and fails.
retry() {
    local deadline=$((SECONDS + $1)) output
    shift
    until output=$("$@" 2>&1); do
        if ((SECONDS > deadline)); then
            say "timed out waiting for: $*${output:+: $output}"
            return 1
        fi
        sleep "${RETRY_PAUSE:-0.1}"
    done
}

# start_time PID: prints when a live process started. With the pid, that names one process for good.
start_time() {
    local stat fields
    { read -r stat <"/proc/$1/stat"; } 2>/dev/null || return 1
    read -ra fields <<<"${stat##*) }"
    [[ ${fields[0]} != Z || ${fields[17]} -gt 1 ]] && echo "${fields[19]}"
}

# remember_pid FILE PID: writes a pid file. Its second line keeps a reused pid from being signalled.
remember_pid() {
    printf '%s\n%s\n' "$2" "$(start_time "$2")" >"$1.new"
    mv "$1.new" "$1"
}

# live_pid FILE: prints the pid in FILE, or fails if that process has ended.
live_pid() {
    local pid started
    { { read -r pid && read -r started; } <"$1"; } 2>/dev/null || return 1
    [[ -n $started && $(start_time "$pid") == "$started" ]] && echo "$pid"
}

has_ended() { ! live_pid "$1" >/dev/null; }

# kill_remembered FILE: kills the process in FILE, if it lives, and waits for its end.
kill_remembered() {
    local pid
    if pid=$(live_pid "$1"); then
        kill -KILL "$pid" 2>/dev/null || true
        RETRY_PAUSE=0.02 retry 60 has_ended "$1" || return 1
    fi
    rm -f "$1"
}

# Closes the descriptors above 2, so that a background server holds none of its caller's pipes or locks.
close_inherited() {
    local fd
    for fd in "/proc/$BASHPID/fd/"*; do
        fd=${fd##*/}
        if ((fd > 2 && fd != 255)); then exec {fd}>&-; fi
    done
}
