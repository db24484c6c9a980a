/* What becomes of each instance. */
#include "samples.h"
#include "status.h"

PLAIN_SUITE(plan);

#define POOL "templatePool: {b: " TEMPLATE("image: b", "") "}, "

typedef struct Row {
    const char *why, *spec, *pods;
    const char *steps, *states; /* NULL states are not checked */
} Row;

static const char *steps_of(const Plan *plan) {
    static const char *const names[] = {
        [STEP_OPEN_GATE] = "open",     [STEP_CLOSE_GATE] = "close",  [STEP_CREATE] = "create", [STEP_DELETE] = "delete",
        [STEP_FORCE_DELETE] = "force", [STEP_RECREATE] = "recreate", [STEP_UPDATE] = "update"};
    Strings steps = {0};
    VEC_EACH(step, &plan->steps)
        VEC_PUSH(&steps, arena_printf("%s%d", names[step->type], step->id));
    return strings_join(&steps, " ");
}

static void check_row(const Row *row) {
    Scene scene = sample_scene(sample_spec(row->spec), row->pods);
    Plan plan = plan_instances(&scene);
    cr_expect_str_eq(steps_of(&plan), row->steps, "%s: %s", row->why, steps_of(&plan));
    Strings states = {0};
    for (int id = 0; id < scene.count; id++)
        VEC_PUSH(&states, state_name(plan.memories[id].state));
    const char *found = arena_printf("%s = %s", strings_join(&states, " "), state_name(plan.app_state));
    if (row->states)
        cr_expect_str_eq(found, row->states, "%s: %s", row->why, found);
}

Test(plan, instances_are_created_killed_and_removed) {
    static const Row rows[] = {
        {"none", WEB, "", "", " = Pending"},
        {"missing", "replicas: 3, " WEB, "- pg u", "create0 open1", "NotCreated Pending Pending = Running"},
        {"scaled down", "replicas: 1, " WEB, ". . d", "delete1", "Running Running Killing = Running"},
        {"killed", "replicas: 2, statuses: {'0': Killed, '1': Killed}, " WEB, ". -", "delete0",
         "Running Killed = Running"},
        {"revived", "replicas: 1, " WEB, "-:Killed", "create0", "NotCreated = Running"},
        {"only Killed counts", "replicas: 1, statuses: {'0': Succ}, " WEB, ".", ""},
        {"lost node", "replicas: 3, forceDeletePod: true, " WEB, "dl l d", "force0"},
        {"lost node, not asked for", "replicas: 1, " WEB, "dl", ""},
        {"missing template", "replicas: 2, defaultTemplateName: z, " WEB, "x -", ""},
    };
    ARRAY_EACH(row, rows)
        check_row(row);
}

Test(plan, a_completed_pod_migrates_or_finishes_its_instance) {
    static const Row rows[] = {
        {"Always", "replicas: 2, " WEB, "F S", "delete0 delete1", "PodFailed PodSucc = Running"},
        {"OnFailure", "replicas: 2, template: " TEMPLATE("image: a", "restartPolicy: OnFailure"), "F S", "delete0",
         "PodFailed Succ = Running"},
        {"refused by its node", "replicas: 1, " JOB, "Fk", "delete0", "PodFailed = Running"},
        {"neverMigrate", "replicas: 1, neverMigrate: true, " WEB, "Fk", "", "Failed = Failed"},
        {"not saved yet", "replicas: 2, " JOB, "S:Succ S", "", "Succ Succ = Succ"},
        {"saved", "replicas: 2, " JOB, "S:Succ F:Failed", "delete0 delete1", "Succ Failed = Failed"},
        {"kept", "replicas: 1, keepFinishedPods: true, " JOB, "S:Succ", ""},
        {"others run", "replicas: 3, " JOB, "Sx:Succ -:Succ .", "", "Succ Succ Running = Running"},
        {"scaled up", "replicas: 2, " JOB, "-:Succ -", "create1"},
        {"policy changed", "replicas: 2, " WEB, "S:Succ .", "", "Succ Running = Running"},
        {"ended by its deletion", "replicas: 1, " JOB, "Fd:Running", "", "Killing = Running"},
    };
    ARRAY_EACH(row, rows)
        check_row(row);
}

