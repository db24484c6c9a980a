/* What an agent tells the controller about its script. Pure.
 * A report is an Event on the upgrade, so an agent needs no right to change any object. Its name follows from its
 * content, so sending it again is harmless. A report can fail or delay a node, and can never make one succeed. */
#pragma once

#include "upgrade.h"

#define REPORT_LABEL "watchbill.dev/upgrade-report"

enum { OUTPUT_TAIL_LIMIT = 1500, REPORT_MESSAGE_LIMIT = 2048 };

/* A later one overrules an earlier one. */
typedef enum ScriptState {
    SCRIPT_UNKNOWN,
    SCRIPT_MISSING,
    SCRIPT_STARTED,
    SCRIPT_INTERRUPTED,
    SCRIPT_SUCCEEDED,
    SCRIPT_FAILED,
} ScriptState;

typedef struct Report {
    ScriptState state;
    const char *message;
} Report;

const char *report_reason(ScriptState state);
ScriptState report_state(const char *reason);
cJSON *report_event(const Upgrade *upgrade, const char *node, Report report, int64_t now);
