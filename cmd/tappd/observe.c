#include "observe.h"

#include "base/clock.h"
#include "bodies.h"
#include "keys.h"
#include "runtime/adopt.h"
#include "tapp/rollout.h"

/* A lazy cache that turns out empty fires no trigger, so a pass that waits for one looks again. */
#define CACHE_POLL (200 * MSEC)
#define REFUSAL_POLL (15 * SECOND)

/* Siblings nearly always have the same labels, so the selector runs once for each run of equal ones. */
typedef struct Matcher {
    const Selector *selector;
    const char *labels;
    bool matched;
} Matcher;

static bool matches(Matcher *matcher, const char *labels) {
    if (!matcher->labels || !text_equal(matcher->labels, labels)) {
        matcher->labels = labels;
        matcher->matched = selector_matches_text(matcher->selector, (JsonText){labels, strlen(labels)});
    }
    return matcher->matched;
}

static const Problem *name_taken(const App *app, const Entry *pod) {
    Problem *problem = arena_alloc(sizeof *problem);
    if (entry_owned_by(pod, app->entry))
        problem_note(problem, "PodRelabelled",
                     "pod %s no longer matches the selector %s; restore its labels, or delete it", pod->name,
                     app->spec.selector_text);
    else
        problem_note(problem, "NameTaken", "pod %s is not this TApp's; its instance waits until it is gone", pod->name);
    return problem;
}

static void place_pod(App *app, const Entry *entry, Matcher *matcher) {
    const Pod *pod = entry->record;
    Instance *instance = &app->scene.instances[pod->id];
    Claim claim = claim_decide(app->entry, entry, matches(matcher, pod->labels));
    if (claim == CLAIM_ADOPT)
        VEC_PUSH(&app->orphans, entry);
    if (claim == CLAIM_KEEP || claim == CLAIM_ADOPT) {
        app->pods[pod->id] = entry;
        instance->pod = pod;
        instance->fingerprint = pod->stamped ? &pod->fingerprint : NULL;
    } else {
        instance->obstacle = name_taken(app, entry);
    }
}

void observe_children(Pass *pass, App *app) {
    Entries pods = records_named(pass->view, &watch_pods, pass->namespace, pass->name);
    Scene *scene = &app->scene;
    scene->count = app->spec.replicas;
    VEC_EACH(entry, &pods)
        scene->count = MAX(scene->count, ((const Pod *)(*entry)->record)->id + 1);
    scene->instances = arena_array((size_t)scene->count, sizeof(Instance));
    app->pods = arena_array((size_t)scene->count, sizeof(Entry *));
    for (int id = 0; id < MIN(scene->count, app->saved.count); id++)
        scene->instances[id].saved = app->saved.memories[id];
    Matcher matcher = {&app->spec.selector};
    VEC_EACH(entry, &pods)
        place_pod(app, *entry, &matcher);

    app->revisions = records_named(pass->view, &watch_revisions, pass->namespace, pass->name);
    VEC_EACH(revision, &app->revisions)
        if (claim_decide(app->entry, *revision, true) == CLAIM_ADOPT)
            VEC_PUSH(&app->orphans, *revision);
}

const Entries *observe_claims(Pass *pass, const App *app) {
    size_t count = app->spec.claims.count;
    if (count > 0 && !view_synced(pass->view, &watch_claims)) {
        pass_requeue(pass, CACHE_POLL);
        return NULL;
    }
    Entries *found = arena_array(count + 1, sizeof *found);
    for (size_t i = 0; i < count; i++)
        found[i] = records_named(pass->view, &watch_claims, pass->namespace,
                                 arena_printf("%s-%s", app->spec.claims.items[i].name, pass->name));
    return found;
}

/* A forced delete lets a second pod of the same name start, so a cache that may lag is not enough. */
static int confirm_lost(Pass *pass, const char *node, bool *lost, Error *err) {
    ARENA_SCOPE(scratch);
    KubeReply reply;
    int r = kube_call(pass->kube, &(KubeRequest){.kind = &kind_node, .name = node}, &reply, err);
    *lost = r == KUBE_NOT_FOUND || (r >= 0 && node_is_lost(reply.body));
    return r == KUBE_NOT_FOUND ? 0 : r;
}

int observe_lost_nodes(Pass *pass, App *app, Error *err) {
    if (!app->spec.force_delete)
        return 0;
    bool known = view_synced(pass->view, &watch_nodes);
    Strings confirmed = {0};
    for (int id = 0; id < app->scene.count; id++) {
        Instance *instance = &app->scene.instances[id];
        const char *node = instance->pod && !instance->pod->forced ? instance->pod->node : NULL;
        if (node && !known)
            pass_requeue(pass, CACHE_POLL);
        if (!node || !known)
            continue;
        const Entry *cached = view_get(pass->view, &watch_nodes, NULL, node);
        if (cached && !((const NodeRecord *)cached->record)->lost)
            continue;
        instance->node_lost = strings_contain(&confirmed, node);
        int r = instance->node_lost ? 0 : confirm_lost(pass, node, &instance->node_lost, err);
        if (r < 0)
            return r;
        if (instance->node_lost)
            strings_add_once(&confirmed, node);
    }
    return 0;
}

typedef struct Comparison {
    const App *app;
    Parts *differences;
    int remaining;
} Comparison;

static int compare_pod(void *context, JsonText item, UNUSED Error *err) {
    ARENA_SCOPE(scratch);
    Comparison *comparison = context;
    const App *app = comparison->app;
    JsonText metadata = scan_member(item, "metadata");
    int id = id_parse(scan_string(scan_path(metadata, "labels." ID_LABEL)));
    if (id < 0 || id >= app->spec.replicas || !app->pods[id] ||
        !scan_is(scan_member(metadata, "uid"), app->pods[id]->uid))
        return 0;
    comparison->differences[id] = takeover_compare(&app->spec, app->spec.template_of[id], json_from(item));
    comparison->remaining--;
    return 0;
}

