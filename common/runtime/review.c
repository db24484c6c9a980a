/* Leads each shard from "granted" to "ready" and back, on the I/O thread.
 * Whatever happens, review() looks at the whole state and takes the steps that are due. A newly granted shard waits
 * for the gates to be read afresh, then for the CRDs, then for a new list of every watch. Only then do its keys run. */
#include "runtime/private.h"

#include "base/text.h"
#include "base/trim.h"

#define REVIEW_PERIOD (5 * SECOND)
#define DRAIN_POLL (2 * MSEC)

static void on_changed(void *context, const Informer *informer, const Entry *before, const Entry *after) {
    Runtime *runtime = context;
    if (runtime->ready)
        triggers_fire(runtime, NULL, informer, before, after);
}

static void on_advanced(void *context) {
    const Runtime *runtime = context;
    VEC_EACH(controller, &runtime->controllers)
        expectations_review(&(*controller)->expectations, controller_enqueue, *controller);
}

static bool is_optional(const Informer *informer) {
    return informer->spec->optional || informer->spec->lazy;
}

static void on_synced(void *context, const Informer *informer) {
    Runtime *runtime = context;
    if (is_optional(informer) && runtime->ready) /* any key may have been waiting for it */
        triggers_replay(runtime, NULL, runtime->ready);
    review_soon(runtime);
}

static void on_not_served(void *context) {
    Runtime *runtime = context;
    runtime->crds_current = false;
    review_soon(runtime);
}

static void check_for_stuck_passes(Runtime *runtime) {
    uint64_t limit = runtime->options.pass_timeout;
    runtime->stuck = false;
    VEC_EACH(controller, &runtime->controllers) {
        uint64_t longest = limit ? pool_stats((*controller)->pool).longest : 0;
        runtime->stuck |= longest > limit;
        if (longest / 2 > limit) {
            log_error("a pass of %s has hung for twice --reconcile-timeout; exiting", (*controller)->spec.name);
            _exit(1);
        }
    }
}

static void trim_after_bursts(const Runtime *runtime) {
    bool calmed = false;
    VEC_EACH(controller, &runtime->controllers)
        calmed |= pool_has_calmed((*controller)->pool);
    if (calmed)
        heap_trim();
}

static void give_up_shards(Runtime *runtime, ShardSet lost) {
    runtime->ready &= ~lost;
    runtime->crd_requested &= ~lost;
    VEC_EACH(controller, &runtime->controllers) {
        pool_drop((*controller)->pool, lost);
        expectations_drop(&(*controller)->expectations, lost);
        if ((*controller)->spec.stopped)
            (*controller)->spec.stopped((*controller)->spec.context, lost);
    }
    VEC_EACH(informer, &runtime->informers)
        informer_uncover(*informer, lost);
    heap_trim();
}

static void take_up_shards(Runtime *runtime, uint64_t now) {
    runtime->waiting_since = now;
    runtime->complained = false;
    if (!runtime->ready)
        runtime->crds_current = false;
    gates_refresh(runtime);
}

static void fill_caches(Runtime *runtime, uint64_t now) {
    ShardSet filled = runtime->held;
    VEC_EACH(informer, &runtime->informers) {
        informer_cover(*informer, runtime->kube, runtime->held);
        if (!is_optional(*informer))
            filled &= (*informer)->synced;
    }
    ShardSet newly_ready = filled & ~runtime->ready;
    if (!newly_ready)
        return;
    runtime->ready |= newly_ready;
    triggers_replay(runtime, NULL, newly_ready);
    VEC_EACH(controller, &runtime->controllers)
        (*controller)->resync_at = now + (*controller)->spec.resync;
}

/* Returns when the next one is due. */
static uint64_t resync(Runtime *runtime, uint64_t now) {
    uint64_t next = NEVER;
    VEC_EACH(each, &runtime->controllers) {
        Controller *controller = *each;
        if (now >= controller->resync_at) {
            controller->resync_at = now + controller->spec.resync;
            triggers_replay(runtime, controller, runtime->ready);
        }
        next = MIN(next, controller->resync_at);
    }
    return next;
}

