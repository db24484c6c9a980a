/* Creates pods, each after its claims, and tends the claims and revisions that exist. */
#include "base/text.h"
#include "bodies.h"
#include "keys.h"
#include "tapp/names.h"
#include "work.h"

/* One instance's pod, or one step on a claim. */
typedef struct Job {
    Work *work;
    int id;
    Ramp *ramp;
    unsigned round;
    const Template *template;
    const ClaimStep *claim;
    struct Job *pod; /* that waits for this claim */
    bool failed;
} Job;

static int fail_round(Job *job, const char *reason, int result, const Error *err) {
    if (job->ramp->failed_round == 0)
        job->ramp->failed_round = job->round;
    if (job->pod)
        job->pod->failed = true;
    return work_note(job->work, job->id, reason, result, err);
}

static int build_pod(Pass *pass, void *params, KubeRequest *request, UNUSED Error *err) {
    const Job *job = params;
    const App *app = job->work->app;
    if (job->failed || !ramp_allows(job->ramp, job->round))
        return ACTION_SKIP;
    int attempt = app->scene.instances[job->id].saved.attempt;
    *request = (KubeRequest){.verb = KUBE_CREATE,
                             .kind = &kind_pod,
                             .namespace = pass->namespace,
                             .body = body_pod(entry_ref(app->entry), &app->spec, job->template, job->id, attempt),
                             .metadata_only = true};
    return 0;
}

/* The cache shows only pods with the id label, so any other holder of the name first shows here. */
static int explain_existing(Pass *pass, const Job *job, const char *name, Error *err) {
    cJSON *pod;
    KubeRequest request = {.kind = &kind_pod, .namespace = pass->namespace, .name = name, .metadata_only = true};
    int r = kube_fetch(pass->kube, &request, &pod, err);
    if (r < 0)
        return r == KUBE_NOT_FOUND ? KUBE_CONFLICT : r;
    if (id_parse(object_label(pod, ID_LABEL)) == job->id)
        return error_set(err, KUBE_CONFLICT, "pod %s exists, and the cache has yet to show it", name);
    if (text_equal(json_string(object_controller(pod), "uid"), job->work->app->entry->uid)) {
        r = error_set(err, KUBE_EXISTS, "pod %s has lost its label " ID_LABEL "=%d; restore it, or delete the pod",
                      name, job->id);
        return work_note(job->work, job->id, "PodRelabelled", r, err);
    }
    r = error_set(err, KUBE_EXISTS, "pod %s is not this TApp's; its instance waits until it is gone", name);
    return work_note(job->work, job->id, "NameTaken", r, err);
}

static int finish_pod(Pass *pass, void *params, int result, UNUSED const KubeReply *reply, Error *err) {
    Job *job = params;
    const char *name = pod_name(pass->name, job->id);
    if (result == KUBE_EXISTS)
        return explain_existing(pass, job, name, err);
    if (result < 0)
        return fail_round(job, "FailedCreate", result, err);
    work_tally(job->work, DEED_CREATE, arena_printf("Instance: %s", name));
    return 0;
}

static int build_claim(Pass *pass, void *params, KubeRequest *request, UNUSED Error *err) {
    const Job *job = params;
    const App *app = job->work->app;
    const ClaimStep *step = job->claim;
    if (!ramp_allows(job->ramp, job->round))
        return ACTION_SKIP;
    *request = (KubeRequest){.kind = &kind_claim, .namespace = pass->namespace, .metadata_only = true};
    if (step->type == CLAIM_STEP_CREATE) {
        request->verb = KUBE_CREATE;
        request->body = body_claim(entry_ref(app->entry), &app->spec, step->template, step->id);
        return 0;
    }
    request->verb = step->type == CLAIM_STEP_DELETE ? KUBE_DELETE : KUBE_MERGE_PATCH;
    request->name = step->entry->name;
    request->uid = step->entry->uid;
    request->version = step->entry->version;
    if (step->type == CLAIM_STEP_EXPAND)
        request->body =
            json_make("{'spec': {'resources': {'requests': {'storage': %s}}}}", quantity_format(&step->template->size));
    return 0;
}

static const struct {
    const char *action, *verb, *failure;
    Deed deed;
} claim_steps[] = {
    [CLAIM_STEP_CREATE] = {"create-claim", "create", "FailedCreate", DEED_CREATE_CLAIM},
    [CLAIM_STEP_EXPAND] = {"expand-claim", "expand", "FailedUpdate", DEED_UPDATE},
    [CLAIM_STEP_DELETE] = {"delete-claim", "delete", "FailedDelete", DEED_DELETE},
};

static int finish_claim(Pass *pass, void *params, int result, UNUSED const KubeReply *reply, Error *err) {
    Job *job = params;
    const ClaimStep *step = job->claim;
    const char *verb = claim_steps[step->type].verb, *failure = claim_steps[step->type].failure;
    const char *claim = claim_name(step->template->name, pass->name, step->id), *pod = pod_name(pass->name, step->id);
    if (result >= 0) {
        work_tally(job->work, claim_steps[step->type].deed,
                   arena_printf("%s Claim %s Pod %s in TApp %s success", verb, claim, pod, pass->name));
        return 0;
    }
    if (result == KUBE_EXISTS || (result == KUBE_NOT_FOUND && step->entry))
        result = KUBE_CONFLICT; /* the next pass sees what state it is in */
    if (result != KUBE_CONFLICT && result != KUBE_FENCED)
        pass_event(pass, entry_ref(job->work->app->entry), EVENT_WARNING, failure,
                   "%s Claim %s for Pod %s in TApp %s failed error: %s", verb, claim, pod, pass->name, err->text);
    return fail_round(job, failure, result, err);
}

