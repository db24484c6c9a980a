/* Runs one key: waits for its own writes, reconciles, acts, and decides when it runs again. */
#include "runtime/private.h"

#include "base/metrics.h"
#include "base/text.h"

#define FIRST_BACKOFF (5 * MSEC)
/* A key's passes are spaced by how many entries they read, so a burst on a large object costs few passes. */
#define SPACING_PER_ENTRY 100
#define SHORTEST_SPACING (2 * MSEC)
#define LONGEST_SPACING SECOND
enum { QUIET_CONFLICTS = 5 };

static Metric reconciles_total = {
    "controller_runtime_reconcile_total", METRIC_COUNTER, "Passes, by result.", {"controller", "result"}};
static Metric errors_total = {
    "controller_runtime_reconcile_errors_total", METRIC_COUNTER, "Passes that failed.", {"controller"}};
static Metric terminal_total = {"controller_runtime_terminal_reconcile_errors_total",
                                METRIC_COUNTER,
                                "Passes that failed and are not retried.",
                                {"controller"}};
static Metric reconcile_time = {
    "controller_runtime_reconcile_time_seconds", METRIC_HISTOGRAM, "How long passes took.", {"controller"}};
static Metric retries_total = {
    "workqueue_retries_total", METRIC_COUNTER, "Keys queued again after a failure.", {"name", "controller"}};
static Metric queue_duration = {
    "workqueue_queue_duration_seconds", METRIC_HISTOGRAM, "How long keys waited for a worker.", {"name", "controller"}};
static Metric work_duration = {
    "workqueue_work_duration_seconds", METRIC_HISTOGRAM, "How long workers held a key.", {"name", "controller"}};

static PassState *state_of(const Pass *pass) {
    return (PassState *)pass;
}

static int refuse_write(UNUSED const WriteGuard *guard, UNUSED uint64_t *deadline, Error *err) {
    return error_set(err, -EPERM, "only an action may write");
}

static void note_write(void *context, const Kube *kube, const KubeRequest *request, int result,
                       const KubeReply *reply) {
    PassState *state = context;
    if (kube != state->pass.kube)
        return;
    ARENA_SCOPE(scratch);
    VEC_EACH(informer, &state->pass.runtime->informers)
        expect_write(&state->view.expected, *informer, request, result, reply);
}

static void begin(PassState *state, const Job *job) {
    const Controller *controller = state->controller;
    Runtime *runtime = controller->runtime;
    const char *slash = strchr(job->key, '/');
    state->pass = (Pass){.namespace = slash > job->key ? arena_copy(job->key, (size_t)(slash - job->key)) : NULL,
                         .name = slash + 1,
                         .shard = job->shard,
                         .view = &state->view,
                         .kube = runtime->kube,
                         .http = runtime->http,
                         .runtime = runtime,
                         .context = controller->spec.context,
                         .now = clock_wall(),
                         .failures = job->failures,
                         .dry_run = runtime->options.dry_run};
    state->title = arena_printf("%s %s", controller->spec.name, state->pass.namespace ? job->key : slash + 1);
    state->requeue = NEVER;
    state->view.runtime = runtime;
    state->view.in_pass = true;
    state->view.shard = job->shard;
    VEC_EACH(informer, &runtime->informers)
        if (expect_behind(state->view.expected, *informer))
            view_bypass_cache(&state->view, (*informer)->spec);
}

static void reconcile_and_act(PassState *state) {
    Caller *caller = caller_current();
    caller->guard = (WriteGuard){.check = refuse_write};
    int r = state->controller->spec.reconcile(&state->pass, &state->error);
    state->failure = MIN(r, 0);
    if (state->view.failure < 0) {
        state->failure = state->view.failure;
        state->error = state->view.error;
        state->gave_up = false;
    }
    if (state->failure < 0 || state->actions.count == 0)
        return;

    Fence *fence = &state->pass.runtime->fence;
    if (!state->pass.dry_run)
        caller->guard = state->guard;
    kube_report_writes(note_write, state);
    fence_enter(fence, state->pass.shard);
    actions_run(state);
    fence_leave(fence, state->pass.shard);
    kube_report_writes(NULL, NULL);
}

