/* The registry of controllers, and the way from a change in a cache to their queues. */
#include "runtime/private.h"

#include "base/metrics.h"
#include "base/text.h"

#define DEFAULT_MAX_BACKOFF (1000 * SECOND)
#define DEFAULT_RESYNC (10 * HOUR)

static Metric adds_total = {"workqueue_adds_total", METRIC_COUNTER, "Keys added to the queue.", {"name", "controller"}};

Informer *runtime_informer(const Runtime *runtime, const WatchSpec *spec) {
    VEC_EACH(informer, &runtime->informers)
        if ((*informer)->spec == spec)
            return *informer;
    return NULL;
}

Controller *runtime_controller(Runtime *runtime, const char *name) {
    VEC_EACH(controller, &runtime->controllers)
        if (text_equal((*controller)->spec.name, name))
            return *controller;
    return NULL;
}

static int add_informer(Runtime *runtime, const WatchSpec *spec, Error *err) {
    if (!spec || runtime_informer(runtime, spec))
        return 0;
    if (runtime->informers.count == INFORMER_LIMIT)
        return error_set(err, -E2BIG, "a daemon may have at most %d watches", INFORMER_LIMIT);
    const CommonOptions *options = &runtime->options;
    Informer *informer;
    int r = informer_new(spec, options->namespace, (unsigned)options->shards, options->watch_timeout, &informer, err);
    if (r < 0)
        return r;
    informer->number = runtime->informers.count;
    VEC_PUSH(&runtime->informers, informer);
    return 0;
}

int runtime_register(Runtime *runtime, const ControllerSpec *spec, Error *err) {
    if (runtime_controller(runtime, spec->name))
        return error_set(err, -EEXIST, "a controller named %s is already registered", spec->name);
    for (const Trigger *trigger = spec->triggers; trigger && trigger->watch; trigger++) {
        int r = add_informer(runtime, trigger->watch, err);
        if (r >= 0)
            r = add_informer(runtime, trigger->through, err);
        if (r < 0)
            return error_wrap(err, r, "controller %s", spec->name);
    }
    Controller *controller = arena_alloc(sizeof *controller);
    controller->spec = *spec;
    controller->spec.max_backoff = spec->max_backoff ? spec->max_backoff : DEFAULT_MAX_BACKOFF;
    controller->spec.resync = spec->resync ? spec->resync : DEFAULT_RESYNC;
    controller->runtime = runtime;
    controller->pool = pool_new(spec->name, (unsigned)runtime->options.workers, pass_run, controller);
    pthread_mutex_init(&controller->expectations.lock, NULL);
    VEC_PUSH(&runtime->controllers, controller);
    metric_add(&adds_total, LABELS(spec->name, spec->name), 0);
    return 0;
}

static void add_key(Controller *controller, const char *key, unsigned shard, uint64_t delay) {
    if (delay != NEVER && pool_add(controller->pool, key, shard, clock_now() + delay))
        metric_add(&adds_total, LABELS(controller->spec.name, controller->spec.name), 1);
}

void controller_enqueue(void *controller, const char *key, unsigned shard) {
    add_key(controller, key, shard, 0);
}

void controller_wake_after(Controller *controller, const char *namespace, const char *name, uint64_t delay) {
    const Runtime *runtime = controller->runtime;
    unsigned shard =
        shard_of(controller->spec.keys_are_namespaces ? name : namespace, (unsigned)runtime->options.shards);
    if (text_empty(name) || !(runtime->ready & shard_bit(shard)))
        return;
    AUTO(buf_release) Buf key = {0};
    buf_printf(&key, "%s/%s", text_or(namespace, ""), name);
    add_key(controller, key.data, shard, delay);
}

void controller_wake(Controller *controller, const char *namespace, const char *name) {
    controller_wake_after(controller, namespace, name, 0);
}

void wake_self(const Change *change) {
    controller_wake(change->controller, change->entry->namespace, change->entry->name);
}

static void wake_owner(const Change *change, const Trigger *trigger, const Entry *child) {
    if (child && trigger->through && !kind_is(trigger->owner, child->owner.api_version, child->owner.kind))
        child = view_owner(change->view, trigger->through, child);
    if (child && child->owner.uid && kind_is(trigger->owner, child->owner.api_version, child->owner.kind))
        controller_wake(change->controller, trigger->owner->namespaced ? child->namespace : NULL, child->owner.name);
}

static void fire(const Change *change, const Trigger *trigger) {
    if (trigger->handler)
        trigger->handler(change);
    if (!trigger->owner)
        return;
    wake_owner(change, trigger, change->after);
    if (change->before && !(change->after && text_equal(change->before->owner.uid, change->after->owner.uid)))
        wake_owner(change, trigger, change->before);
}

void triggers_fire(Runtime *runtime, Controller *only, const Informer *informer, const Entry *before,
                   const Entry *after) {
    ARENA_SCOPE(scratch);
    AUTO(view_release) View view = {.runtime = runtime};
    VEC_EACH(each, &runtime->controllers) {
        Controller *controller = *each;
        if (only && controller != only)
            continue;
        Change change = {controller, &view, controller->spec.context, before, after, after ? after : before};
        for (const Trigger *trigger = controller->spec.triggers; trigger && trigger->watch; trigger++)
            if (trigger->watch == informer->spec)
                fire(&change, trigger);
    }
}

static void replay_cache(Runtime *runtime, Controller *only, const Informer *informer, ShardSet shards) {
    ARENA_SCOPE(scratch);
    AUTO(stored_release_all) StoredList all = {0};
    cache_find(informer->cache, BY_NAMESPACE, NULL, &all);
    VEC_EACH(stored, &all) {
        const Entry *entry = &(*stored)->entry;
        if (informer->shards == 1 || shards & shard_bit(shard_of(entry->namespace, informer->shards)))
            triggers_fire(runtime, only, informer, NULL, entry);
    }
}

void *controller_context(const Controller *controller) {
    return controller->spec.context;
}

void triggers_replay(Runtime *runtime, Controller *only, ShardSet shards) {
    VEC_EACH(informer, &runtime->informers)
        replay_cache(runtime, only, *informer, shards);
    VEC_EACH(controller, &runtime->controllers) {
        if (!(*controller)->spec.started || (only && *controller != only))
            continue;
        ARENA_SCOPE(scratch);
        AUTO(view_release) View view = {.runtime = runtime};
        (*controller)->spec.started(*controller, &view);
    }
}