static void add_claim_job(Job job, ClaimStep step) {
    job.claim = arena_copy(&step, sizeof step);
    work_add(job.work,
             (Action){.name = claim_steps[step.type].action,
                      .description = arena_printf("%s claim %s", claim_steps[step.type].verb,
                                                  claim_name(step.template->name, job.work->pass->name, step.id)),
                      .params = arena_copy(&job, sizeof job),
                      .build = build_claim,
                      .finish = finish_claim});
}

static void add_round(Work *work, Job *first, const Job *end) {
    const App *app = work->app;
    work_next_batch(work);
    for (Job *job = first; job < end; job++)
        for (size_t i = 0; i < app->spec.claims.count; i++)
            if (app->claims.missing[job->id] & UINT32_C(1) << i)
                add_claim_job((Job){work, job->id, job->ramp, job->round, .pod = job},
                              (ClaimStep){CLAIM_STEP_CREATE, &app->spec.claims.items[i], job->id});
    work_next_batch(work);
    for (Job *job = first; job < end; job++) {
        const char *name = pod_name(work->pass->name, job->id);
        work_add(work, (Action){.name = "create-pod",
                                .description = arena_printf("create pod %s", name),
                                .params = job,
                                .build = build_pod,
                                .finish = finish_pod,
                                .event = work_failure_event(work, "FailedCreate", arena_printf("Instance: %s", name))});
    }
}

/* An instance that the pause or the partition holds back returns as it was. */
static const Template *template_for(const App *app, int id) {
    const Template *earlier = app->earlier && instance_held(&app->spec, id) ? app->earlier->template_of[id] : NULL;
    return earlier && !earlier->problem.reason ? earlier : app->spec.template_of[id];
}

static int compare_jobs(const void *a, const void *b) {
    const Job *first = a, *second = b;
    return first->round != second->round ? (int)first->round - (int)second->round : first->id - second->id;
}

/* Each template has a ramp of its own, so one that the server refuses holds up no other. */
void act_on_creates(Work *work) {
    const App *app = work->app;
    Ramp *ramps = arena_array(app->spec.templates.count, sizeof *ramps);
    size_t *counts = arena_array(app->spec.templates.count, sizeof *counts);
    VEC(Job) jobs = {0};
    VEC_EACH(step, &app->plan.steps) {
        if (step->type != STEP_CREATE)
            continue;
        ptrdiff_t group = app->spec.template_of[step->id] - app->spec.templates.items;
        if (counts[group] < PASS_LIMIT || work->pass->dry_run)
            VEC_PUSH(&jobs,
                     (Job){work, step->id, &ramps[group], ramp_round(counts[group]++), template_for(app, step->id)});
    }
    VEC_SORT(&jobs, compare_jobs);
    for (size_t first = 0, end = 0; first < jobs.count; first = end) {
        while (end < jobs.count && jobs.items[end].round == jobs.items[first].round)
            end++;
        add_round(work, &jobs.items[first], &jobs.items[end]);
    }
}

void act_on_claims(Work *work) {
    const App *app = work->app;
    for (ClaimStepType type = 0; type < COUNT(claim_steps); type++) {
        VEC_EACH(template, &app->spec.claims) {
            Job job = {work, .ramp = arena_alloc(sizeof(Ramp))};
            size_t count = 0;
            VEC_EACH(step, &app->claims.steps) {
                if (step->type != type || step->template != template || (count >= PASS_LIMIT && !work->pass->dry_run))
                    continue;
                if (ramp_round(count) != job.round)
                    work_next_batch(work);
                job.id = step->id;
                job.round = ramp_round(count++);
                add_claim_job(job, *step);
            }
        }
    }
}

static int finish_revision(UNUSED Pass *pass, void *params, int result, UNUSED const KubeReply *reply, Error *err) {
    return work_note(params, REPLICA_LIMIT, "FailedRevision", result == KUBE_NOT_FOUND ? KUBE_CONFLICT : result, err);
}

static void add_revision_request(Work *work, const char *action, KubeRequest request) {
    request.kind = &kind_controller_revision;
    request.namespace = work->pass->namespace;
    request.metadata_only = true;
    work_add(work, (Action){.name = action, .params = work, .request = &request, .finish = finish_revision});
}

/* The server compares a revision's data byte by byte, and a patch rewrites it in the server's own form. Unlike a
 * create, an apply stores that form from the start, so the revision can be renumbered later. */
void act_on_history(Work *work) {
    const App *app = work->app;
    const History *history = &app->history;
    work_next_batch(work);
    if (history->create)
        add_revision_request(work, "create-revision",
                             (KubeRequest){.verb = KUBE_APPLY,
                                           .name = history->update,
                                           .body = body_revision(app->entry, &app->spec, history)});
    if (history->renumber) {
        const char *cause = ((const TappRecord *)app->entry->record)->change_cause;
        add_revision_request(
            work, "renumber-revision",
            (KubeRequest){.verb = KUBE_STRATEGIC_PATCH,
                          .name = history->renumber->name,
                          .version = history->renumber->version,
                          .body = json_make("{'revision': %lld, 'metadata': {'annotations': {%s: %s}}}",
                                            (long long)history->number, CHANGE_CAUSE_ANNOTATION, cause)});
    }
    VEC_EACH(revision, &history->expired)
        add_revision_request(work, "delete-revision",
                             (KubeRequest){.verb = KUBE_DELETE,
                                           .name = (*revision)->name,
                                           .uid = (*revision)->uid,
                                           .version = (*revision)->version});
}
