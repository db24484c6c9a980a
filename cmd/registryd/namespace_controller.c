/* The namespace controller: one pass makes one namespace's pull Secrets and ServiceAccounts right.
 * Others' Secrets are not cached, so a clash of names first shows as a failed create. From then on each pass reads
 * that one Secret from the server, until it is gone. */
#include "base/clock.h"
#include "base/text.h"
#include "containership/names.h"
#include "namespace_act.h"
#include "observe.h"

/* Looks up the Secrets that an earlier pass could not write, as long as a Registry still wants to create them. */
static int observe_contested(Pass *pass, NamespaceView *namespace, const Registries *registries,
                             const ProblemList *known, Error *err) {
    if (known->count == 0)
        return 0;
    Steps steps = namespace_plan(namespace, registries);
    VEC_EACH(step, &steps) {
        if (step->type != STEP_CREATE_SECRET || !problem_find(known, &kind_secret, step->name))
            continue;
        int r = observe_uncached_secret(pass->kube, namespace, step->name, err);
        if (r < 0)
            return r;
    }
    return 0;
}

static bool is_planned(const Steps *steps, const Problem *problem) {
    VEC_EACH(step, steps) {
        if (step_kind(step) == problem->kind && text_equal(step->name, problem->name))
            return true;
    }
    return false;
}

static void update_problems(Pass *pass, const ProblemList *known, const Strings *taken, const Steps *steps) {
    VEC_EACH(problem, known) {
        if (problem->kind == &kind_secret && strings_contain(taken, problem->name)) {
            const char *message = arena_printf("Secret %s/%s is not registryd's; delete it, or annotate its namespace "
                                               "with " SKIP_ANNOTATION "=%s",
                                               pass->name, problem->name, problem->name);
            namespace_note_problem(pass, (Problem){PROBLEM_NAME_TAKEN, &kind_secret, problem->name, message});
        } else if (!is_planned(steps, problem)) {
            namespace_clear_problem(pass, problem->kind, problem->name);
        }
    }
}

static int reconcile(Pass *pass, Error *err) {
    Registryd *registryd = pass->context;
    ProblemList known = problems_in(&registryd->problems, pass->name);
    const Entry *entry = view_get(pass->view, &watch_namespaces, NULL, pass->name);
    if (!observe_is_served(registryd, entry) || !observe_home_is_open(pass->view)) {
        update_problems(pass, &known, &(Strings){0}, &(Steps){0});
        return 0;
    }

    Registries registries = observe_registries(pass->view);
    NamespaceView namespace = observe_namespace(pass->view, entry, NULL);
    int r = observe_contested(pass, &namespace, &registries, &known, err);
    if (r < 0)
        return r;

    Steps steps = namespace_plan(&namespace, &registries);

    update_problems(pass, &known, &namespace.taken, &steps);
    namespace_act(pass, &steps, &known);
    return 0;
}

static void wake_every_namespace(const Change *change) {
    Entries namespaces = view_list(change->view, &watch_namespaces, NULL);
    VEC_EACH(namespace, &namespaces)
        controller_wake(change->controller, NULL, (*namespace)->name);
}

static void on_namespace(const Change *change) {
    if (text_equal(change->entry->name, HOME_NAMESPACE))
        wake_every_namespace(change);
    controller_wake(change->controller, NULL, change->entry->name);
}

static void on_registry(const Change *change) {
    if (registry_spec_changed(change))
        wake_every_namespace(change);
}

static void on_source(const Change *change) {
    if (observe_users_of(change->view, change->entry).count > 0)
        wake_every_namespace(change);
}

static void wake_its_namespace(const Change *change) {
    controller_wake(change->controller, NULL, change->entry->namespace);
}

static void on_stopped(void *context, ShardSet shards) {
    Registryd *registryd = context;
    problems_forget_shards(&registryd->problems, shards, registryd->shards);
}

static const Trigger triggers[] = {
    {&watch_namespaces, on_namespace},   {&watch_registries, on_registry},      {&watch_sources, on_source},
    {&watch_copies, wake_its_namespace}, {&watch_accounts, wake_its_namespace}, {0},
};

const ControllerSpec namespace_controller = {
    .name = "namespace",
    .triggers = triggers,
    .reconcile = reconcile,
    .stopped = on_stopped,
    .keys_are_namespaces = true,
    .max_backoff = 5 * SECOND,
};
