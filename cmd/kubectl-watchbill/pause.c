/* `rollout pause` and `rollout resume`. Doing either twice is no error, so that scripts can be run again. */
#include "commands.h"

static Outcome set_paused(const Session *session, const Target *target, bool paused) {
    if (resource_is_paused(target->resource, target->object) == paused)
        return report_change(session, target, paused ? "is already paused" : "is not paused");
    Error err;
    if (session_patch(session, target, KUBE_MERGE_PATCH, resource_pause_patch(target->resource, paused), NULL, &err) <
        0)
        return report_error(&err);
    return report_change(session, target, paused ? "paused" : "resumed");
}

Outcome pause_rollout(const Session *session, const Target *target) {
    return set_paused(session, target, true);
}

Outcome resume_rollout(const Session *session, const Target *target) {
    return set_paused(session, target, false);
}
