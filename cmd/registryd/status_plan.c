/* Builds a Registry's status from one shard's tally and the other shards' stored entries. */
#include "status_plan.h"
#include "base/clock.h"
#include "base/text.h"
#include "kube/conditions.h"

#define REASON_SYNCED "Synced"
#define REASON_PROGRESSING "Progressing"
#define REASON_RENEWAL_FAILED "RenewalFailed"

void tally_add(Tally *tally, const char *namespace, Coverage coverage, const Problem *obstacle) {
    tally->namespaces += coverage != COVERAGE_UNWANTED;
    tally->ready += coverage == COVERAGE_DONE;
    if (coverage != COVERAGE_BLOCKED || ++tally->blocked > PROBLEMS_PER_SHARD)
        return;
    if (!tally->problems)
        tally->problems = cJSON_CreateArray();
    const char *reason = obstacle->type == PROBLEM_NAME_TAKEN ? "NameTaken" : "WriteRefused";
    cJSON_AddItemToArray(tally->problems, json_make("{'namespace': %s, 'reason': %s, 'message': %s}", namespace, reason,
                                                    obstacle->message));
}

/* An entry written under another number of shards counts other namespaces, so it is not this shard's. */
static const cJSON *stored_entry(const StatusView *view, unsigned shard) {
    JSON_EACH(entry, json_get(view->current, "shards")) {
        if (json_int(entry, "shard", -1) == shard && json_int(entry, "of", 0) == view->shards)
            return entry;
    }
    return NULL;
}

static bool is_up_to_date(const StatusView *view, const cJSON *entry) {
    return json_int(entry, "observedGeneration", -1) == view->generation;
}

static const cJSON *own_entry(const StatusView *view) {
    const Tally *tally = &view->tally;
    return json_make("{'shard': %d, 'of': %d, 'observedGeneration': %lld, 'namespaces': %d, 'readyNamespaces': %d,"
                     " 'blockedNamespaces': %d, 'problems': %p}",
                     (int)view->shard, (int)view->shards, (long long)view->generation, tally->namespaces, tally->ready,
                     tally->blocked, tally->problems);
}

typedef struct Totals {
    cJSON *entries;
    long long namespaces, ready, blocked;
    unsigned shards_up_to_date;
    const cJSON *first_problem;
} Totals;

static Totals add_up(const StatusView *view, const cJSON *own) {
    Totals totals = {.entries = cJSON_CreateArray()};
    for (unsigned shard = 0; shard < view->shards; shard++) {
        const cJSON *entry = shard == view->shard ? own : stored_entry(view, shard);
        if (!entry)
            continue;
        cJSON_AddItemToArray(totals.entries, json_copy(entry));
        totals.namespaces += json_int(entry, "namespaces", 0);
        if (!is_up_to_date(view, entry))
            continue;
        totals.shards_up_to_date++;
        totals.ready += json_int(entry, "readyNamespaces", 0);
        totals.blocked += json_int(entry, "blockedNamespaces", 0);
        if (!totals.first_problem)
            totals.first_problem = json_first(json_get(entry, "problems"));
    }
    return totals;
}

static Condition not_ready(const char *reason, const char *message) {
    return (Condition){"Ready", TRUTH_FALSE, reason, message};
}

static Condition judge(const StatusView *view, const Totals *totals) {
    const RegistryFault *fault = &view->registry->fault;
    int64_t expires = view->registry->token.expires;
    if (text_equal(fault->reason, REASON_TOKEN_PENDING) && view->renewal_failure)
        return not_ready(REASON_RENEWAL_FAILED, view->renewal_failure);
    if (fault->reason)
        return not_ready(fault->reason, fault->message);
    if (expires > 0 && view->now >= expires)
        return not_ready("TokenExpired",
                         arena_printf("the token expired at %s: %s", time_format(expires),
                                      text_or(view->renewal_failure, "renewing it needs a working AWS key")));
    if (totals->first_problem) {
        const char *message = text_or(json_string(totals->first_problem, "message"), "");
        if (totals->blocked > 1)
            message = arena_printf("%lld namespaces are blocked; the first: %s", totals->blocked, message);
        return not_ready(text_or(json_string(totals->first_problem, "reason"), "WriteRefused"), message);
    }
    if (totals->shards_up_to_date < view->shards)
        return not_ready(REASON_PROGRESSING,
                         arena_printf("%u of %u shards have reported", totals->shards_up_to_date, view->shards));
    if (totals->ready < totals->namespaces)
        return not_ready(REASON_PROGRESSING, "the pull Secret is being written");
    if (view->renewal_failure)
        return (Condition){
            "Ready", TRUTH_TRUE, REASON_RENEWAL_FAILED,
            arena_printf("the token works until %s, but: %s", time_format(expires), view->renewal_failure)};
    return (Condition){"Ready", TRUTH_TRUE, REASON_SYNCED, "every selected namespace has the pull Secret"};
}

static bool is_trouble(const char *reason) {
    return !text_equal(reason, REASON_SYNCED) && !text_equal(reason, REASON_PROGRESSING) &&
           !text_equal(reason, REASON_TOKEN_PENDING);
}

StatusPlan status_plan(const StatusView *view) {
    const Tally *tally = &view->tally;
    StatusPlan plan = {.working = !view->registry->fault.reason && tally->ready + tally->blocked < tally->namespaces};

    /* Work in progress is reported only for a new generation or new trouble. So a burst costs few writes, and neither a
     * new namespace nor a restart makes Ready flicker. */
    const cJSON *stored = stored_entry(view, view->shard);
    if (plan.working && is_up_to_date(view, stored) && tally->blocked <= json_int(stored, "blockedNamespaces", 0))
        return plan;

    Totals totals = add_up(view, own_entry(view));
    int64_t expires = view->registry->token.expires;
    plan.status =
        json_make("{'observedGeneration': %lld, 'namespaces': %lld, 'readyNamespaces': %lld,"
                  " 'tokenExpires': %s, 'shards': %p, 'conditions': %p}",
                  (long long)view->generation, totals.namespaces, totals.ready,
                  expires > 0 ? time_format(expires) : NULL, totals.entries, json_get(view->current, "conditions"));
    Condition ready = judge(view, &totals);
    condition_set(plan.status, ready, view->generation, view->now);

    const char *stored_reason = json_string(condition_find(view->current, "Ready"), "reason");
    if (is_trouble(ready.reason) && !text_equal(ready.reason, stored_reason))
        plan.warning = (RegistryFault){ready.reason, ready.message};
    return plan;
}
