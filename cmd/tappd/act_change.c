/* Changes pods that exist: stamps, gates, updates in place and deletes. Every write names the pod's UID.
 * Those that interrupt a pod which stays also name its version: one that landed late would be outside the budget.
 * An update is up to four requests: resize the pod, close its gate, read it, patch it. Each is one batch over all pods.
 * The fingerprint changes with the last, so an update that is cut short is planned again. */
#include "bodies.h"
#include "work.h"

typedef struct PodChange {
    Work *work;
    Step step;
    const Entry *pod;
    const Fingerprint *verdict;
    const char *patch;   /* as text, which is far smaller than a tree */
    const char *version; /* from the last reply; NULL before the first */
    bool failed, raced;
    bool refused; /* it cannot be done in place, so the pod is deleted */
} PodChange;

typedef int BuildFn(Pass *pass, void *params, KubeRequest *request, Error *err);
typedef int FinishFn(Pass *pass, void *params, int result, const KubeReply *reply, Error *err);

static KubeRequest request_for(const PodChange *change, KubeVerb verb, const char *subresource, const cJSON *body) {
    return (KubeRequest){.verb = verb,
                         .kind = &kind_pod,
                         .namespace = change->pod->namespace,
                         .name = change->pod->name,
                         .subresource = subresource,
                         .body = body,
                         .uid = change->pod->uid,
                         .metadata_only = verb != KUBE_GET};
}

static KubeRequest locked_patch(const PodChange *change, const char *subresource, const cJSON *body) {
    KubeRequest request = request_for(change, KUBE_STRATEGIC_PATCH, subresource, body);
    request.version = change->version ? change->version : change->pod->version;
    return request;
}

static const Template *template_of(const PodChange *change) {
    return change->work->app->spec.template_of[change->step.id];
}

static bool is_update(const Step *step) {
    return step->type == STEP_UPDATE || step->type == STEP_RECREATE;
}

/* No pod is updated until every verdict of a take-over is stored. */
static bool is_off(const PodChange *change) {
    return change->failed || (is_update(&change->step) && change->work->stamps_missing);
}

static int finish_step(Pass *pass, void *params, int result, const KubeReply *reply, Error *err) {
    PodChange *change = params;
    change->failed |= result < 0;
    change->raced |= result == KUBE_CONFLICT;
    if (result >= 0) {
        ARENA_USE(pass_arena(pass));
        change->version = scan_string(scan_path(reply->body, "metadata.resourceVersion"));
    }
    return result == KUBE_NOT_FOUND ? ACTION_SKIP
                                    : work_note(change->work, change->step.id, "FailedUpdate", result, err);
}

static int build_stamp(UNUSED Pass *pass, void *params, KubeRequest *request, UNUSED Error *err) {
    const PodChange *change = params;
    *request = request_for(change, KUBE_MERGE_PATCH, NULL, patch_stamp(template_of(change), change->verdict));
    return 0;
}

static int finish_stamp(Pass *pass, void *params, int result, const KubeReply *reply, Error *err) {
    ((PodChange *)params)->work->stamps_missing |= result < 0;
    return finish_step(pass, params, result, reply, err);
}

static int build_gate(Pass *pass, void *params, KubeRequest *request, UNUSED Error *err) {
    const PodChange *change = params;
    if (is_off(change))
        return ACTION_SKIP;
    bool open = change->step.type == STEP_OPEN_GATE;
    const cJSON *patch = patch_gate(open, pass->now);
    *request =
        open ? request_for(change, KUBE_STRATEGIC_PATCH, "status", patch) : locked_patch(change, "status", patch);
    request->query = "fieldValidation=Ignore"; /* the body is ours, and the check costs the server time for each pod */
    return 0;
}

static int build_read(UNUSED Pass *pass, void *params, KubeRequest *request, UNUSED Error *err) {
    *request = request_for(params, KUBE_GET, NULL, NULL);
    return is_off(params) ? ACTION_SKIP : 0;
}

