/* The order of a pass's actions, and its writes to Kubernetes. */
#include "work.h"

#include "base/text.h"
#include "model/accounts.h"

Progress *progress_of(const Work *work, const Component *component) {
    return &work->progress[component - work->plan->model->components.items];
}

static const char *verb_of(const Edit *edit) {
    return edit->verb == KUBE_CREATE ? "Create" : edit->verb == KUBE_DELETE ? "Delete" : "Update";
}

static const char *describe(const Edit *edit) {
    const char *verb = verb_of(edit);
    return arena_printf("%c%s %s %s", *verb - 'A' + 'a', verb + 1, edit->kind->name, edit->name);
}

void work_note_write(Work *work, int result) {
    work->wrote |= result == 0 || result == KUBE_CONFLICT;
    work->raced |= result == KUBE_CONFLICT;
}

/* A failure becomes a problem and an Event, but stops no other write. */
static int write_edit(Work *work, const Edit *edit) {
    Pass *pass = work->pass;
    Error err;
    KubeReply reply;
    int r = kube_call(pass->kube,
                      &(KubeRequest){.verb = edit->verb,
                                     .kind = edit->kind,
                                     .namespace = pass->namespace,
                                     .name = edit->verb == KUBE_CREATE ? NULL : edit->name,
                                     .body = edit->body ? json_from((JsonText){edit->body, strlen(edit->body)}) : NULL,
                                     .uid = edit->uid,
                                     .version = edit->version,
                                     .secrets = &work->plan->secrets,
                                     .metadata_only = edit->verb != KUBE_DELETE},
                      &reply, &err);
    /* To count this as progress would repeat it at once, for ever. */
    if (r == 0 && edit->version && scan_is(scan_path(reply.body, "metadata.resourceVersion"), edit->version))
        r = error_set(&err, -EINVAL,
                      "%s %s: the API server drops the change; look for a misspelt field in its block of the spec, or "
                      "for a webhook that rewrites it",
                      edit->kind->name, edit->name);
    const char *subject = arena_printf("%s in OnecloudCluster %s", describe(edit), pass->name);
    work_note_write(work, r);
    if (r == 0)
        pass_event(pass, work->cluster, EVENT_NORMAL, arena_printf("Successful%s", verb_of(edit)), "%s successful",
                   subject);
    if (r == 0 || r == KUBE_CONFLICT)
        return r;
    const char *cause = redact(err.text, &work->plan->secrets);
    if (r != KUBE_FENCED)
        pass_event(pass, work->cluster, EVENT_WARNING, arena_printf("Failed%s", verb_of(edit)), "%s failed error: %s",
                   subject, cause);
    ARENA_USE(pass_arena(pass));
    problems_add(&work->problems, "WriteFailed", "%s", cause);
    return r;
}

static bool is_workload(const Kind *kind) {
    return kind == &kind_deployment || kind == &kind_daemon_set || kind == &kind_cron_job;
}

/* Pods and config files come only once their logins work. A Service goes only after the endpoints that name it, so it
 * is the reminder to disable them. */
static bool must_wait(const Work *work, const Edit *edit) {
    const Component *component = edit->component;
    if (edit->verb == KUBE_DELETE)
        return edit->kind == &kind_service && !progress_of(work, component)->withdrawn;
    if (edit->verb == KUBE_CREATE && restart_awaits_note(work, component))
        return true;
    if (is_workload(edit->kind) && edit->verb == KUBE_CREATE && component->file_owner &&
        progress_of(work, component->file_owner)->config_missing)
        return true;
    if (edit->kind == &kind_config_map || (is_workload(edit->kind) && edit->verb == KUBE_CREATE))
        return component->login_owner && !progress_of(work, component->login_owner)->logins_ready;
    return is_workload(edit->kind) && component->file_owner && progress_of(work, component->file_owner)->config_written;
}

static int run_edit(UNUSED Pass *pass, void *params, UNUSED Error *err) {
    const Task *task = params;
    ARENA_SCOPE(scratch);
    if (must_wait(task->work, task->edit))
        return ACTION_SKIP;
    bool written = write_edit(task->work, task->edit) == 0;
    if (task->edit->kind == &kind_config_map) {
        Progress *progress = progress_of(task->work, task->edit->component);
        progress->config_written |= written;
        progress->config_missing |= !written && task->edit->verb == KUBE_CREATE;
    }
    return written ? 0 : ACTION_SKIP;
}

