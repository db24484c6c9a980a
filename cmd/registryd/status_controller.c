/* The status controller: one pass counts one shard's namespaces for one Registry.
 * A pass reads every namespace, so changes in namespaces are gathered for a while: a burst costs a pass every few
 * seconds, however many events it has. */
#include "base/clock.h"
#include "base/text.h"
#include "containership/names.h"
#include "observe.h"
#include "status_plan.h"

/* How long a change in a namespace waits for others. */
#define GATHER_DELAY (2 * SECOND)
/* How soon a change of the Registry itself, or work in progress, is looked at; the second grows with the shard. */
#define PROMPT_DELAY (100 * MSEC)
#define DELAY_PER_NAMESPACE (MSEC / 2)

/* A key belongs to the shard of its namespace, so this makes up a name that falls to `shard`. */
static const char *namespace_of_shard(unsigned shard, unsigned shards) {
    const char *name = arena_printf("shard-%u", shard);
    for (unsigned attempt = 1; shard_of(name, shards) != shard; attempt++)
        name = arena_printf("shard-%u.%u", shard, attempt);
    return name;
}

/* Works in `scratch`, so that a pass's memory does not grow with the namespaces. */
static Coverage observe_coverage(Pass *pass, Arena *scratch, const Entry *entry, const Registry *registry,
                                 Problem *obstacle) {
    ARENA_USE(scratch);
    Registryd *registryd = pass->context;
    NamespaceView namespace = observe_namespace(pass->view, entry, registry->name);
    ProblemList problems = problems_in(&registryd->problems, namespace.name);
    return namespace_coverage(&namespace, registry, &problems, obstacle);
}

static Tally observe_shard(Pass *pass, const Registry *registry) {
    const Registryd *registryd = pass->context;
    Entries namespaces = view_list(pass->view, &watch_namespaces, NULL);
    entries_sort_by_name(&namespaces);
    Tally tally = {0};
    AUTO(arena_release) Arena scratch = {0};
    VEC_EACH(entry, &namespaces) {
        if (shard_of((*entry)->name, registryd->shards) != pass->shard || !observe_is_served(registryd, *entry))
            continue;
        arena_reset(&scratch);
        Problem obstacle = {0};
        Coverage coverage = observe_coverage(pass, &scratch, *entry, registry, &obstacle);
        tally_add(&tally, (*entry)->name, coverage, &obstacle);
    }
    return tally;
}

static int reconcile(Pass *pass, UNUSED Error *err) {
    const Registryd *registryd = pass->context;
    const Entry *entry = observe_registry_entry(pass->view, pass->name);
    if (!entry || !observe_home_is_open(pass->view))
        return 0;
    const RegistryRecord *record = entry->record;
    Registry registry = observe_registry(pass->view, entry);
    StatusView view = {
        .registry = &registry,
        .generation = entry->generation,
        .current = record_json(record->status),
        .renewal_failure = record->renewal_failure,
        .shard = pass->shard,
        .shards = registryd->shards,
        .tally = observe_shard(pass, &registry),
        .now = pass->now,
    };

    StatusPlan plan = status_plan(&view);

    if (plan.status)
        pass_write_status(pass, entry, view.current, plan.status);
    if (plan.warning.reason)
        pass_event(pass, entry_ref(entry), EVENT_WARNING, plan.warning.reason, "%s", plan.warning.message);
    if (plan.working && !pass->dry_run)
        pass_requeue(pass, PROMPT_DELAY + (uint64_t)view.tally.namespaces * DELAY_PER_NAMESPACE);
    if (registry.token.expires > pass->now)
        pass_requeue(pass, (uint64_t)(registry.token.expires - pass->now) * SECOND);
    return 0;
}

static void wake_in_shard_of(const Registryd *registryd, const char *namespace, const char *registry) {
    const char *key = namespace_of_shard(shard_of(namespace, registryd->shards), registryd->shards);
    controller_wake_after(registryd->status, key, registry, GATHER_DELAY);
}

static void wake_in_every_shard(const Registryd *registryd, const char *registry, uint64_t delay) {
    for (unsigned shard = 0; shard < registryd->shards; shard++)
        controller_wake_after(registryd->status, namespace_of_shard(shard, registryd->shards), registry, delay);
}

void status_wake_all(const Registryd *registryd, View *view, const char *namespace) {
    Entries registries = view_list(view, &watch_registries, HOME_NAMESPACE);
    VEC_EACH(registry, &registries)
        wake_in_shard_of(registryd, namespace, (*registry)->name);
}

static const char *renewal_failure(const Entry *registry) {
    return ((const RegistryRecord *)registry->record)->renewal_failure;
}

static void on_registry(const Change *change) {
    bool news =
        registry_spec_changed(change) || !text_equal(renewal_failure(change->before), renewal_failure(change->after));
    wake_in_every_shard(change->context, change->entry->name, news ? PROMPT_DELAY : GATHER_DELAY);
}

static void on_source(const Change *change) {
    Strings users = observe_users_of(change->view, change->entry);
    VEC_EACH(name, &users)
        wake_in_every_shard(change->context, *name, PROMPT_DELAY);
}

static void on_namespace(const Change *change) {
    status_wake_all(change->context, change->view, change->entry->name);
}

static void on_account(const Change *change) {
    status_wake_all(change->context, change->view, change->entry->namespace);
}

static void on_copy(const Change *change) {
    wake_in_shard_of(change->context, change->entry->namespace, change->entry->name);
}

static const Trigger triggers[] = {
    {&watch_registries, on_registry}, {&watch_sources, on_source}, {&watch_namespaces, on_namespace},
    {&watch_accounts, on_account},    {&watch_copies, on_copy},    {0},
};

const ControllerSpec status_controller = {
    .name = "status",
    .triggers = triggers,
    .reconcile = reconcile,
    .max_backoff = 5 * SECOND,
};