static int finish_read(Pass *pass, void *params, int result, const KubeReply *reply, Error *err) {
    PodChange *change = params;
    if (result >= 0) {
        const char *patch = json_print(patch_update(template_of(change), json_from(reply->body), change->step.changes));
        ARENA_USE(pass_arena(pass));
        change->patch = arena_strdup(patch);
    }
    return finish_step(pass, params, result, reply, err);
}

static int build_resize(UNUSED Pass *pass, void *params, KubeRequest *request, UNUSED Error *err) {
    *request = locked_patch(params, "resize", patch_resize(template_of(params)));
    return is_off(params) ? ACTION_SKIP : 0;
}

static int give_up_in_place(Pass *pass, PodChange *change, const char *why) {
    change->refused = true;
    pass_event(pass, entry_ref(change->work->app->entry), EVENT_NORMAL, "Recreating",
               "Instance: %s cannot be updated in place: %s", change->pod->name, why);
    return ACTION_SKIP;
}

/* A quota that has no room for the difference would have none for a new pod, so the old one stays. */
static int finish_resize(Pass *pass, void *params, int result, const KubeReply *reply, Error *err) {
    if (result == KUBE_NOT_SERVED)
        return give_up_in_place(pass, params, "this server cannot resize pods; that needs Kubernetes 1.33 or later");
    if (result == KUBE_INVALID || (result == KUBE_FORBIDDEN && !exceeds_quota(result, err)))
        return give_up_in_place(pass, params, err->text);
    return finish_step(pass, params, result, reply, err);
}

static int build_patch(UNUSED Pass *pass, void *params, KubeRequest *request, UNUSED Error *err) {
    const PodChange *change = params;
    if (is_off(change) || change->refused)
        return ACTION_SKIP;
    *request = locked_patch(change, NULL, record_json(change->patch));
    return 0;
}

/* Only an update that was given its share of the budget may turn into a delete. */
static int finish_patch(Pass *pass, void *params, int result, const KubeReply *reply, Error *err) {
    PodChange *change = params;
    if ((result == KUBE_INVALID || result == KUBE_FORBIDDEN) && step_disrupts(&change->step))
        return give_up_in_place(pass, change, err->text);
    if (result >= 0)
        work_tally(change->work, DEED_UPDATE, arena_printf("Instance: %s", change->pod->name));
    return finish_step(pass, params, result, reply, err);
}

static int build_delete(UNUSED Pass *pass, void *params, KubeRequest *request, UNUSED Error *err) {
    const PodChange *change = params;
    *request = request_for(change, KUBE_DELETE, NULL, NULL);
    request->immediately = change->step.type == STEP_FORCE_DELETE;
    bool off = change->raced || (is_update(&change->step) && change->work->stamps_missing);
    return off || (change->step.type == STEP_UPDATE && !change->refused) ? ACTION_SKIP : 0;
}

static int finish_delete(UNUSED Pass *pass, void *params, int result, UNUSED const KubeReply *reply, Error *err) {
    const PodChange *change = params;
    if (result >= 0)
        work_tally(change->work, DEED_DELETE, arena_printf("instance: %s", change->pod->name));
    return work_note(change->work, change->step.id, "FailedDelete", result, err);
}

/* One kind of request, and the steps that need it. */
typedef struct Stage {
    const char *action;
    const char *description; /* with the pod's name */
    bool (*applies)(const PodChange *change);
    BuildFn *build;
    FinishFn *finish;
} Stage;

typedef VEC(PodChange) PodChanges;

static void add_action(const Stage *stage, PodChange *change, const char *description) {
    bool deletes = stage->build == build_delete;
    const char *subject = arena_printf("%s: %s", deletes ? "instance" : "Instance", change->pod->name);
    work_add(change->work,
             (Action){.name = stage->action,
                      .description = arena_printf(description, change->pod->name),
                      .params = change,
                      .build = stage->build,
                      .finish = stage->finish,
                      .event = work_failure_event(change->work, deletes ? "FailedDelete" : "FailedUpdate", subject)});
}