static int write_certificate(Work *work, CertificateView *view, int index) {
    cJSON *secret;
    Error err;
    int r = certificate_secret_make(view, index, work->plan->certificate_steps[index], &secret, &err);
    if (r == -ENODATA) /* its CA comes first */
        return 0;
    if (r < 0) {
        problems_add(&work->problems, "InvalidCertificate", "Secret %s: %s",
                     certificate_secret_name(view->model->prefix, index), err.text);
        return r;
    }
    Edit edit = edit_towards(&kind_secret, view->secrets[index], secret);
    r = write_edit(work, &edit);
    if (r == 0 && index == SECRET_ETCD_CA)
        view->secrets[index] = secret;
    return r;
}

/* Stops the pass if it had anything to store, as the rest must only rely on what is stored. */
static int lay_foundation(UNUSED Pass *pass, void *params, UNUSED Error *err) {
    Work *work = params;
    VEC_EACH(edit, &work->plan->foundation)
        if (write_edit(work, edit) < 0)
            return ACTION_STOP;
    CertificateView view = work->plan->certificates;
    for (int i = 0; i < SECRET_COUNT; i++)
        if (work->plan->certificate_steps[i] != CERTIFICATE_KEEP)
            write_certificate(work, &view, i);
    return work->wrote ? ACTION_STOP : 0;
}

static void add_foundation(Work *work) {
    Strings steps = {0};
    VEC_EACH(edit, &work->plan->foundation)
        VEC_PUSH(&steps, describe(edit));
    for (int i = 0; i < SECRET_COUNT; i++)
        if (work->plan->certificate_steps[i] != CERTIFICATE_KEEP)
            VEC_PUSH(&steps, arena_printf("write Secret %s", certificate_secret_name(work->plan->model->prefix, i)));
    if (steps.count > 0)
        pass_add(work->pass, (Action){"store-generated", strings_join(&steps, ", "), work, lay_foundation});
}

static void add_task(Work *work, const char *name, const char *description, int (*run)(Pass *, void *, Error *),
                     Task task) {
    task.work = work;
    pass_add(work->pass, (Action){name, description, arena_copy(&task, sizeof task), run});
}

/* These read before they write, so a dry run has nothing to say of them. */
static void add_server_task(Work *work, const char *name, int (*run)(Pass *, void *, Error *),
                            const Component *component) {
    if (!work->pass->dry_run && !work->plan->observed->settings->stop_services)
        add_task(work, name, arena_printf("%s %s", name, component ? component->name : ""), run,
                 (Task){.component = component});
}

static void add_edits(Work *work, const Component *component, bool removing_services) {
    VEC_EACH(edit, &work->plan->edits) {
        if (edit->component != component ||
            removing_services != (edit->verb == KUBE_DELETE && edit->kind == &kind_service))
            continue;
        if (removing_services)
            add_server_task(work, "withdraw", work_withdraw, component);
        add_task(work,
                 edit->verb == KUBE_CREATE   ? "create-object"
                 : edit->verb == KUBE_DELETE ? "delete-object"
                                             : "update-object",
                 describe(edit), run_edit, (Task){.edit = edit});
    }
}

void work_add_actions(Work *work) {
    const Model *model = work->plan->model;
    add_foundation(work);
    bool *prepared = arena_array(model->components.count, sizeof *prepared);
    VEC_EACH(component, &model->components) {
        /* Logins may be borrowed from a later component, or from an absent one. */
        const Component *lender = component->presence == PRESENT ? component->login_owner : NULL;
        if (lender && !prepared[lender - model->components.items]) {
            prepared[lender - model->components.items] = true;
            add_server_task(work, "ensure-logins", work_ensure_logins, lender);
        }
        add_edits(work, component, false);
        if (component->presence == PRESENT && !component->zone)
            add_server_task(work, "register", work_register, component);
    }
    VEC_EACH(component, &model->components)
        add_edits(work, component, true);
    add_server_task(work, "check-servers", work_check_servers, NULL);
}
