/* A Registry's status, from one shard's count and the others' entries. */
#include "status_plan.h"
#include "kube/conditions.h"
#include "samples.h"

PLAIN_SUITE(status_plan);

static Tally tally_of(int done, int pending, int blocked) {
    Tally tally = {0};
    const Problem obstacle = {PROBLEM_NAME_TAKEN, &kind_secret, "pull", "it is taken"};
    tally_add(&tally, "unwanted", COVERAGE_UNWANTED, NULL);
    for (int i = 0; i < done + pending + blocked; i++)
        tally_add(&tally, "team",
                  i < done             ? COVERAGE_DONE
                  : i < done + pending ? COVERAGE_PENDING
                                       : COVERAGE_BLOCKED,
                  &obstacle);
    return tally;
}

/* Plans, stores the result in `view`, and returns such as "True/Synced 3/3", or "unchanged". */
static const char *report(StatusView *view, unsigned shard, Tally tally) {
    view->shard = shard;
    view->tally = tally;
    view->now++;
    StatusPlan plan = status_plan(view);
    if (!plan.status || json_equal(plan.status, view->current))
        return "unchanged";
    view->current = plan.status;
    const cJSON *ready = condition_find(plan.status, "Ready");
    return arena_printf("%s/%s %d/%d%s", json_string(ready, "status"), json_string(ready, "reason"),
                        (int)json_int(plan.status, "readyNamespaces", -1), (int)json_int(plan.status, "namespaces", -1),
                        plan.warning.reason ? " warns" : "");
}

Test(status_plan, follows_the_shards_with_few_writes) {
    static const struct {
        const char *why;
        int64_t generation;
        unsigned shard, shards;
        int done, pending, blocked;
        const char *want;
    } rows[] = {
        {"work begins", 1, 0, 2, 1, 9, 0, "False/Progressing 1/10"},
        {"progress is not written", 1, 0, 2, 5, 5, 0, "unchanged"},
        {"one shard is not all", 1, 0, 2, 10, 0, 0, "False/Progressing 10/10"},
        {"both are done", 1, 1, 2, 4, 0, 0, "True/Synced 14/14"},
        {"the shards agree", 1, 0, 2, 10, 0, 0, "unchanged"},
        {"a new namespace does not flicker", 1, 0, 2, 10, 1, 0, "unchanged"},
        {"trouble shows during work", 1, 1, 2, 2, 1, 1, "False/NameTaken 12/14 warns"},
        {"the other shard repeats no warning", 1, 0, 2, 11, 0, 0, "False/NameTaken 13/15"},
        {"a restart does not hide the trouble", 1, 1, 2, 3, 1, 0, "unchanged"},
        {"it clears", 1, 1, 2, 4, 0, 0, "True/Synced 15/15"},
        {"an edit waits for every shard", 2, 0, 2, 11, 0, 0, "False/Progressing 11/15"},
        {"another number of shards starts afresh", 2, 0, 1, 15, 0, 0, "True/Synced 15/15"},
    };
    Registry registry = sample_registry("pull", LOGIN);
    StatusView view = {.registry = &registry};
    ARRAY_EACH(row, rows) {
        view.generation = row->generation;
        view.shards = row->shards;
        const char *got = report(&view, row->shard, tally_of(row->done, row->pending, row->blocked));
        cr_expect_str_eq(got, row->want, "%s: %s", row->why, got);
    }
}

Test(status_plan, ready_says_whether_pulls_work) {
#define EXPIRING AWS_LOGIN ", authToken: {token: dG9r, endpoint: e, expires: '1970-01-01 00:01:40 +0000 UTC'}"
    static const struct {
        const char *spec, *renewal_failure;
        int64_t now;
        const char *want;
    } rows[] = {
        {"", NULL, 0, "False/InvalidCredentials 1/1 warns"},     {AWS_LOGIN, NULL, 0, "False/TokenPending 1/1"},
        {AWS_LOGIN, "down", 0, "False/RenewalFailed 1/1 warns"}, {EXPIRING, NULL, 98, "True/Synced 1/1"},
        {EXPIRING, "down", 98, "True/RenewalFailed 1/1 warns"},  {EXPIRING, "down", 99, "False/TokenExpired 1/1 warns"},
    };
    ARRAY_EACH(row, rows) {
        Registry registry = sample_registry("pull", row->spec);
        StatusView view = {&registry, 1, NULL, row->renewal_failure, .shards = 1, .now = row->now};
        const char *got = report(&view, 0, tally_of(1, 0, 0));
        cr_expect_str_eq(got, row->want, "%s, not %s", got, row->want);
    }
}

Test(status_plan, many_problems_are_counted_and_few_are_listed) {
    Registry registry = sample_registry("pull", LOGIN);
    StatusView view = {&registry, 1, .shards = 1};
    report(&view, 0, tally_of(0, 0, 1000));
    cr_expect_eq(cJSON_GetArraySize(json_get(json_first(json_get(view.current, "shards")), "problems")), 5);
    cr_expect_str_eq(json_string(condition_find(view.current, "Ready"), "message"),
                     "1000 namespaces are blocked; the first: it is taken");
}
