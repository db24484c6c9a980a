/* One pass over one TApp, and the changes that wake it.
 * Edits of the TApp itself and changes of ownership get a pass of their own, since all else rests on them. */
#include "controller.h"

#include "base/clock.h"
#include "runtime/adopt.h"
#include "tapp/names.h"
#include "work.h"

#define VANISH_WAIT (100 * MSEC)

/* A defaulted selector is saved, so that a later change of the template's labels does not move it. */
static bool edit_spec(Pass *pass, const App *app) {
    const Spec *spec = &app->spec;
    if (!spec->selector_defaulted && spec->unused.count == 0)
        return false;
    cJSON *patch = cJSON_CreateObject();
    if (spec->selector_defaulted) {
        json_set(patch, "spec.selector", json_copy(spec->selector_source));
        if (!((const TappRecord *)app->entry->record)->has_labels)
            json_set(patch, "metadata.labels", json_copy(json_member(spec->selector_source, "matchLabels")));
    }
    VEC_EACH(name, &spec->unused)
        cJSON_AddNullToObject(json_ensure_object(patch, "spec.templatePool"), *name);
    KubeRequest request = {.verb = KUBE_MERGE_PATCH,
                           .kind = &kind_tapp,
                           .namespace = pass->namespace,
                           .name = pass->name,
                           .body = patch,
                           .version = app->entry->version,
                           .metadata_only = true};
    pass_write(pass, "edit-spec", request)->description =
        spec->selector_defaulted ? "save the default selector" : "remove the unused templates";
    return true;
}

static bool change_owners(Pass *pass, App *app) {
    VEC_EACH(claim, &app->claims.adopt)
        VEC_PUSH(&app->orphans, *claim);
    pass_adopt(pass, app->entry, &app->orphans, false);
    pass_release(pass, app->entry, &app->claims.release);
    return app->orphans.count > 0 || app->claims.release.count > 0;
}

static int plan_pods(Pass *pass, App *app, Error *err) {
    int r = observe_lost_nodes(pass, app, err);
    if (r >= 0)
        r = observe_inherited_pods(pass, app, err);
    if (r < 0)
        return r;
    do /* the budget of a refused template goes to others */
        app->plan = plan_instances(&app->scene);
    while (!pass->dry_run && (observe_refused_templates(pass, app) || observe_refused_claims(pass, app)));
    if (app->plan.wake_at)
        pass_requeue(pass, (uint64_t)(app->plan.wake_at - pass->now) * SECOND);
    app->history = history_plan(app->entry, &app->spec, &app->plan, &app->revisions,
                                json_string(app->saved.summary, "currentRevision"));
    return observe_earlier_spec(pass, app, err);
}

static bool creates_objects(const App *app) {
    bool creates = app->history.create;
    VEC_EACH(step, &app->plan.steps)
        creates |= step->type == STEP_CREATE;
    VEC_EACH(step, &app->claims.steps)
        creates |= step->type == CLAIM_STEP_CREATE;
    return creates;
}

static void act(Work *work) {
    act_on_stamps(work);
    act_on_history(work);
    act_on_gates(work);
    act_on_deletes(work);
    act_on_creates(work);
    act_on_updates(work);
    act_on_claims(work);
    act_on_status(work);
}

static int reconcile(Pass *pass, Error *err) {
    const Entry *entry = view_get(pass->view, &watch_tapps, pass->namespace, pass->name);
    if (!entry || entry->deleted)
        return 0;
    const TappRecord *record = entry->record;
    const Settings *settings = pass->context;
    App *app = arena_copy(&(App){.entry = entry, .saved = status_read(record->status)}, sizeof *app);
    Work *work = arena_copy(&(Work){.pass = pass, .app = app}, sizeof *work);
    Error fault;
    if (spec_read(record_json(record->spec), &app->spec, &fault) < 0) {
        act_on_invalid(work, fault.text);
        return 0;
    }
    if (edit_spec(pass, app) && !pass->dry_run)
        return 0;

    const Entries *claims = observe_claims(pass, app);
    if (!claims)
        return 0;
    app->scene =
        (Scene){.spec = &app->spec, .now = pass->now, .delete_after_app_finish = settings->delete_after_app_finish};
    observe_children(pass, app);
    app->claims = claims_plan(entry, &app->scene, claims, !json_member(app->saved.summary, "appStatus"));
    if (change_owners(pass, app) && !pass->dry_run)
        return 0;
    int r = plan_pods(pass, app, err);
    /* Else what the garbage collector takes from a deleted TApp would come back for as long as the watch lags. */
    if (r >= 0 && creates_objects(app))
        r = pass_confirm_owner(pass, entry, err);
    if (r >= 0)
        act(work);
    return r;
}

static void wake_by_name(const Change *change) {
    const char *suffix;
    controller_wake(change->controller, change->entry->namespace, name_stem(change->entry->name, &suffix));
}

/* A pod with no grace period left is about to vanish, and a pass now would only hold up the one that replaces it. */
static void on_pod(const Change *change) {
    const Pod *pod = change->after ? change->after->record : NULL;
    const char *suffix, *tapp = name_stem(change->entry->name, &suffix);
    controller_wake_after(change->controller, change->entry->namespace, tapp,
                          pod && pod->dying && pod->forced ? VANISH_WAIT : 0);
}

/* In <claim template>-<tapp>-<id>, any dash may be the one before the TApp's name. */
static void on_claim(const Change *change) {
    const char *suffix, *stem = name_stem(change->entry->name, &suffix);
    for (const char *dash = stem ? strchr(stem, '-') : NULL; dash; dash = strchr(dash + 1, '-'))
        if (view_get(change->view, &watch_tapps, change->entry->namespace, dash + 1))
            controller_wake(change->controller, change->entry->namespace, dash + 1);
}

static void on_node(const Change *change) {
    if (change->after && !((const NodeRecord *)change->after->record)->lost)
        return;
    Entries tapps = view_indexed(change->view, &watch_tapps, FORCE_DELETING);
    VEC_EACH(tapp, &tapps)
        controller_wake(change->controller, (*tapp)->namespace, (*tapp)->name);
}

static const Trigger triggers[] = {
    {&watch_tapps, wake_self}, {&watch_pods, on_pod},   {&watch_revisions, wake_by_name},
    {&watch_claims, on_claim}, {&watch_nodes, on_node}, {0},
};

/* No watch shows that a quota has room again, or that a stranger has given up a name, so retries stay frequent. */
const ControllerSpec tapp_controller = {
    .name = "tapp",
    .triggers = triggers,
    .reconcile = reconcile,
    .max_backoff = 30 * SECOND,
};