/* Takes the steps whose type is in the set `types` through the stages, which end with {0}. */
static void add_stages(Work *work, unsigned types, const Stage *stages) {
    PodChanges changes = {0};
    VEC_EACH(step, &work->app->plan.steps)
        if (types & 1U << step->type && (changes.count < PASS_LIMIT || work->pass->dry_run))
            VEC_PUSH(&changes, (PodChange){work, *step, work->app->pods[step->id]});
    for (const Stage *stage = stages; stage->action; stage++) {
        work_next_batch(work);
        VEC_EACH(change, &changes)
            if (!stage->applies || stage->applies(change))
                add_action(stage, change, stage->description);
    }
}

static bool is_ready(const PodChange *change) {
    const Pod *pod = change->pod->record;
    return pod->ready == SIGNAL_TRUE && !pod->dying;
}

static bool changes_images(const PodChange *change) {
    const Pod *pod = change->pod->record;
    return change->step.changes & PART_BIT(PART_IMAGES) && pod->phase == PHASE_RUNNING && pod->gate != SIGNAL_FALSE;
}

static bool changes_resources(const PodChange *change) {
    return change->step.changes & PART_BIT(PART_RESOURCES);
}

static bool is_real(const PodChange *change) {
    return !change->work->pass->dry_run;
}

static bool may_be_refused(const PodChange *change) {
    return is_real(change) && step_disrupts(&change->step);
}

#define CLOSE_GATE(applies) \
    { "close-gate", "close the readiness gate of pod %s", applies, build_gate, finish_step }
#define DELETE_POD(description, applies) \
    { "delete-pod", description, applies, build_delete, finish_delete }

void act_on_gates(Work *work) {
    static const Stage opening[] = {{"open-gate", "open the readiness gate of pod %s", NULL, build_gate, finish_step},
                                    {0}};
    static const Stage closing[] = {CLOSE_GATE(NULL), {0}};
    add_stages(work, 1U << STEP_OPEN_GATE, opening);
    add_stages(work, 1U << STEP_CLOSE_GATE, closing);
}

void act_on_deletes(Work *work) {
    static const Stage forcing[] = {DELETE_POD("delete pod %s at once, as its node is lost", NULL), {0}};
    static const Stage deleting[] = {CLOSE_GATE(is_ready), DELETE_POD("delete pod %s", NULL), {0}};
    add_stages(work, 1U << STEP_FORCE_DELETE, forcing);
    add_stages(work, 1U << STEP_DELETE, deleting);
}

void act_on_updates(Work *work) {
    static const Stage recreating[] = {CLOSE_GATE(is_ready), DELETE_POD("delete pod %s to create it anew", NULL), {0}};
    static const Stage updating[] = {
        {"resize-pod", "resize pod %s", changes_resources, build_resize, finish_resize},
        CLOSE_GATE(changes_images),
        {"read-pod", "read pod %s", is_real, build_read, finish_read},
        {"update-pod", "update pod %s in place", NULL, build_patch, finish_patch},
        DELETE_POD("delete pod %s if it could not be updated in place", may_be_refused),
        {0},
    };
    add_stages(work, 1U << STEP_RECREATE, recreating);
    add_stages(work, 1U << STEP_UPDATE, updating);
}

void act_on_stamps(Work *work) {
    static const Stage stamping = {"stamp-pod", NULL, NULL, build_stamp, finish_stamp};
    const App *app = work->app;
    Strings doubtful = {0};
    VEC_EACH(verdict, &app->verdicts)
        if (verdict->in_doubt)
            VEC_PUSH(&doubtful, app->pods[verdict->id]->name);
    if (doubtful.count > 0)
        pass_event(work->pass, entry_ref(app->entry), EVENT_WARNING, "TakenOverInDoubt",
                   "these pods differ from their template and are kept; delete them to have them made anew: %s",
                   strings_join(&doubtful, ", "));
    work_next_batch(work);
    VEC_EACH(verdict, &app->verdicts) {
        PodChange change = {work, {.id = verdict->id}, app->pods[verdict->id], &verdict->fingerprint};
        add_action(&stamping, arena_copy(&change, sizeof change),
                   verdict->outdated ? "annotate pod %s as outdated" : "annotate pod %s as current");
    }
}
