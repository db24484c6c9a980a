#include "base/text.h"
#include "progress.h"
#include "support/objects.h"

PLAIN_SUITE(verdict);

typedef struct Row {
    const char *why;
    const char *status; /* members of a YAML mapping, as is `more`, which is merged into the object */
    Outcome outcome;
    const char *text;
    const char *more;
} Row;

#define CONDITION(type, status, reason) \
    "{type: " type ", status: '" status "', reason: " reason ", message: m, observedGeneration: 2}"

static void check(Judge *judge, const char *base, const Row *rows, size_t count) {
    for (const Row *row = rows; row < rows + count; row++) {
        cJSON *object = yaml("{metadata: {generation: 2}, status: {observedGeneration: 2}}");
        json_merge(object, yaml("{%s}", base));
        json_merge(object, yaml("{status: {%s}}", row->status));
        json_merge(object, yaml("{%s}", text_or(row->more, "")));
        Verdict verdict = verdict_of(judge, object);
        cr_expect_eq(verdict.outcome, row->outcome, "%s: outcome %d", row->why, verdict.outcome);
        cr_expect(strstr(verdict_text(&verdict), row->text), "%s: %s", row->why, verdict_text(&verdict));
    }
}

#define COMPLETE "conditions: [" CONDITION("Progressing", "False", "Complete") "]"

Test(verdict, a_tapp_ends_only_on_a_current_status_and_a_lasting_cause) {
    static const Row rows[] = {
        {"done", COMPLETE, OUTCOME_DONE, "Complete: m"},
        {"just edited", "observedGeneration: 1, " COMPLETE, OUTCOME_UNFINISHED, "NotObserved"},
        {"never seen", "", OUTCOME_UNFINISHED, "NotObserved", "status: null"},
        {"a status of the wrong type", "", OUTCOME_UNFINISHED, "NotObserved", "status: [1]"},
        {"moving", "conditions: [" CONDITION("Progressing", "True", "RollingOut") "]", OUTCOME_UNFINISHED,
         "RollingOut"},
        {"staged", "conditions: [" CONDITION("Progressing", "False", "Partitioned") "]", OUTCOME_DONE, "Partitioned"},
        {"paused", "conditions: [" CONDITION("Progressing", "False", "Paused") "]", OUTCOME_PAUSED, "Paused"},
        {"a bad template", "conditions: [" CONDITION("Stalled", "True", "TemplateRefused") "]", OUTCOME_FAILED,
         "TemplateRefused: m"},
        {"a mended template", "observedGeneration: 1, conditions: [" CONDITION("Stalled", "True", "InvalidSpec") "]",
         OUTCOME_UNFINISHED, "NotObserved"},
        {"a full quota may pass", "conditions: [" CONDITION("Stalled", "True", "FailedCreate") "]", OUTCOME_UNFINISHED,
         "FailedCreate"},
        {"the app failed",
         "conditions: [" CONDITION("Progressing", "False", "Complete") ", " CONDITION("Ready", "False", "Failed") "]",
         OUTCOME_FAILED, "Failed"},
        {"dying", COMPLETE, OUTCOME_DELETED, "Deleting", "metadata: {deletionTimestamp: '2030-01-01T00:00:00Z'}"},
    };
    check(judge_tapp, "", rows, COUNT(rows));
}

Test(verdict, an_upgrade_counts_its_nodes_and_stays_ended) {
    static const Row rows[] = {
        {"under way",
         "phase: InProgress, upgradedNodes: 2, failedNodes: 1, waitingNodes: 3,"
         " nodes: {a: {phase: Draining}, b: {phase: Failed}, c: {phase: Deleted}},"
         " conditions: [" CONDITION("Progressing", "True", "Draining") "]",
         OUTCOME_UNFINISHED, "Draining: 2 of 7 nodes are upgraded, and 1 failed; m"},
        {"a window opens by itself",
         "phase: Pending, conditions: [" CONDITION("Progressing", "False", "OutsideWindow") "]", OUTCOME_UNFINISHED,
         "OutsideWindow"},
        {"paused", "phase: Pending, conditions: [" CONDITION("Progressing", "False", "Paused") "]", OUTCOME_PAUSED,
         "Paused"},
        {"just resumed",
         "observedGeneration: 1, phase: Pending, conditions: [" CONDITION("Progressing", "False", "Paused") "]",
         OUTCOME_UNFINISHED, "NotObserved"},
        {"edited after its end",
         "observedGeneration: 1, phase: Success, conditions: [" CONDITION("Complete", "True", "Upgraded") "]",
         OUTCOME_DONE, "Upgraded"},
        {"refused", "phase: Failed, conditions: [" CONDITION("Failed", "True", "VersionSkew") "]", OUTCOME_FAILED,
         "VersionSkew: m"},
    };
    check(judge_cluster_upgrade, "", rows, COUNT(rows));
}

