/* The rules for a namespace.
 * A Registry that wants the namespace has a copy there, and an entry in the shared ServiceAccount and in those that it
 * names. A Registry with a fault keeps what it has and gets nothing new. Copies that no Registry wants go.
 * We remove only the entries that an account records as ours. The original kept no record, so in the shared account an
 * entry that names one of our copies is ours too. */
#include "namespace_plan.h"
#include "base/text.h"
#include "containership/names.h"

static bool names(const Strings *list, const char *name) {
    return strings_contain(list, "*") || strings_contain(list, name);
}

const Copy *namespace_find_copy(const NamespaceView *view, const char *name) {
    VEC_EACH(copy, &view->copies) {
        if (text_equal(copy->name, name))
            return copy;
    }
    return NULL;
}

static bool has_shared_account(const NamespaceView *view) {
    VEC_EACH(account, &view->accounts) {
        if (text_equal(account->name, SHARED_ACCOUNT))
            return true;
    }
    return false;
}

/* A user's own account of that name is treated like any other. */
static bool is_shared(const Account *account) {
    return text_equal(account->name, SHARED_ACCOUNT) && (account->managed || account->added.count > 0);
}

/* The referenced Secret may itself hold the name that the copy would have, and may even have begun as that copy. */
static bool source_holds_name(const Registry *registry, const NamespaceView *view) {
    return text_equal(view->name, HOME_NAMESPACE) && text_equal(registry->secret_name, registry->name);
}

static bool wants_namespace(const Registry *registry, const NamespaceView *view) {
    if (names(&view->skips, registry->name))
        return false;
    bool has_copy = namespace_find_copy(view, registry->name) != NULL;
    if (!has_copy && source_holds_name(registry, view))
        return false;
    return registry->selector_broken ? has_copy : selector_matches_text(&registry->selector, view->labels);
}

static bool wants_account(const Registry *registry, const Account *account) {
    return (is_shared(account) || names(&registry->accounts, account->name)) && !names(&account->skips, registry->name);
}

static bool copy_is_current(const Copy *copy, const Registry *registry) {
    return copy->record.labelled && copy->record.format == registry->secret.format &&
           copy->record.digest == registry->secret.digest && text_equal(copy->record.extras, registry->extras);
}

static bool copy_must_be_replaced(const Copy *copy, const Registry *registry) {
    return copy->record.format != registry->secret.format ||
           (copy->record.immutable && copy->record.digest != registry->secret.digest);
}

static void plan_delete(const Copy *copy, Steps *steps) {
    if (!copy->deleting)
        VEC_PUSH(steps, (Step){STEP_DELETE_SECRET, copy->name, copy->uid, copy->version});
}

static void plan_replace(const Registry *registry, const Copy *copy, Steps *steps) {
    if (!copy->deleting)
        VEC_PUSH(steps, (Step){STEP_REPLACE_SECRET, copy->name, copy->uid, copy->version, registry});
}

static void plan_copy(const Registry *registry, const Copy *copy, Steps *steps) {
    if (!copy)
        VEC_PUSH(steps, (Step){STEP_CREATE_SECRET, registry->name, .registry = registry});
    else if (copy_must_be_replaced(copy, registry))
        plan_replace(registry, copy, steps);
    else if (!copy_is_current(copy, registry))
        VEC_PUSH(steps, (Step){STEP_UPDATE_SECRET, copy->name, copy->uid, copy->version, registry,
                               .old_extras = copy->record.extras});
}

/* The Registries that have a copy here, or are about to. */
typedef VEC(const Registry *) Served;

static Strings entries_for(const Served *served, const Account *account) {
    Strings wanted = {0};
    VEC_EACH(registry, served) {
        if (wants_account(*registry, account))
            VEC_PUSH(&wanted, (*registry)->name);
    }
    return wanted;
}

static bool is_unrecorded_entry(const NamespaceView *view, const Account *account, const char *name) {
    return is_shared(account) && !strings_contain(&account->added, name) &&
           strings_contain(&account->pull_secrets, name) && namespace_find_copy(view, name);
}