static int compare_pods(Pass *pass, const App *app, Parts **differences, Error *err) {
    Comparison comparison = {app, arena_array((size_t)app->spec.replicas, sizeof(Parts))};
    for (int id = 0; id < app->spec.replicas; id++)
        comparison.remaining += app->pods[id] != NULL;
    KubeRequest request = {
        .kind = &kind_pod, .namespace = pass->namespace, .label_selector = selector_format(&app->spec.selector)};
    int r = kube_list_each(pass->kube, &request, compare_pod, &comparison, err);
    if (r >= 0 && comparison.remaining > 0)
        return error_set(err, KUBE_CONFLICT, "a pod went away while it was compared with its template");
    *differences = comparison.differences;
    return r;
}

int observe_inherited_pods(Pass *pass, App *app, Error *err) {
    if (!takeover_needed(&app->scene))
        return 0;
    bool observed = json_int(app->saved.summary, "observedGeneration", 0) >= app->entry->generation;
    Parts *differences = NULL;
    int r = takeover_settled(&app->scene, observed) ? 0 : compare_pods(pass, app, &differences, err);
    if (r < 0)
        return r;
    app->verdicts = takeover_judge(&app->scene, observed, differences);
    VEC_EACH(verdict, &app->verdicts)
        app->scene.instances[verdict->id].fingerprint = &verdict->fingerprint;
    return 0;
}

/* Only the message tells a quota's refusal from a policy's. */
bool exceeds_quota(int result, const Error *err) {
    return result == KUBE_FORBIDDEN && strstr(err->text, "exceeded quota");
}

/* The server checks an object before it looks for the name. */
static int try_create(Pass *pass, const Kind *kind, const cJSON *body, Error *err) {
    KubeRequest request = {.verb = KUBE_CREATE,
                           .kind = kind,
                           .namespace = pass->namespace,
                           .body = body,
                           .server_dry_run = true,
                           .metadata_only = true};
    int r = kube_call(pass->kube, &request, NULL, err);
    return r == KUBE_EXISTS ? 0 : r;
}

static void try_again_later(Pass *pass, int result) {
    pass_requeue(pass, result == KUBE_INVALID || result == KUBE_FORBIDDEN ? REFUSAL_POLL : SECOND);
}

/* A full quota is no refusal, since the old pod makes room. */
static int try_pod(Pass *pass, const App *app, int id, Error *err) {
    ARENA_SCOPE(scratch);
    const cJSON *pod = body_pod(entry_ref(app->entry), &app->spec, app->spec.template_of[id], id, 0);
    int r = try_create(pass, &kind_pod, pod, err);
    return exceeds_quota(r, err) ? 0 : r;
}

bool observe_refused_templates(Pass *pass, App *app) {
    bool *tried = arena_array(app->spec.templates.count, sizeof(bool)), refused = false;
    VEC_EACH(step, &app->plan.steps) {
        Template *template = step_disrupts(step) ? app->spec.template_of[step->id] : NULL;
        if (!template || tried[template - app->spec.templates.items])
            continue;
        tried[template - app->spec.templates.items] = true;
        Error err;
        int r = try_pod(pass, app, step->id, &err);
        if (r >= 0)
            continue;
        problem_note(&template->problem, "TemplateRefused",
                     "no pod is changed to template %s until the server accepts it: %s", template->name, err.text);
        try_again_later(pass, r);
        refused = true;
    }
    return refused;
}

/* The first instance that is to be recreated and lacks the claim of this bit, or -1. */
static int first_to_need(const App *app, uint32_t bit) {
    VEC_EACH(step, &app->plan.steps)
        if (step->type == STEP_RECREATE && app->claims.missing[step->id] & bit)
            return step->id;
    return -1;
}

bool observe_refused_claims(Pass *pass, App *app) {
    VEC_EACH(claim, &app->spec.claims) {
        uint32_t bit = UINT32_C(1) << (claim - app->spec.claims.items);
        int first = first_to_need(app, bit);
        if (first < 0)
            continue;
        Error err;
        int r = try_create(pass, &kind_claim, body_claim(entry_ref(app->entry), &app->spec, claim, first), &err);
        if (r >= 0)
            continue;
        Problem *problem = arena_alloc(sizeof *problem);
        problem_note(problem, "ClaimRefused",
                     "no pod is recreated for claim template %s until the server accepts it: %s", claim->name,
                     err.text);
        for (int id = 0; id < app->spec.replicas; id++) {
            Instance *instance = &app->scene.instances[id];
            if (app->claims.missing[id] & bit && instance->pod && !instance->obstacle)
                instance->obstacle = problem;
        }
        try_again_later(pass, r);
        return true;
    }
    return false;
}

int observe_earlier_spec(Pass *pass, App *app, Error *err) {
    const History *history = &app->history;
    bool needed = false;
    VEC_EACH(step, &app->plan.steps)
        needed |= step->type == STEP_CREATE && instance_held(&app->spec, step->id);
    if (!needed || !history->current || text_equal(history->current, history->update))
        return 0;
    cJSON *revision;
    int r = kube_get(pass->kube, &kind_controller_revision, pass->namespace, history->current, &revision, err);
    if (r < 0)
        return r == KUBE_NOT_FOUND ? 0 : r;
    Spec *earlier = arena_alloc(sizeof *earlier);
    if (spec_read(tapp_revision_restore(app->spec.source, json_member(revision, "data")), earlier, NULL) >= 0)
        app->earlier = earlier;
    return 0;
}