#define AVAILABLE CONDITION("Available", "True", "Available")

Test(verdict, a_control_plane_is_done_when_every_machine_is_new_and_available) {
    static const Row rows[] = {
        {"at rest", "", OUTCOME_DONE, "3 of 3 Machines are up to date, and 3 of 3 are available"},
        {"a vendor's kubelet", "version: v1.34.3-eks-1", OUTCOME_DONE, "Available"},
        {"just edited", "observedGeneration: 1", OUTCOME_UNFINISHED, "NotObserved"},
        {"an old kubelet", "version: v1.34.30", OUTCOME_UNFINISHED, "not yet at v1.34.3"},
        {"an old Machine remains", "replicas: 4", OUTCOME_UNFINISHED, "3 of 4 are available"},
        {"one is starting", "availableReplicas: 2", OUTCOME_UNFINISHED, "WaitingForMachines"},
        {"no word on availability", "conditions: []", OUTCOME_UNFINISHED, "WaitingForMachines"},
        {"rolling", "conditions: [" AVAILABLE ", " CONDITION("RollingOut", "True", "RollingOut") "]",
         OUTCOME_UNFINISHED, "RollingOut"},
        {"a pass that fails leaves the generation",
         "observedGeneration: 1, conditions: [" CONDITION("Blocked", "True", "ActionFailed") "]", OUTCOME_UNFINISHED,
         "ActionFailed"},
        {"invalid", "conditions: [" CONDITION("Blocked", "True", "InvalidSpec") "]", OUTCOME_FAILED, "InvalidSpec: m"},
        {"mended", "conditions: [" CONDITION("Blocked", "True", "InvalidSpec") "]", OUTCOME_UNFINISHED, "NotObserved",
         "metadata: {generation: 3}"},
        {"paused", "", OUTCOME_PAUSED, "Paused", "metadata: {annotations: {" CLUSTER_API_PAUSED ": ''}}"},
        {"just resumed", "conditions: [" AVAILABLE ", " CONDITION("Paused", "True", "Paused") "]", OUTCOME_UNFINISHED,
         "its Cluster"},
    };
    check(judge_control_plane,
          "spec: {replicas: 3, version: v1.34.3}, status: {version: v1.34.3, replicas: 3, upToDateReplicas: 3,"
          " availableReplicas: 3, conditions: [" AVAILABLE "]}",
          rows, COUNT(rows));
}

Test(verdict, a_platform_follows_its_ready_condition) {
    static const Row rows[] = {
        {"ready", "conditions: [" CONDITION("Ready", "True", "Ready") "]", OUTCOME_DONE, "Ready"},
        {"just edited", "conditions: [" CONDITION("Ready", "True", "Ready") "]", OUTCOME_UNFINISHED, "NotObserved",
         "metadata: {generation: 3}"},
        {"rolling", "conditions: [" CONDITION("Ready", "False", "RollingOut") "]", OUTCOME_UNFINISHED,
         "RollingOut: 1 of 2 Deployments are up to date; m"},
        {"held", "conditions: [" CONDITION("Ready", "True", "Ready") ", " CONDITION("ChangesHeld", "True", "Found") "]",
         OUTCOME_DONE, "await approval"},
        {"halted", "conditions: [" CONDITION("Ready", "False", "UpgradeHalted") "]", OUTCOME_FAILED, "UpgradeHalted"},
        {"invalid", "conditions: [" CONDITION("Ready", "False", "InvalidSpec") "]", OUTCOME_FAILED, "InvalidSpec"},
    };
    check(judge_onecloud,
          "status: {keystone: {phase: Normal, deployment: {}}, region: {phase: Upgrade, deployment: {}},"
          " etcd: {phase: Running}}",
          rows, COUNT(rows));
}