static void plan_account(const NamespaceView *view, const Account *account, const Served *served, Steps *steps) {
    Strings wanted = entries_for(served, account);
    Step step = {STEP_UPDATE_ACCOUNT, account->name, account->uid, account->version};
    bool changed = false;
    VEC_EACH(name, &account->pull_secrets) {
        bool ours = strings_contain(&account->added, *name) || is_unrecorded_entry(view, account, *name);
        if (ours && (!strings_contain(&wanted, *name) || strings_contain(&step.added, *name))) {
            changed = true;
            continue;
        }
        VEC_PUSH(&step.pull_secrets, *name);
        if (ours)
            VEC_PUSH(&step.added, *name);
    }
    VEC_EACH(name, &wanted) {
        if (strings_contain(&step.pull_secrets, *name))
            continue;
        VEC_PUSH(&step.pull_secrets, *name);
        VEC_PUSH(&step.added, *name);
        changed = true;
    }
    VEC_EACH(name, &account->added)
        changed |= !strings_contain(&step.added, *name);
    if (changed)
        VEC_PUSH(steps, step);
}

/* A copy is the only proof that an unrecorded entry is ours, so that entry must go first. */
static bool copy_may_go(const NamespaceView *view, const Registries *registries, const Copy *copy) {
    VEC_EACH(registry, registries) {
        if (text_equal(registry->name, copy->name) && source_holds_name(registry, view))
            return false;
    }
    VEC_EACH(account, &view->accounts) {
        if (is_unrecorded_entry(view, account, copy->name))
            return false;
    }
    return true;
}

static bool is_served(const Served *served, const char *name) {
    VEC_EACH(registry, served) {
        if (text_equal((*registry)->name, name))
            return true;
    }
    return false;
}

Steps namespace_plan(const NamespaceView *view, const Registries *registries) {
    Steps steps = {0};
    Served served = {0};
    VEC_EACH(registry, registries) {
        if (!wants_namespace(registry, view) || strings_contain(&view->taken, registry->name))
            continue;
        const Copy *copy = namespace_find_copy(view, registry->name);
        if (!registry->fault.reason)
            plan_copy(registry, copy, &steps);
        if (!registry->fault.reason || copy)
            VEC_PUSH(&served, registry);
    }
    VEC_EACH(copy, &view->copies) {
        if (!is_served(&served, copy->name) && copy_may_go(view, registries, copy))
            plan_delete(copy, &steps);
    }

    if (!has_shared_account(view)) {
        Strings entries = entries_for(&served, &(Account){.name = SHARED_ACCOUNT, .managed = true});
        VEC_PUSH(&steps, (Step){STEP_CREATE_ACCOUNT, SHARED_ACCOUNT, .pull_secrets = entries, .added = entries});
    }
    VEC_EACH(account, &view->accounts)
        plan_account(view, account, &served, &steps);
    return steps;
}

/* The coverage of a namespace in which this object has yet to be written. */
static Coverage waiting_for(const ProblemList *problems, const Kind *kind, const char *name, Problem *obstacle) {
    const Problem *problem = problem_find(problems, kind, name);
    if (!problem || problem->type == PROBLEM_NAME_IN_USE)
        return COVERAGE_PENDING;
    *obstacle = *problem;
    return COVERAGE_BLOCKED;
}

Coverage namespace_coverage(const NamespaceView *view, const Registry *registry, const ProblemList *problems,
                            Problem *obstacle) {
    const Copy *copy = namespace_find_copy(view, registry->name);
    if (!wants_namespace(registry, view))
        return copy && !copy->deleting && !source_holds_name(registry, view)
                   ? waiting_for(problems, &kind_secret, copy->name, obstacle)
                   : COVERAGE_UNWANTED;
    if (registry->fault.reason)
        return COVERAGE_PENDING;
    if (copy && copy->deleting && copy_must_be_replaced(copy, registry)) {
        *obstacle = (Problem){PROBLEM_REFUSED, &kind_secret, copy->name,
                              arena_printf("Secret %s/%s must be replaced, but a finalizer holds it; remove that",
                                           view->name, copy->name)};
        return COVERAGE_BLOCKED;
    }
    if (!copy || !copy_is_current(copy, registry))
        return waiting_for(problems, &kind_secret, registry->name, obstacle);
    if (!has_shared_account(view))
        return waiting_for(problems, &kind_service_account, SHARED_ACCOUNT, obstacle);
    VEC_EACH(account, &view->accounts) {
        if (wants_account(registry, account) && !strings_contain(&account->pull_secrets, registry->name))
            return waiting_for(problems, &kind_service_account, account->name, obstacle);
    }
    return COVERAGE_DONE;
}