static ShardSet busy_shards(Runtime *runtime, uint64_t now) {
    ShardSet busy = fence_busy(&runtime->fence, now);
    for (unsigned shard = 0; shard < (unsigned)runtime->options.shards; shard++)
        if (!(busy & shard_bit(shard)) && recorder_busy(runtime->recorder, shard))
            busy |= shard_bit(shard);
    return busy;
}

static void report_standing(Runtime *runtime, Standing standing) {
    const Standing *last = &runtime->standing;
    if (!runtime->leadership ||
        (standing.able == last->able && standing.serial == last->serial && standing.busy == last->busy))
        return;
    runtime->standing = standing;
    leadership_report(runtime->leadership, &standing);
}

static void announce(Runtime *runtime, uint64_t now) {
    AUTO(buf_release) Buf state = {0};
    bool ready = health_describe(runtime, &state);
    uint64_t patience = runtime->options.sync_timeout;
    if (runtime->held & ~runtime->ready && !runtime->complained && now - runtime->waiting_since >= patience) {
        runtime->complained = true;
        log_error("after %s, still %s", duration_format(patience), buf_text(&state));
    } else if (!text_equal(runtime->announced, buf_text(&state))) {
        bool routine = !ready && !strchr(buf_text(&state), ':'); /* a wait that has no cause to name */
        log_at(routine ? LEVEL_DEBUG : ready ? LEVEL_INFO : LEVEL_WARN, "%s", buf_text(&state));
    }
    heap_replace(&runtime->announced, buf_text(&state));
}

static void review(void *context) {
    Runtime *runtime = context;
    uint64_t now = clock_now();
    check_for_stuck_passes(runtime);
    trim_after_bursts(runtime);
    bool unread;
    bool able = !runtime->stopping && !runtime->idle && !runtime->stuck && !gates_objection(runtime, &unread);

    FenceChange change = fence_update(&runtime->fence, &runtime->grants, able, now);
    runtime->held = change.held;
    if (change.lost)
        give_up_shards(runtime, change.lost);
    if (change.gained)
        take_up_shards(runtime, now);
    if (runtime->held && gates_fresh(runtime) && installer_done(runtime))
        fill_caches(runtime, now);

    uint64_t next =
        MIN(now + MIN(REVIEW_PERIOD, MAX(runtime->options.pass_timeout / 4, SECOND / 10)), change.next_deadline);
    uint64_t next_resync = runtime->ready ? resync(runtime, now) : NEVER;
    next = MIN(next, next_resync);
    if (runtime->held & ~runtime->ready && !runtime->complained)
        next = MIN(next, runtime->waiting_since + runtime->options.sync_timeout);
    ShardSet busy = busy_shards(runtime, now);
    if (busy & ~runtime->held)
        next = MIN(next, now + DRAIN_POLL);
    loop_timer_set(runtime->review_timer, next);

    announce(runtime, now);
    report_standing(runtime, (Standing){.able = able, .serial = runtime->grants.serial, .busy = busy});
    if (runtime->stopping && !busy) {
        LOCK(&runtime->drain_lock);
        runtime->drained = true;
        pthread_cond_signal(&runtime->drain_signal);
    }
}

void review_soon(void *context) {
    const Runtime *runtime = context;
    if (runtime->review_timer)
        loop_timer_set(runtime->review_timer, 0);
}

void review_grants(void *context, const Grants *grants) {
    Runtime *runtime = context;
    runtime->grants = *grants;
    review_soon(runtime);
    /* A Lease request has just succeeded, so the server is back. */
    gates_retry(runtime);
    VEC_EACH(informer, &runtime->informers)
        if ((*informer)->watch)
            watch_retry((*informer)->watch, true);
}

void review_start(void *context) {
    Runtime *runtime = context;
    VEC_EACH(informer, &runtime->informers)
        (*informer)->handler = (InformerHandler){on_changed, on_advanced, on_synced, on_not_served, runtime};
    runtime->review_timer = loop_timer_new(runtime->loop, review, runtime);
    if (runtime->idle)
        runtime->gates.count = 0;
    gates_start(runtime);
    review_soon(runtime);
}

void review_stop(void *context) {
    Runtime *runtime = context;
    gates_stop(runtime);
    loop_timer_free(runtime->review_timer);
    runtime->review_timer = NULL;
    runtime->leadership = NULL;
    heap_replace(&runtime->announced, NULL);
}
