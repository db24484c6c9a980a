/* A status that is about an earlier generation never ends a rollout: just after an edit it still tells of the last one.
 * Nor does trouble that the daemon retries, since it may pass by itself. */
#include "verdict.h"

#include "base/clock.h"
#include "base/text.h"
#include "kube/conditions.h"
#include "tapp/rollout.h"

static const Verdict unobserved = {OUTCOME_UNFINISHED, "NotObserved", "its daemon has not yet seen the present spec"};

static const cJSON *condition_of(const cJSON *object, const char *type) {
    return condition_find(json_member(object, "status"), type);
}

static Truth truth_of(const cJSON *object, const char *type) {
    return condition_truth(json_member(object, "status"), type);
}

/* `holder` is a status or a condition. */
static bool is_current(const cJSON *object, const cJSON *holder) {
    return json_int(holder, "observedGeneration", 0) >= json_int(object, "metadata.generation", 0);
}

static bool is_observed(const cJSON *object) {
    return is_current(object, json_member(object, "status"));
}

static Verdict quote(Outcome outcome, const cJSON *condition) {
    return (Verdict){outcome, json_string(condition, "reason"), json_string(condition, "message"),
                     time_parse(json_string(condition, "lastTransitionTime"))};
}

static bool has_reason(const cJSON *condition, const char *reasons) {
    Strings list = strings_split(reasons, ' ');
    return strings_contain(&list, text_or(json_string(condition, "reason"), ""));
}

/* Puts counts before the verdict's message. */
static Verdict counted(Verdict verdict, const char *counts, int64_t done, int64_t total) {
    verdict.message = text_empty(verdict.message) ? counts : arena_printf("%s; %s", counts, verdict.message);
    verdict.done = done;
    verdict.total = total;
    return verdict;
}

Verdict judge_ready(const cJSON *object) {
    const cJSON *ready = condition_of(object, "Ready");
    if (!ready || !(is_observed(object) || is_current(object, ready)))
        return unobserved;
    return quote(truth_of(object, "Ready") == TRUTH_TRUE ? OUTCOME_DONE : OUTCOME_UNFINISHED, ready);
}

Verdict judge_tapp(const cJSON *object) {
    static const char spec_faults[] =
        "InvalidSpec TemplateMissing InvalidTemplate TemplateRefused SelectorMismatch InvalidBudget";
    const char *message;
    RolloutState state = tapp_rollout_state(object, &message);
    const cJSON *stalled = condition_of(object, TAPP_STALLED), *ready = condition_of(object, TAPP_READY);
    if (state == ROLLOUT_UNOBSERVED)
        return unobserved;
    if (state == ROLLOUT_STALLED)
        return quote(has_reason(stalled, spec_faults) ? OUTCOME_FAILED : OUTCOME_UNFINISHED, stalled);
    if (has_reason(ready, "Failed"))
        return quote(OUTCOME_FAILED, ready);

    Outcome outcome = state == ROLLOUT_PAUSED ? OUTCOME_PAUSED : OUTCOME_UNFINISHED;
    Verdict verdict = quote(state == ROLLOUT_DONE ? OUTCOME_DONE : outcome, condition_of(object, TAPP_PROGRESSING));
    verdict.done = MIN(json_int(object, "status.updatedReplicas", 0), json_int(object, "status.availableReplicas", 0));
    verdict.total = json_int(object, "spec.replicas", 0);
    return verdict;
}

static long long count_nodes_in(const cJSON *object, const char *phase) {
    long long count = 0;
    JSON_EACH(node, json_get(object, "status.nodes"))
        count += text_equal(json_string(node, "phase"), phase);
    return count;
}

/* An upgrade that has ended stays so, whatever happens to its spec. */
Verdict judge_cluster_upgrade(const cJSON *object) {
    const char *phase = json_string(object, "status.phase");
    Verdict verdict;
    if (text_equal(phase, "Success")) {
        verdict = quote(OUTCOME_DONE, condition_of(object, "Complete"));
    } else if (text_equal(phase, "Failed")) {
        verdict = quote(OUTCOME_FAILED, condition_of(object, "Failed"));
    } else if (phase && is_observed(object)) {
        const cJSON *progressing = condition_of(object, "Progressing");
        verdict = quote(has_reason(progressing, "Paused") ? OUTCOME_PAUSED : OUTCOME_UNFINISHED, progressing);
    } else {
        return unobserved;
    }
    long long upgraded = json_int(object, "status.upgradedNodes", 0),
              failed = json_int(object, "status.failedNodes", 0);
    long long total = upgraded + failed + json_int(object, "status.waitingNodes", 0) +
                      count_nodes_in(object, "Draining") + count_nodes_in(object, "InProgress");
    if (total == 0 || verdict.outcome != OUTCOME_UNFINISHED)
        return verdict;
    const char *failures = failed ? arena_printf(", and %lld failed", failed) : "";
    return counted(verdict, arena_printf("%lld of %lld nodes are upgraded%s", upgraded, total, failures),
                   upgraded + failed, total);
}

