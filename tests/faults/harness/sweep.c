/* Runs a scenario's cases one after another on one cluster. Each is a process of its own, and starts from a copy of
 * what etcd held after the given steps. A failure ends only its own run. */
#include "faults/harness/run.h"
#include "support/internal/api.h"
#include "support/internal/run.h"
#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>

enum { FAILURE_LIMIT = 10 };

typedef struct Sweep {
    Trial trial;
    const cJSON *start; /* of etcd */
    Cases cases;
    int runs;
} Sweep;

typedef struct Outcome {
    const char *folder, *failure;
    const cJSON *result;
} Outcome;

static const char *read_text(const char *path) {
    char *text;
    Error err;
    if (file_read(path, INT32_MAX, &text, NULL, &err) < 0)
        test_fail("%s", err.text);
    return text;
}

static Outcome run_apart(Sweep *sweep, void (*body)(void *trial), const Case *item) {
    if (sweep->start)
        etcd_restore(sweep->start);
    sweep->trial.item = item;
    const char *name = arena_printf("run-%d", ++sweep->runs);
    Outcome outcome = {test_path(name), test_apart(name, body, &sweep->trial)};
    if (!outcome.failure) {
        const char *text = read_text(arena_printf("%s/" RUN_RESULT, outcome.folder));
        outcome.result = json_from((JsonText){text, strlen(text)});
    }
    if (!outcome.failure && !getenv("WATCHBILL_TEST_KEEP"))
        run_remove_folder(outcome.folder);
    return outcome;
}

/* The runner prints the logs in a failed test's own folder. */
static void show_logs(const Outcome *outcome) {
    AUTO(globfree) glob_t logs = {0};
    if (glob(arena_printf("%s/*.log", outcome->folder), 0, NULL, &logs) == 0)
        for (size_t i = 0; i < logs.gl_pathc; i++)
            test_file(arena_printf("%s-%s", basename(outcome->folder), basename(logs.gl_pathv[i])), "%s",
                      read_text(logs.gl_pathv[i]));
}

static const cJSON *run_without_faults(Sweep *sweep, void (*body)(void *trial)) {
    Outcome outcome = run_apart(sweep, body, &(Case){FAULT_NONE});
    if (outcome.failure) {
        show_logs(&outcome);
        test_fail("without any fault: %s", outcome.failure);
    }
    return outcome.result;
}

static Sweep begin(const Scenario *scenario, const char *seed) {
    const Subject *subject = scenario->subject;
    cluster_grant(read_text(arena_printf(SOURCE_DIR "/manifests/rbac/%s.yaml", subject->daemon)));
    const char *account = arena_printf("watchbill-system/watchbill-%s", subject->daemon);
    /* A whole sweep can outlast a token's usual hour. */
    const cJSON *token = api_demand("POST", arena_printf("%s/token", api_path("ServiceAccount", account)), SEND_JSON,
                                    json_make("{'spec': {'expirationSeconds': 604800}}"));
    Sweep sweep = {.trial = {scenario, json_string(token, "status.token"), .patience = PATIENCE}};
    if (subject->prepare)
        subject->prepare();
    if (!subject->repeats_given)
        sweep.trial.saved = json_get(run_without_faults(&sweep, run_given), "saved");
    sweep.start = etcd_save();
    const cJSON *clean = run_without_faults(&sweep, run_steps);
    sweep.trial.clean = json_get(clean, "state");
    sweep.cases =
        cases_list(json_get(clean, "points"), arena_printf("%s %s %s", subject->daemon, scenario->name, seed));
    return sweep;
}

static void log_line(const Scenario *scenario, const char *verdict, const char *detail) {
    const char *path = getenv("WATCHBILL_FAULT_LOG");
    FILE *file = text_empty(path) ? NULL : fopen(path, "ae");
    if (!file)
        return;
    fprintf(file, "%s\t%s\t%s\t%s\n", scenario->subject->daemon, scenario->name, verdict, detail);
    fclose(file);
}

/* Whether the log, which `scripts/test --continue` keeps, says that the case has struck and passed. */
static bool has_passed(const Scenario *scenario, const Case *item) {
    const char *path = getenv("WATCHBILL_FAULT_LOG");
    const char *line = arena_printf("%s\t%s\tpassed\t%s\n", scenario->subject->daemon, scenario->name, item->name);
    return !text_empty(path) && strstr(read_text(path), line);
}

static int64_t sample_size(void) {
    const char *text = getenv("WATCHBILL_FAULT_SAMPLE");
    int64_t size = INT32_MAX;
    if (!text_empty(text) && (!text_to_int(text, &size) || size < 1))
        test_fail("WATCHBILL_FAULT_SAMPLE: \"%s\" is no count; write a number above 0", text);
    return size;
}

void scenario_sweep(const Scenario *scenario) {
    const char *pattern = text_or(getenv("WATCHBILL_FAULT_CASE"), "*");
    int64_t sample = sample_size();
    Sweep sweep = begin(scenario, text_or(getenv("WATCHBILL_FAULT_SEED"), "1"));
    cr_assert_gt(sweep.cases.count, 0, "the scenario has nothing to strike");
    log_line(scenario, "cases", arena_printf("%zu", sweep.cases.count));

    int ran = 0, missed = 0, failed = 0;
    VEC_EACH(item, &sweep.cases) {
        if (ran == sample || failed == FAILURE_LIMIT || fnmatch(pattern, item->name, 0) != 0)
            continue;
        ARENA_SCOPE(scratch);
        if (has_passed(scenario, item))
            continue;
        Outcome outcome = run_apart(&sweep, run_steps, item);
        bool hit = json_bool(outcome.result, "hit", false);
        ran++;
        missed += !outcome.failure && !hit;
        log_line(scenario, outcome.failure ? "failed" : hit ? "passed" : "missed", item->name);
        if (!outcome.failure)
            continue;
        cr_expect_fail("case \"%s\" (%s): %s", item->name, basename(outcome.folder), outcome.failure);
        if (++failed == 1)
            show_logs(&outcome);
    }
    if (ran == 0)
        cr_skip_test("no case that is still to run is named like %s", pattern);
    /* Now and then a run needs one status write less than the clean one did. */
    cr_expect_leq(missed, 10 + ran / 4, "%d of %d runs never made the write that was to be struck", missed, ran);
}

const char *scenario_try(const Scenario *scenario, const char *pattern, uint64_t patience) {
    Sweep sweep = begin(scenario, "");
    sweep.trial.patience = patience;
    VEC_EACH(item, &sweep.cases) {
        if (fnmatch(pattern, item->name, 0) != 0)
            continue;
        Outcome outcome = run_apart(&sweep, run_steps, item);
        cr_assert(outcome.failure || json_bool(outcome.result, "hit", false), "\"%s\" did not strike", item->name);
        return outcome.failure;
    }
    test_fail("no case is named like %s", pattern);
}
