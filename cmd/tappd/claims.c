#include "claims.h"

#include "base/text.h"
#include "tapp/names.h"

typedef struct ClaimPlanner {
    const Entry *tapp;
    Scene *scene;
    bool inherits; /* it is new, and has found the pods of an earlier TApp */
    ClaimPlan plan;
} ClaimPlanner;

/* A claim gets only the selector's matchLabels, so its expressions do not count. */
static bool has_our_labels(const Spec *spec, const ClaimRecord *claim) {
    JsonText labels = {claim->labels, claim->labels ? strlen(claim->labels) : 0};
    const cJSON *wanted = json_member(spec->selector_source, "matchLabels");
    JSON_EACH(label, wanted)
        if (!scan_is(scan_member(labels, label->string), text_or(cJSON_GetStringValue(label), "")))
            return false;
    return json_first(wanted) || claim->made_by_tappd;
}

/* An adopted claim is deleted with the TApp, and an unowned one may be a user's own or a StatefulSet's. */
static bool is_our_orphan(const ClaimPlanner *planner, const Entry *entry) {
    const Spec *spec = planner->scene->spec;
    const ClaimRecord *claim = entry->record;
    return !entry->owner.uid && has_our_labels(spec, claim) &&
           (claim->made_by_tappd || planner->inherits || spec->when_deleted != RETENTION_UNSET);
}

static const char *why_unusable(const Entry *tapp, const Entry *entry) {
    if (entry->deleted)
        return "is being deleted; a new one is made once it is gone";
    if (((const ClaimRecord *)entry->record)->lost)
        return "has lost its volume; restore the volume, or delete the claim";
    if (kind_is(&kind_tapp, entry->owner.api_version, entry->owner.kind) && text_equal(entry->owner.name, tapp->name) &&
        !entry_owned_by(entry, tapp))
        return "belongs to a deleted TApp of this name, and will be collected with it; to keep it, remove its "
               "ownerReferences";
    return NULL;
}

static void note_obstacle(Scene *scene, int id, const Entry *entry, const char *why) {
    if (id >= scene->count || scene->instances[id].obstacle)
        return;
    Problem *problem = arena_alloc(sizeof *problem);
    problem_note(problem, "ClaimUnusable", "instance %d gets no new pod: its claim %s %s", id, entry->name, why);
    scene->instances[id].obstacle = problem;
}

static void plan_existing(ClaimPlanner *planner, const ClaimTemplate *template, const Entry *entry) {
    Scene *scene = planner->scene;
    const Spec *spec = scene->spec;
    const ClaimRecord *claim = entry->record;
    ClaimPlan *plan = &planner->plan;
    const char *why = why_unusable(planner->tapp, entry);
    if (why)
        note_obstacle(scene, claim->id, entry, why);
    bool owned = entry_owned_by(entry, planner->tapp);
    if (entry->deleted || !(owned || is_our_orphan(planner, entry)))
        return;

    bool has_pod = claim->id < scene->count && scene->instances[claim->id].pod;
    if (owned == (spec->when_deleted == RETENTION_RETAIN))
        VEC_PUSH(owned ? &plan->release : &plan->adopt, entry);
    else if (claim->id >= spec->replicas && !has_pod && spec->when_scaled == RETENTION_DELETE)
        VEC_PUSH(&plan->steps, (ClaimStep){CLAIM_STEP_DELETE, template, claim->id, entry});
    else if (claim->id < spec->replicas && claim->bound && quantity_compare(&claim->size, &template->size) < 0)
        VEC_PUSH(&plan->steps, (ClaimStep){CLAIM_STEP_EXPAND, template, claim->id, entry});
}

/* A pod whose claim vanished before it was scheduled would wait for ever. */
static void plan_vanished(ClaimPlanner *planner, const ClaimTemplate *template, uint32_t bit) {
    const Scene *scene = planner->scene;
    for (int id = 0; id < scene->spec->replicas; id++) {
        const Pod *pod = scene->instances[id].pod;
        if (planner->plan.missing[id] & bit && pod && !pod->dying && pod->phase == PHASE_PENDING &&
            pod_mounts(pod, template->name) && instance_wanted(scene, id))
            VEC_PUSH(&planner->plan.steps, (ClaimStep){CLAIM_STEP_CREATE, template, id});
    }
}

static int compare_steps(const void *a, const void *b) {
    const ClaimStep *first = a, *second = b;
    return first->id != second->id ? first->id - second->id : (int)(first->template - second->template);
}

static bool has_older_pod(const Entry *tapp, const Scene *scene) {
    for (int id = 0; id < scene->count; id++)
        if (scene->instances[id].pod && scene->instances[id].pod->created < tapp->created)
            return true;
    return false;
}

ClaimPlan claims_plan(const Entry *tapp, Scene *scene, const Entries *found, bool is_new) {
    const Spec *spec = scene->spec;
    ClaimPlanner planner = {tapp,
                            scene,
                            is_new && has_older_pod(tapp, scene),
                            {.missing = arena_array((size_t)spec->replicas, sizeof(uint32_t))}};
    for (size_t i = 0; i < spec->claims.count; i++) {
        uint32_t bit = UINT32_C(1) << i;
        for (int id = 0; id < spec->replicas; id++)
            planner.plan.missing[id] |= bit;
        VEC_EACH(entry, &found[i]) {
            int id = ((const ClaimRecord *)(*entry)->record)->id;
            if (id < spec->replicas)
                planner.plan.missing[id] &= ~bit;
            plan_existing(&planner, &spec->claims.items[i], *entry);
        }
        plan_vanished(&planner, &spec->claims.items[i], bit);
    }
    VEC_SORT(&planner.plan.steps, compare_steps);
    return planner.plan;
}