/* The first condition of the present generation that says that a control plane is not at rest. */
static const cJSON *find_unrest(const cJSON *object) {
    static const struct {
        const char *type;
        Truth when;
    } signs[] = {
        {"Paused", TRUTH_TRUE},
        {"Blocked", TRUTH_TRUE},
        {"WorkloadReachable", TRUTH_FALSE},
        {"CertificatesAvailable", TRUTH_FALSE},
        {"Remediating", TRUTH_TRUE},
        {"ScalingUp", TRUTH_TRUE},
        {"ScalingDown", TRUTH_TRUE},
        {"RollingOut", TRUTH_TRUE},
        {"Available", TRUTH_FALSE},
        {"Available", TRUTH_UNKNOWN},
        {"EtcdClusterHealthy", TRUTH_FALSE},
        {"ControlPlaneComponentsHealthy", TRUTH_FALSE},
        {"MachinesReady", TRUTH_FALSE},
    };
    ARRAY_EACH(sign, signs) {
        const cJSON *condition = condition_of(object, sign->type);
        if (condition && truth_of(object, sign->type) == sign->when && is_current(object, condition))
            return condition;
    }
    return NULL;
}

/* A kubelet may add a suffix of its build to the version. */
static bool same_release(const char *running, const char *wanted) {
    const char *rest = wanted ? text_after(running, arena_copy(wanted, strcspn(wanted, "+"))) : NULL;
    return rest && (!*rest || *rest == '+' || *rest == '-');
}

/* Machines learn that they are out of date a moment after the edit, so the version is compared too. */
Verdict judge_control_plane(const cJSON *object) {
    if (object_annotation(object, CLUSTER_API_PAUSED))
        return (Verdict){OUTCOME_PAUSED, "Paused", "it has the annotation " CLUSTER_API_PAUSED};
    const cJSON *unrest = find_unrest(object);
    if (!unrest && !is_observed(object))
        return unobserved;
    if (has_reason(unrest, "InvalidSpec"))
        return quote(OUTCOME_FAILED, unrest);
    if (has_reason(unrest, "Paused")) /* or the annotation has only just gone */
        return (Verdict){OUTCOME_UNFINISHED, "Paused", "kcpd reports a pause; see spec.paused of its Cluster"};

    long long wanted = json_int(object, "spec.replicas", 1), present = json_int(object, "status.replicas", 0);
    long long updated = json_int(object, "status.upToDateReplicas", 0);
    long long available = json_int(object, "status.availableReplicas", 0);
    const char *lowest = json_string(object, "status.version"), *target = json_string(object, "spec.version");
    Verdict verdict = {OUTCOME_DONE, "Available"};
    if (unrest)
        verdict = quote(OUTCOME_UNFINISHED, unrest);
    else if (present != wanted || updated != wanted || available != wanted ||
             truth_of(object, "Available") != TRUTH_TRUE)
        verdict = (Verdict){OUTCOME_UNFINISHED, "WaitingForMachines"};
    else if (!same_release(lowest, target))
        verdict = (Verdict){OUTCOME_UNFINISHED, "WaitingForMachines",
                            arena_printf("a Machine is not yet at %s", text_or(target, "the version"))};
    const char *counts = arena_printf("%lld of %lld Machines are up to date, and %lld of %lld are available", updated,
                                      wanted, available, present);
    return counted(verdict, counts, MIN(updated, available), wanted);
}

Verdict judge_onecloud(const cJSON *object) {
    Verdict verdict = judge_ready(object);
    if (verdict.reason == unobserved.reason)
        return verdict;
    if (has_reason(condition_of(object, "Ready"), "InvalidSpec UpgradeHalted"))
        verdict.outcome = OUTCOME_FAILED;
    if (truth_of(object, "ChangesHeld") == TRUTH_TRUE)
        verdict.message = arena_printf("%s%ssome changes await approval; see the condition ChangesHeld",
                                       text_or(verdict.message, ""), text_empty(verdict.message) ? "" : "; ");
    long long total = 0, normal = 0;
    JSON_EACH(component, json_member(object, "status"))
        if (json_member(component, "deployment")) {
            total++;
            normal += text_equal(json_string(component, "phase"), "Normal");
        }
    return total
               ? counted(verdict, arena_printf("%lld of %lld Deployments are up to date", normal, total), normal, total)
               : verdict;
}

Verdict verdict_of(Judge *judge, const cJSON *object) {
    const char *deleted = json_string(object, "metadata.deletionTimestamp");
    Verdict verdict =
        deleted ? (Verdict){OUTCOME_DELETED, "Deleting", "it is being deleted", time_parse(deleted)} : judge(object);
    verdict.reason = text_or(verdict.reason, "Unknown");
    verdict.message = text_or(verdict.message, "");
    return verdict;
}
