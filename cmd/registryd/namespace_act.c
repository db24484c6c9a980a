/* The act step for a namespace. Routine writes record no Event: there are two for every namespace. */
#include "namespace_act.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/redact.h"
#include "base/text.h"
#include "containership/names.h"
#include "records.h"

/* No watch shows the end of a problem, so we look again: every two seconds, or less often when that would mean more
 * than 50 namespaces a second. */
#define RECHECK_PERIOD (2 * SECOND)
#define RECHECK_SPACING (20 * MSEC)

/* A server error may be a passing one. After this many in a row it is reported, as when a webhook is down. */
enum { FAILURES_BEFORE_REPORT = 5 };

typedef struct Write {
    const Step *step;
    bool trial;
} Write;

static const struct {
    const char *action, *verb;
    KubeVerb request_verb;
    const Kind *kind;
} step_types[] = {
    [STEP_CREATE_SECRET] = {"create-secret", "create", KUBE_CREATE, &kind_secret},
    [STEP_UPDATE_SECRET] = {"update-secret", "update", KUBE_STRATEGIC_PATCH, &kind_secret},
    [STEP_DELETE_SECRET] = {"delete-secret", "delete", KUBE_DELETE, &kind_secret},
    [STEP_REPLACE_SECRET] = {"replace-secret", "replace", KUBE_CREATE, &kind_secret},
    [STEP_CREATE_ACCOUNT] = {"create-service-account", "create", KUBE_CREATE, &kind_service_account},
    [STEP_UPDATE_ACCOUNT] = {"update-service-account", "update", KUBE_MERGE_PATCH, &kind_service_account},
};

const Kind *step_kind(const Step *step) {
    return step_types[step->type].kind;
}

void namespace_note_problem(Pass *pass, Problem problem) {
    Registryd *registryd = pass->context;
    if (problems_note(&registryd->problems, pass->name, problem) && problem.type != PROBLEM_NAME_IN_USE) {
        log_warn("%s", problem.message);
        status_wake_all(registryd, pass->view, pass->name);
    }
    uint64_t period = MAX(RECHECK_PERIOD, problems_count_namespaces(&registryd->problems) * RECHECK_SPACING);
    pass_requeue(pass, problem.type == PROBLEM_NAME_IN_USE ? 0 : period);
}

void namespace_clear_problem(Pass *pass, const Kind *kind, const char *name) {
    Registryd *registryd = pass->context;
    if (problems_clear(&registryd->problems, pass->name, kind, name))
        status_wake_all(registryd, pass->view, pass->name);
}

static cJSON *account_entries(const Step *step) {
    cJSON *entries = cJSON_CreateArray();
    VEC_EACH(name, &step->pull_secrets)
        cJSON_AddItemToArray(entries, json_make("{'name': %s}", *name));
    return entries;
}

static cJSON *account_new(const Step *step) {
    const char *added = step->added.count > 0 ? strings_join(&step->added, ",") : NULL;
    return json_make("{'apiVersion': 'v1', 'kind': 'ServiceAccount', 'imagePullSecrets': %p,"
                     " 'metadata': {'name': %s, 'labels': {%s: 'true'}, 'annotations': {%s: %s}}}",
                     account_entries(step), step->name, MANAGED_LABEL, ADDED_ANNOTATION, added);
}

static cJSON *account_patch(const Step *step) {
    const cJSON *added =
        step->added.count > 0 ? cJSON_CreateString(strings_join(&step->added, ",")) : cJSON_CreateNull();
    return json_make("{'metadata': {'annotations': {%s: %p}}, 'imagePullSecrets': %p}", ADDED_ANNOTATION, added,
                     account_entries(step));
}

static cJSON *step_body(const Step *step) {
    switch (step->type) {
    case STEP_CREATE_SECRET:
    case STEP_REPLACE_SECRET:
        return copy_new(step->name, &step->registry->secret, step->registry->extras);
    case STEP_UPDATE_SECRET:
        return copy_patch(step->name, &step->registry->secret, step->registry->extras, step->old_extras);
    case STEP_CREATE_ACCOUNT:
        return account_new(step);
    case STEP_UPDATE_ACCOUNT:
        return account_patch(step);
    case STEP_DELETE_SECRET:
        break;
    }
    return NULL;
}

