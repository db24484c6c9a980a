# Prints a case's table: each side's median and range, their ratio, and whether the target holds.
# Input lines are "SIDE METRIC VALUE" and "target METRIC ratio|max LIMIT".

$1 == "target" { kind[$2] = $3; limit[$2] = $4; next }

{
    if (!($2 in known)) { known[$2] = 1; metrics[++metric_count] = $2 }
    # Insertion keeps each series sorted.
    for (i = ++runs[$1, $2]; i > 1 && values[$1, $2, i - 1] > $3 + 0; i--)
        values[$1, $2, i] = values[$1, $2, i - 1]
    values[$1, $2, i] = $3 + 0
}

function median(side, metric,    n) {
    n = runs[side, metric]
    return (values[side, metric, int((n + 1) / 2)] + values[side, metric, int(n / 2) + 1]) / 2
}

function number(value) { return sprintf(value >= 100 ? "%.0f" : "%.3g", value) }

function cell(side, metric,    n) {
    n = runs[side, metric]
    if (!n) return "-"
    if (n == 1) return number(median(side, metric))
    return number(median(side, metric)) " (" number(values[side, metric, 1]) "-" number(values[side, metric, n]) ")"
}

function verdict(metric,    bound) {
    if (!(metric in kind) || !runs["ours", metric]) return ""
    if (kind[metric] == "ratio" && !runs["peer", metric]) return ""
    bound = limit[metric] * (kind[metric] == "ratio" ? median("peer", metric) : 1)
    return (kind[metric] == "ratio" ? "ratio " : "") "<= " limit[metric] \
        (median("ours", metric) <= bound ? ": met" : ": MISSED")
}

END {
    row = "  %-16s %-24s %-24s %-7s %s\n"
    printf row, "median (range)", "ours", "peer", "ratio", "target"
    for (m = 1; m <= metric_count; m++) {
        metric = metrics[m]
        ratio = "-"
        if (runs["ours", metric] && runs["peer", metric] && median("peer", metric) > 0)
            ratio = sprintf("%.3f", median("ours", metric) / median("peer", metric))
        printf row, metric, cell("ours", metric), cell("peer", metric), ratio, verdict(metric)
    }
}
