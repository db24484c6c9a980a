/* Says what the daemon is doing: for its log, /readyz and /metrics. */
#include "runtime/private.h"

#include "base/metrics.h"
#include "base/text.h"

/* A watch may be down this long before the daemon counts as not ready. */
#define STALE_PATIENCE (30 * SECOND)

#define GAUGE(variable, name, help, ...) static Metric variable = {name, METRIC_GAUGE, help, {__VA_ARGS__}}
GAUGE(depth, "workqueue_depth", "Keys that are due and wait for a worker.", "name", "controller");
GAUGE(unfinished, "workqueue_unfinished_work_seconds", "Summed age of the running passes.", "name", "controller");
GAUGE(longest, "workqueue_longest_running_processor_seconds", "Age of the oldest running pass.", "name", "controller");
GAUGE(active_workers, "controller_runtime_active_workers", "Passes that are running.", "controller");
GAUGE(max_workers, "controller_runtime_max_concurrent_reconciles", "The value of --workers.", "controller");
GAUGE(keys_pending, "watchbill_keys_pending", "Keys that run, are due within a second, or wait for a cache.",
      "controller");
GAUGE(shards_ready, "watchbill_shards_ready", "Shards that this replica leads with filled caches.", NULL);
GAUGE(ready, "watchbill_ready", "Whether /readyz passes.", NULL);
GAUGE(able, "watchbill_able", "Whether the daemon campaigns for its Leases.", NULL);
GAUGE(cached, "watchbill_cache_objects", "Objects in the caches.", "kind");
GAUGE(stale, "watchbill_watch_stale_seconds", "How long a watch has not been following the server.", "kind");

static uint64_t stale_for(const Informer *informer) {
    uint64_t since = informer->watch ? watch_stale_since(informer->watch) : 0;
    return since ? clock_now() - since : 0;
}

static void describe_wait(const Runtime *runtime, Buf *why) {
    if (!gates_fresh(runtime)) {
        buf_puts(why, "waiting for the API server");
        return;
    }
    const char *problem = runtime->crd_problem.text;
    buf_puts(why, "waiting for");
    if (runtime->crd_installer && !runtime->crds_current && *problem) {
        buf_printf(why, " the CRDs: %s", problem);
        return;
    }
    const char *separator = " the cache of ";
    VEC_EACH(each, &runtime->informers) {
        const Informer *informer = *each;
        if (informer->spec->optional || informer->spec->lazy || !(runtime->held & ~informer->synced))
            continue;
        if (!strstr(buf_text(why), arena_printf(" %s", informer->spec->kind->plural)))
            buf_printf(why, "%s%s", separator, informer->spec->kind->plural);
        separator = ", ";
        problem = text_or(problem, informer->problem.text);
    }
    if (*problem)
        buf_printf(why, ": %s", problem);
}

static void describe_lead(const Runtime *runtime, Buf *why) {
    buf_puts(why, runtime->options.dry_run ? "working as a dry run" : "leading");
    if (runtime->options.shards == 1)
        return;
    const char *separator = " shards ";
    for (unsigned shard = 0; shard < SHARD_LIMIT; shard++)
        if (runtime->held & shard_bit(shard)) {
            buf_printf(why, "%s%u", separator, shard);
            separator = ",";
        }
    buf_printf(why, " of %d", runtime->options.shards);
}

bool health_describe(void *context, Buf *why) {
    const Runtime *runtime = context;
    bool unread;
    const char *objection = gates_objection(runtime, &unread);
    if (runtime->stopping || runtime->stuck) {
        buf_puts(why, runtime->stopping ? "stopping" : "standing by: a pass has outlasted --reconcile-timeout");
        return false;
    }
    if (objection && unread) {
        buf_printf(why, "waiting for the API server%s%s", *objection ? ": " : "", objection);
        return false;
    }
    if (runtime->idle || objection) {
        buf_printf(why, "idle: %s", runtime->idle ? runtime->idle : objection);
        return true;
    }
    if (!runtime->held) {
        buf_puts(why, "standing by");
        return true;
    }
    if (runtime->held & ~runtime->ready) {
        describe_wait(runtime, why);
        return runtime->ready != 0; /* a shard that is being taken over makes no working replica unready */
    }
    describe_lead(runtime, why);
    VEC_EACH(informer, &runtime->informers)
        if (!(*informer)->spec->optional && stale_for(*informer) > MIN(STALE_PATIENCE, runtime->options.sync_timeout)) {
            buf_printf(why, ", but the cache of %s is stale: %s", (*informer)->spec->kind->plural,
                       text_or((*informer)->problem.text, "its list has not ended"));
            return false;
        }
    return true;
}

static void collect_controller(Controller *controller) {
    const char *name = controller->spec.name;
    size_t parked = expectations_parked(&controller->expectations);
    QueueStats stats = pool_stats(controller->pool);
    /* A key that moves between the queue and the parked ones meanwhile must not go uncounted. */
    size_t parked_later = expectations_parked(&controller->expectations);
    parked = MAX(parked, parked_later);
    metric_set(&depth, LABELS(name, name), (double)stats.ready);
    metric_set(&unfinished, LABELS(name, name), (double)stats.total / SECOND);
    metric_set(&longest, LABELS(name, name), (double)stats.longest / SECOND);
    metric_set(&active_workers, LABELS(name), (double)stats.running);
    metric_set(&max_workers, LABELS(name), controller->runtime->options.workers);
    metric_set(&keys_pending, LABELS(name), (double)(stats.pending + parked));
}

static void collect_kind(const Runtime *runtime, const char *kind) {
    size_t count = 0;
    uint64_t worst = 0;
    VEC_EACH(informer, &runtime->informers)
        if (text_equal((*informer)->spec->kind->name, kind)) {
            count += cache_count((*informer)->cache);
            worst = MAX(worst, stale_for(*informer));
        }
    metric_set(&cached, LABELS(kind), (double)count);
    metric_set(&stale, LABELS(kind), (double)worst / SECOND);
}

static void collect_on_loop(void *context) {
    const Runtime *runtime = context;
    VEC_EACH(controller, &runtime->controllers)
        collect_controller(*controller);
    VEC_EACH(informer, &runtime->informers)
        collect_kind(runtime, (*informer)->spec->kind->name);
    metric_set(&shards_ready, NULL, __builtin_popcountll(runtime->ready));
    metric_set(&able, NULL, runtime->standing.able);
    AUTO(buf_release) Buf why = {0};
    metric_set(&ready, NULL, health_describe(context, &why));
}

void health_collect(void *context) {
    const Runtime *runtime = context;
    loop_call(runtime->loop, collect_on_loop, context);
}
