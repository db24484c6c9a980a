/* What becomes of claims and revisions. */
#include "claims.h"
#include "history.h"
#include "samples.h"
#include "tapp/rollout.h"

PLAIN_SUITE(children);

static const TappRecord tapp_record = {0};
static const Entry tapp = {.kind = &kind_tapp, .name = "web", .uid = "ours", .created = NOW, .record = &tapp_record};

static const char *summary_of(const ClaimPlan *plan, const Scene *scene) {
    static const char *const steps[] = {
        [CLAIM_STEP_CREATE] = "create", [CLAIM_STEP_EXPAND] = "expand", [CLAIM_STEP_DELETE] = "delete"};
    if (scene->instances[0].obstacle)
        return "wait";
    if (plan->steps.count > 0)
        return steps[plan->steps.items[0].type];
    return plan->adopt.count > 0 ? "adopt" : plan->release.count > 0 ? "release" : "";
}

#define POLICY(members) "persistentVolumeClaimRetentionPolicy: {" members "}"
#define OURS "{\"app\":\"web\"}"

Test(children, only_a_claim_that_is_clearly_ours_is_changed) {
    static const struct {
        const char *why, *spec, *pods, *owner;
        ClaimRecord claim;
        bool is_new;
        const char *want;
    } rows[] = {
        {"too small", "replicas: 1", ".", "ours", {OURS, .bound = true}, false, "expand"},
        {"not bound", "replicas: 1", ".", "ours", {OURS}, false, ""},
        {"larger", "replicas: 1", ".", "ours", {OURS, {9}, .bound = true}, false, ""},
        {"a user's own", "replicas: 1", ".", NULL, {OURS, .bound = true}, false, ""},
        {"an orphan beside an orphaned pod", "replicas: 1", ".", NULL, {OURS}, true, "adopt"},
        {"left by a StatefulSet", "replicas: 1", "-", NULL, {OURS}, true, ""},
        {"left by a TApp of ours", "replicas: 1", "-", NULL, {OURS, .made_by_tappd = true}, true, "adopt"},
        {"an orphan with other labels", "replicas: 1", ".", NULL, {"{}"}, true, ""},
        {"to be retained", "replicas: 1, " POLICY("whenDeleted: Retain"), ".", "ours", {OURS}, false, "release"},
        {"scaled away", "replicas: 0", "-", "ours", {OURS}, false, ""},
        {"scaled away, on request", POLICY("whenScaled: Delete"), "-", "ours", {OURS}, false, "delete"},
        {"its pod is still there", POLICY("whenScaled: Delete"), "d", "ours", {OURS}, false, ""},
        {"killed",
         "replicas: 1, statuses: {'0': Killed}, " POLICY("whenScaled: Delete"),
         "-",
         "ours",
         {OURS},
         false,
         ""},
        {"a predecessor's", "replicas: 1", "-", "earlier", {OURS}, true, "wait"},
        {"lost", "replicas: 1", "-", "ours", {OURS, .lost = true}, false, "wait"},
    };
    ARRAY_EACH(row, rows) {
        Scene scene = sample_scene(sample_spec(arena_printf("%s, volumeClaimTemplates: [{metadata: {name: d}, spec:"
                                                            " {resources: {requests: {storage: 5}}}}], " WEB,
                                                            row->spec)),
                                   row->pods);
        Entry claim = {
            .name = "d-web-0", .owner = {kind_tapp.api_version, "TApp", "web", row->owner}, .record = &row->claim};
        if (!row->owner)
            claim.owner = (Owner){0};
        Entries found = {0};
        VEC_PUSH(&found, &claim);
        ClaimPlan plan = claims_plan(&tapp, &scene, &found, row->is_new);
        cr_expect_str_eq(summary_of(&plan, &scene), row->want, "%s", row->why);
    }
}

static void add_revision(Entries *found, const char *name, int64_t number) {
    Entry entry = {
        .name = name, .owner.uid = "ours", .record = arena_copy(&(RevisionRecord){number}, sizeof(RevisionRecord))};
    VEC_PUSH(found, arena_copy(&entry, sizeof entry));
}

Test(children, the_oldest_revisions_expire_but_never_the_current_one) {
    Scene scene = sample_scene(sample_spec("replicas: 1, revisionHistoryLimit: 1, " WEB), "i");
    Plan plan = plan_instances(&scene);
    Entries found = {0};
    add_revision(&found, "web-c", 3);
    add_revision(&found, "web-a", 1);
    add_revision(&found, "web-b", 2);
    History history = history_plan(&tapp, scene.spec, &plan, &found, "web-a");
    cr_expect(history.create && history.number == 4);
    cr_expect_str_eq(history.current, "web-a");
    cr_assert_eq(history.expired.count, 1);
    cr_expect_str_eq(history.expired.items[0]->name, "web-b");

    add_revision(&found, history.update, 4);
    history = history_plan(&tapp, scene.spec, &(Plan){0}, &found, "web-a");
    cr_expect(!history.create && !history.renumber);
    cr_expect_str_eq(history.current, history.update);
}

Test(children, a_revision_restores_templates_and_pins_and_nothing_else) {
    const cJSON *data = tapp_revision_data(yaml("{replicas: 1, template: {v: 1}, templatePool: {a: {v: 1}, b: {v: 1}},"
                                                " templates: {'0': a}}"));
    cr_expect(json_equal(data, yaml("{spec: {defaultTemplateName: default, template: {v: 1}, templatePool: {a: {v: 1}},"
                                    " templates: {'0': a}}}")));
    const cJSON *spec = yaml("{replicas: 5, template: {w: 2}, templatePool: {b: {v: 2}}, templates: {'1': b}}");
    cr_expect(
        json_equal(tapp_revision_restore(spec, data),
                   yaml("{replicas: 5, template: {v: 1}, templatePool: {a: {v: 1}, b: {v: 2}}, templates: {'0': a}}")));
}