static KubeRequest step_request(const Pass *pass, const Step *step, bool trial) {
    return (KubeRequest){
        .verb = step_types[step->type].request_verb,
        .kind = step_kind(step),
        .namespace = pass->name,
        .name = step->name,
        .body = step_body(step),
        .uid = step->uid,
        .version = step->version,
        .server_dry_run = trial,
        .metadata_only = true,
    };
}

static int build_write(Pass *pass, void *params, KubeRequest *request, UNUSED Error *err) {
    const Write *write = params;
    *request = step_request(pass, write->step, write->trial);
    return 0;
}

static bool is_refusal(const Pass *pass, const Write *write, int result) {
    if (result == KUBE_SERVER_ERROR)
        return write->trial || pass->failures >= FAILURES_BEFORE_REPORT;
    return result == KUBE_FORBIDDEN || result == KUBE_INVALID;
}

/* An admission policy or webhook may quote the Secret that it refuses, also when the write held no data. */
static void redact(const Step *step, Error *err) {
    if (step->registry)
        error_write(err, -EINVAL, "%s", redact_quote(err->text, step->registry->secret.data));
}

static int finish_write(Pass *pass, void *params, int result, UNUSED const KubeReply *reply, Error *err) {
    const Write *write = params;
    const Step *step = write->step;
    if (result == KUBE_EXISTS && step->type == STEP_CREATE_SECRET) {
        namespace_note_problem(pass, (Problem){PROBLEM_NAME_IN_USE, &kind_secret, step->name});
        return ACTION_SKIP;
    }
    /* A watch is about to show each of these. */
    if (result == KUBE_EXISTS || result == KUBE_NOT_FOUND || result == KUBE_NAMESPACE_TERMINATING)
        return ACTION_SKIP;
    if (result < 0) {
        redact(step, err);
        if (!is_refusal(pass, write, result))
            return result;
        namespace_note_problem(pass, (Problem){PROBLEM_REFUSED, step_kind(step), step->name, err->text});
        return ACTION_SKIP;
    }
    namespace_clear_problem(pass, step_kind(step), step->name);
    if (write->trial)
        pass_requeue(pass, 0);
    return write->trial ? ACTION_SKIP : 0;
}

static int send_step(Pass *pass, Step step, bool trial, Error *err) {
    KubeRequest request = step_request(pass, &step, trial);
    return kube_call(pass->kube, &request, NULL, err);
}

/* The old copy goes only once the server would accept the new one, which then follows at once. The server runs its
 * admission checks before it looks at the name, so "already exists" is consent. */
static int run_replace(Pass *pass, void *params, Error *err) {
    const Write *write = params;
    const Step *step = write->step;
    Step create = {STEP_CREATE_SECRET, step->name, .registry = step->registry};
    Step delete = {STEP_DELETE_SECRET, step->name, step->uid, step->version};
    int r = send_step(pass, create, true, err);
    if (r == 0 || r == KUBE_EXISTS)
        r = send_step(pass, delete, write->trial, err);
    if (r == 0 && !write->trial)
        r = send_step(pass, create, false, err);
    return finish_write(pass, params, r, NULL, err);
}

void namespace_act(Pass *pass, const Steps *steps, const ProblemList *known) {
    VEC_EACH(step, steps) {
        const Problem *problem = problem_find(known, step_kind(step), step->name);
        Write write = {.step = step, .trial = problem && problem->type == PROBLEM_REFUSED};
        bool replaces = step->type == STEP_REPLACE_SECRET;
        pass_add(pass, (Action){
                           .name = step_types[step->type].action,
                           .description = arena_printf("%s %s %s/%s", step_types[step->type].verb,
                                                       step_kind(step)->name, pass->name, step->name),
                           .params = arena_copy(&write, sizeof write),
                           .run = replaces ? run_replace : NULL,
                           .build = replaces ? NULL : build_write,
                           .finish = finish_write,
                           .batch = 1,
                       });
    }
}
