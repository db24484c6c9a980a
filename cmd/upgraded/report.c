#include "report.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "containership/names.h"

static const char *const reasons[] = {
    NULL, "ScriptMissing", "ScriptStarted", "ScriptInterrupted", "ScriptSucceeded", "ScriptFailed"};

const char *report_reason(ScriptState state) {
    return reasons[state];
}

ScriptState report_state(const char *reason) {
    for (ScriptState state = SCRIPT_MISSING; state < COUNT(reasons); state++)
        if (text_equal(reasons[state], reason))
            return state;
    return SCRIPT_UNKNOWN;
}

cJSON *report_event(const Upgrade *upgrade, const char *node, Report report, int64_t now) {
    const char *reason = reasons[report.state], *time = time_format(now);
    /* The output may grow after the exit, but a missing script can have one cause after another. */
    const char *content = arena_printf("%s %s %s", node, reason, report.state == SCRIPT_MISSING ? report.message : "");
    const char *name = arena_printf("%s.%.20s", upgrade->uid, sha256_hex(content, strlen(content)));
    bool warning = report.state == SCRIPT_MISSING || report.state == SCRIPT_FAILED;
    return json_make("{'apiVersion': 'v1', 'kind': 'Event',"
                     " 'metadata': {'name': %s, 'namespace': %s, 'labels': {%s: 'true'}},"
                     " 'involvedObject': {'apiVersion': %s, 'kind': %s, 'namespace': %s, 'name': %s, 'uid': %s},"
                     " 'source': {'component': 'upgraded-agent', 'host': %s}, 'type': %s, 'reason': %s, 'message': %s,"
                     " 'count': 1, 'firstTimestamp': %s, 'lastTimestamp': %s}",
                     name, HOME_NAMESPACE, REPORT_LABEL, kind_cluster_upgrade.api_version, kind_cluster_upgrade.name,
                     HOME_NAMESPACE, upgrade->name, upgrade->uid, node, warning ? "Warning" : "Normal", reason,
                     text_cut(report.message, REPORT_MESSAGE_LIMIT), time, time);
}