/* Logs and counts the outcome, and returns the delay until the next pass. */
static uint64_t conclude(const PassState *state) {
    const char *name = state->controller->spec.name;
    int failure = state->failure;
    if (failure == 0) {
        metric_add(&reconciles_total, LABELS(name, state->requeue == NEVER ? "success" : "requeue_after"), 1);
        metric_add(&errors_total, LABELS(name), 0);
        metric_add(&terminal_total, LABELS(name), 0);
        metric_add(&retries_total, LABELS(name, name), 0);
        return state->requeue;
    }
    bool raced = (failure == KUBE_CONFLICT || failure == KUBE_EXISTS) && state->pass.failures < QUIET_CONFLICTS;
    bool quiet = raced || failure == KUBE_FENCED;
    metric_add(&reconciles_total, LABELS(name, quiet ? "requeue" : "error"), 1);
    metric_add(&errors_total, LABELS(name), !quiet);
    if (state->gave_up && !quiet) {
        metric_add(&terminal_total, LABELS(name), 1);
        log_warn("%s: %s", state->title, state->error.text);
        return state->requeue;
    }
    uint64_t delay =
        MIN(backoff_delay(FIRST_BACKOFF, state->controller->spec.max_backoff, state->pass.failures), state->requeue);
    metric_add(&retries_total, LABELS(name, name), 1);
    log_at(quiet ? LEVEL_DEBUG : LEVEL_WARN, "%s: %s (retry in %s)", state->title, state->error.text,
           duration_format(delay));
    return delay;
}

JobResult pass_run(void *context, const Job *job) {
    Controller *controller = context;
    Runtime *runtime = controller->runtime;
    const char *name = controller->spec.name;
    uint64_t started = clock_now();
    /* The guard comes first: if the shard is ready after it was taken, the caches are no older than its term. */
    PassState state = {.controller = controller, .guard = fence_guard(&runtime->fence, job->shard)};
    if (controller != runtime->crd_installer && !(runtime->ready & shard_bit(job->shard)))
        return (JobResult){.again = NEVER};
    uint64_t parked_until = expectations_claim(&controller->expectations, job->key, &state.view.expected, started);
    if (parked_until)
        return (JobResult){.failures = job->failures, .again = parked_until};

    uint64_t delay;
    {
        ARENA_USE(&state.arena);
        begin(&state, job);
        reconcile_and_act(&state);
        VEC_EACH(client, &state.clients)
            kube_free(*client);
        delay = conclude(&state);
    }
    uint64_t ended = clock_now(), spacing = MIN(state.view.held.count * SPACING_PER_ENTRY, LONGEST_SPACING);
    expectations_return(&controller->expectations, job->key, job->shard, state.view.expected);
    view_release(&state.view);
    arena_release(&state.arena);

    metric_observe(&queue_duration, LABELS(name, name), (double)(started - MIN(job->due, started)) / SECOND);
    metric_observe(&work_duration, LABELS(name, name), (double)(ended - started) / SECOND);
    metric_observe(&reconcile_time, LABELS(name), (double)(ended - started) / SECOND);
    return (JobResult){.failures = state.failure < 0 ? job->failures + 1 : 0,
                       .again = delay > NEVER - ended ? NEVER : ended + delay,
                       .not_before = spacing < SHORTEST_SPACING ? 0 : ended + spacing};
}

const Error *pass_failure(const Pass *pass) {
    return state_of(pass)->failure < 0 ? &state_of(pass)->error : NULL;
}

int pass_failure_code(const Pass *pass) {
    return state_of(pass)->failure;
}

void pass_requeue(Pass *pass, uint64_t delay) {
    state_of(pass)->requeue = MIN(state_of(pass)->requeue, delay);
}

void pass_give_up(Pass *pass) {
    state_of(pass)->gave_up = true;
}

void pass_wake(Pass *pass, const char *controller, const char *namespace, const char *name) {
    Controller *other = runtime_controller(pass->runtime, controller);
    if (!other) {
        log_error("bug: there is no controller named %s", controller);
        abort();
    }
    controller_wake(other, namespace, name);
}

Arena *pass_arena(Pass *pass) {
    return &state_of(pass)->arena;
}

int pass_connect(Pass *pass, const KubeConfig *config, Kube **out, Error *err) {
    KubeOptions options = {.program = pass->runtime->spec->name, .foreign = true};
    int r = kube_new(pass->runtime->loop, config, &options, out, err);
    if (r < 0)
        return r;
    ARENA_USE(pass_arena(pass));
    VEC_PUSH(&state_of(pass)->clients, *out);
    return 0;
}