Test(plan, updates_keep_to_their_budgets) {
    static const Row rows[] = {
        {"lowest id first", "replicas: 3, " WEB, ". i i", "update1"},
        {"one is under way", "replicas: 2, " WEB, "cR i", "", "Updating Running = Running"},
        {"one is missing", "replicas: 2, " WEB, "- x", "create0"},
        {"a percentage rounds up", "replicas: 3, updateStrategy: {maxUnavailable: 34%}, " WEB, "x x x",
         "recreate0 recreate1"},
        {"killed ones do not count", "replicas: 2, statuses: {'0': Killed}, " WEB, "- i", "update1"},
        {"a broken pod is free", "replicas: 3, " WEB, "i iu iu", "update1 update2"},
        {"forced first", "replicas: 3, templates: {'1': b, '2': b}, " POOL WEB, "i i i", "update1 update2"},
        {"forced with none available", "replicas: 2, templates: {'1': b}, " POOL WEB, "u iu", "update1"},
        {"forced budget",
         "replicas: 2, templates: {'0': b, '1': b}, updateStrategy: {forceUpdate: {maxUnavailable: 1}}, " POOL WEB,
         "i i", "update0"},
        {"a new default rolls", "replicas: 2, defaultTemplateName: b, " POOL WEB, "i i", "update0"},
        {"a saved name holds", "replicas: 2, defaultTemplateName: b, updateStrategy: {template: default}, " POOL WEB,
         "i i", "update0 update1"},
        {"unreadable budget", "replicas: 2, updateStrategy: {maxUnavailable: many}, " WEB, "iu -", "create1"},
        {"metadata is free", "replicas: 3, " WEB, "m m u", "update0 update1"},
        {"paused", "replicas: 3, updateStrategy: {paused: true}, " WEB, "i m -", "create2"},
        {"paused after the gate closed", "replicas: 1, updateStrategy: {paused: true}, " WEB, "ic", "open0"},
        {"partition", "replicas: 3, updateStrategy: {partition: 2}, " WEB, "i iu i", ""},
        {"a pin ignores the partition", "replicas: 2, templates: {'0': b}, updateStrategy: {partition: 2}, " POOL WEB,
         "i i", "update0"},
        {"not ready for long enough", "replicas: 2, minReadySeconds: 5, " WEB, "n i", ""},
        {"resources", "replicas: 1, " WEB, "r", "recreate0"},
        {"resources on request", "replicas: 1, updateStrategy: {resizeInPlace: true}, " WEB, "ri", "update0"},
        {"a subdomain is lacking", "replicas: 1, serviceName: s, " WEB, "w", "recreate0"},
        {"nothing is lacking", "replicas: 1, " WEB, "w", ""},
        {"a gate that opened early", "replicas: 1, " WEB, "R", "close0"},
    };
    ARRAY_EACH(row, rows)
        check_row(row);
}

Test(plan, a_pod_that_keeps_failing_waits_longer_each_time) {
    static const struct {
        const char *why, *pod;
        int attempt, age, saved;
        int next_attempt, wait; /* -1: for the status */
    } rows[] = {
        {"the count is saved first", "F", 0, 1, 0, 1, -1},
        {"the first time", "F", 0, 1, 1, 1, 0},
        {"the third time", "F", 2, 1, 3, 3, 7},
        {"at most five minutes", "F", 200, 1, 9, 9, 299},
        {"it had run for long", "F", 8, 600, 0, 0, 0},
        {"its template was mended", "Fi", 8, 1, 0, 0, 0},
    };
    ARRAY_EACH(row, rows) {
        Scene scene = sample_scene(sample_spec("replicas: 1, " WEB), row->pod);
        Pod *pod = (Pod *)scene.instances[0].pod;
        pod->attempt = (uint8_t)row->attempt;
        pod->created = NOW - row->age;
        scene.instances[0].saved.attempt = (uint8_t)row->saved;
        Plan plan = plan_instances(&scene);
        cr_expect_eq(plan.memories[0].attempt, row->next_attempt, "%s", row->why);
        cr_expect_str_eq(steps_of(&plan), row->wait == 0 ? "delete0" : "", "%s", row->why);
        cr_expect_eq(plan.wake_at, row->wait > 0 ? NOW + row->wait : 0, "%s", row->why);
    }
}

Test(plan, the_status_patch_holds_only_what_changed) {
    Scene scene = sample_scene(sample_spec("replicas: 2, " WEB), ". .");
    Plan plan = plan_instances(&scene);
    Report report = {.generation = 3, .now = NOW, .observed = true, .spec = scene.spec, .plan = &plan, .count = 2};
    cJSON *object = yaml("{status: {replicas: 9, statuses: {'0': Running, '1': Pending, '7': Killing, x: Succ}}}");
    SavedStatus saved = status_read(json_print(json_get(object, "status")));
    cJSON *patch = status_patch(&saved, &report);
    cr_expect_str_eq(json_print_sorted(json_get(patch, "status.statuses")),
                     "{\"1\":\"Running\",\"7\":null,\"x\":null}");
    json_merge(object, patch);
    saved = status_read(json_print(json_get(object, "status")));
    cr_expect_null(status_patch(&saved, &report));
}
