# shellcheck shell=bash
# Measures the process SUBJECT and its descendants.
# The end of a run is read from a watch on etcd. That is exact, cannot fall behind, and asks nothing of the API server.

# Prints a process and its descendants.
process_tree() {
    local child
    echo "$1"
    for child in $(pgrep --parent "$1"); do process_tree "$child"; done
}

# memory_mib FILE FIELD: sums a field of /proc/PID/FILE.
memory_mib() {
    local pid
    for pid in $(process_tree "$SUBJECT"); do cat "/proc/$pid/$1"; done |
        awk -v field="$2:" '$1 == field {sum += $2} END {printf "%.2f\n", sum / 1024}'
}

# User and system time, with that of children that have ended.
cpu_seconds() {
    local pid
    for pid in $(process_tree "$SUBJECT"); do sed 's/.*) //' "/proc/$pid/stat"; done |
        awk -v tick="$(getconf CLK_TCK)" '{sum += $12 + $13 + $14 + $15} END {printf "%.2f\n", sum / tick}'
}

# The time that the living threads have run. Unlike cpu_seconds it is exact, and so can measure an idle process.
thread_seconds() {
    local pid
    for pid in $(process_tree "$SUBJECT"); do cat "/proc/$pid"/task/*/schedstat; done |
        awk '{sum += $1} END {printf "%.6f\n", sum / 1e9}'
}

# own_metric NAME SERIES: from the daemon of ours that was last started as NAME.
own_metric() {
    local address
    address=$(grep -oP 'serving health and metrics on \K[0-9.:]+' "$WORK/$1.log" | tail -n 1) || return
    curl --disable --silent --fail --noproxy '*' "http://$address/metrics" |
        awk -v series="$2" '$1 == series {value = $2} END {print value + 0}'
}

# count_requests VERBS: the requests that the API server has answered so far, Leases aside. VERBS is like 'GET|LIST'.
count_requests() {
    api /metrics | awk -v verbs="verb=\"($1)\"" '
        /^apiserver_request_total[{]/ && $0 ~ verbs && !/[{,]resource="(leases)?"/ {sum += $NF} END {print sum + 0}'
}

count_writes() { count_requests 'POST|PUT|PATCH|APPLY|DELETE|DELETECOLLECTION'; }

# difference FROM TO
difference() { awk -v from="$1" -v to="$2" 'BEGIN {printf "%.4f\n", to - from}'; }

# A divisor below the resolution of its measure counts as that resolution.
quotient() { awk -v a="$1" -v b="$2" 'BEGIN {printf "%.2f\n", a / (b < 0.01 ? 0.01 : b)}'; }

# Starts a measurement. If SUBJECT already runs, only the CPU time from now on counts.
begin() {
    local etcdctl=(env ETCDCTL_API=3 etcdctl --endpoints "$ETCD_URL") revision
    WRITES_BEFORE=$(count_writes)
    revision=$("${etcdctl[@]}" get none --write-out json | jq .header.revision)
    kill_remembered "$WORK/etcd-watch.pid"
    # Into a file, so that the watch never waits for its reader.
    setpriv --pdeathsig KILL "${etcdctl[@]}" watch --prefix /registry/ --rev $((revision + 1)) \
        </dev/null >"$WORK/stored" 2>"$WORK/etcd-watch.log" &
    disown
    remember_pid "$WORK/etcd-watch.pid" $!
    sleep 1 # Lets the servers finish what the set-up caused.
    CPU_BEFORE=0 ENDED=''
    [[ ! -d /proc/${SUBJECT:-none} ]] || CPU_BEFORE=$(cpu_seconds)
    BEGAN=$EPOCHREALTIME
}

# await_stored COUNT KEY [VALUE]: waits until COUNT different objects have been written since `begin`, and sets ENDED.
# KEY matches the start of their keys below /registry/, such as 'pods/bench-'. VALUE matches within one line of the
# stored bytes: protobuf for built-in kinds, else JSON. Both are extended regular expressions.
await_stored() {
    local count=$1 value=${3:-} reader seen
    rm -f "$WORK/stream"
    mkfifo "$WORK/stream"
    timeout $((120 + count / 50)) tail --pid="$SUBJECT" --bytes +1 --follow "$WORK/stored" >"$WORK/stream" &
    reader=$!
    seen=$(KEY="^/registry/($2)" mawk -W interactive -v count="$count" -v any_value=$((${#value} == 0)) '
        function mark() { if (key != "" && !(key in seen)) { seen[key]; if (++total >= count) exit } }
        BEGIN { wanted = ENVIRON["KEY"] }
        /^(PUT|DELETE)$/ { written = $0 == "PUT"; key = ""; next }
        /^\/registry\// { if (written && $0 ~ wanted) key = $0; if (any_value) mark(); next }
        { mark() }
        END { print total + 0 }' < <(
        exec grep -aoE --line-buffered "^(PUT|DELETE)\$|^/registry/.*${value:+|$value}" "$WORK/stream"
    ))
    ENDED=$EPOCHREALTIME
    kill "$reader" 2>/dev/null || true
    ((seen >= count)) || die "only $seen of $count objects like $2 were written"
}

record_memory() {
    record peak_rss_mib "$(memory_mib status VmHWM)"
    record anonymous_mib "$(memory_mib status RssAnon)"
    record pss_mib "$(memory_mib smaps_rollup Pss)"
}

# Records all figures since `begin`. The wall time runs to ENDED if that is set, else to now.
finish() {
    record wall_s "$(difference "$BEGAN" "${ENDED:-$EPOCHREALTIME}")"
    [[ -d /proc/$SUBJECT ]] || die "the measured process has ended"
    record cpu_s "$(difference "$CPU_BEFORE" "$(cpu_seconds)")"
    record_memory
    record writes $(($(count_writes) - WRITES_BEFORE))
}
