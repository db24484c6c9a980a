/* The main thread: it reads the settings, starts the other threads, waits for a signal and stops them in order. */
#include "runtime/private.h"

#include "base/metrics.h"
#include "base/text.h"
#include "runtime/probes.h"
#include <malloc.h>
#include <signal.h>
#include <systemd/sd-daemon.h>

/* Together with the release of the Leases, these stay under the 30 seconds that a pod gets. */
#define DRAIN_LIMIT (20 * SECOND)
#define WORKER_LIMIT SECOND
enum { EXIT_USAGE = 2, CONTINUE = -1 };

typedef struct Daemon {
    Runtime runtime;
    Leadership *leadership;
    Probes *probes;
    bool started; /* the daemon's own `start` has run */
} Daemon;

CommonOptions *runtime_options(Runtime *runtime) {
    return &runtime->options;
}

const CommandLine *runtime_command_line(const Runtime *runtime) {
    return &runtime->command_line;
}

void runtime_idle(Runtime *runtime, const char *reason) {
    runtime->idle = reason;
}

void runtime_stand_alone(Runtime *runtime) {
    runtime->stands_alone = true;
}

Kube *runtime_kube(Runtime *runtime) {
    return runtime->kube;
}

Http *runtime_http(Runtime *runtime) {
    return runtime->http;
}

/* Returns CONTINUE, or an exit status. */
static int read_flags(Runtime *runtime, int argc, char **argv, Error *err) {
    static const Flag no_flags[] = {{0}};
    const DaemonSpec *spec = runtime->spec;
    const Flag handover[] = {
        {"original-deployment", flag_original, offsetof(Runtime, original), spec->original,
         "NAMESPACE/NAME of the controller to replace, or none. Nothing is written while it has replicas"},
        {0}};
    const FlagSet sets[] = {{spec->flags.flags ? spec->flags.flags : no_flags, spec->flags.options},
                            {arena_copy(handover, sizeof handover), runtime},
                            {spec->common_aliases ? spec->common_aliases : no_flags, &runtime->options},
                            {common_flags, &runtime->options}};
    CommandLine *line = &runtime->command_line;
    if (flags_parse(sets, COUNT(sets), argc, argv, line, err) < 0)
        return EXIT_USAGE;
    if (line->help) {
        printf("%s\n\nUsage: %s [flags]\n\n", spec->summary, spec->name);
        flags_print_help(stdout, sets, COUNT(sets));
    } else if (line->version) {
        printf("%s " WATCHBILL_VERSION "\n", spec->name);
    } else if (line->arguments.count > 0) {
        error_write(err, -EINVAL, "unexpected argument \"%s\"; see --help", line->arguments.items[0]);
        return EXIT_USAGE;
    }
    return line->help || line->version ? EXIT_SUCCESS : CONTINUE;
}

static int configure(Runtime *runtime, Error *err) {
    const DaemonSpec *spec = runtime->spec;
    const CommonOptions *options = &runtime->options;
    int r = common_options_check(options, err);
    if (r >= 0 && options->shards > 1 && !spec->shardable)
        r = error_set(err, -EINVAL, "--shards: %s has one leader; leave it at 1, and further replicas stand by",
                      spec->name);
    if (r >= 0)
        r = spec->setup(runtime, err);
    if (r >= 0)
        gates_add_original(runtime);
    if (r >= 0)
        r = installer_register(runtime, err);
    return r < 0 ? r : kubeconfig_load(options->kubeconfig, options->context, &runtime->config, err);
}

typedef struct Question {
    Runtime *runtime;
    Buf *why;
    bool answer;
} Question;

static void answer_ready(void *context) {
    Question *question = context;
    question->answer = health_describe(question->runtime, question->why);
}

static void answer_live(void *context) {
    Question *question = context;
    question->answer = !question->runtime->stuck;
    if (!question->answer)
        health_describe(question->runtime, question->why);
}

static bool ask(Runtime *runtime, LoopFn *answer, Buf *why) {
    Question question = {runtime, why};
    loop_call(runtime->loop, answer, &question);
    return question.answer;
}

static void answer_able(void *context) {
    Question *question = context;
    question->answer = question->runtime->standing.able;
}

bool runtime_able(Runtime *runtime) {
    return ask(runtime, answer_able, NULL);
}

static bool probe_live(void *runtime, Buf *why) {
    return ask(runtime, answer_live, why);
}

static bool probe_ready(void *runtime, Buf *why) {
    return ask(runtime, answer_ready, why);
}

static void probe_metrics(UNUSED void *runtime, Buf *out) {
    metrics_render(out);
}

static void on_orphaned(UNUSED void *runtime) {
    log_error("the supervisor is gone; exiting");
    _exit(EXIT_FAILURE);
}

static void begin_leading(void *context) {
    Daemon *daemon = context;
    daemon->runtime.leadership = daemon->leadership;
    if (!leadership_supervised())
        sd_event_set_watchdog(loop_event(daemon->runtime.loop), true);
    review_start(&daemon->runtime);
}

/* Returns CONTINUE, or an exit status. */
static int start(Daemon *daemon, Error *err) {
    Runtime *runtime = &daemon->runtime;
    const DaemonSpec *spec = runtime->spec;
    const CommonOptions *options = &runtime->options;
    if (loop_new("io", &runtime->loop, err) < 0)
        return EXIT_FAILURE;
    KubeOptions client = {spec->name, options->qps, options->burst, options->idle_probe};
    if (kube_new(runtime->loop, &runtime->config, &client, &runtime->kube, err) < 0)
        return EXIT_USAGE;
    runtime->http = http_new(runtime->loop);
    runtime->recorder = recorder_new(runtime->kube, text_or(spec->event_component, spec->name));
    metrics_before_render(health_collect, runtime);

    ProbeHandler probes = {probe_live, probe_ready, probe_metrics, runtime};
    if (!leadership_supervised() && !text_empty(options->listen_address) &&
        probes_start(options->listen_address, &probes, &daemon->probes, err) < 0)
        return EXIT_FAILURE;
    if (spec->start && spec->start(runtime, err) < 0)
        return EXIT_FAILURE;
    daemon->started = true;
    LeadershipHandler handler = {review_grants, health_describe, on_orphaned, runtime};
    if (leadership_start(runtime->loop, spec->name, &runtime->config, options, &handler, &daemon->leadership, err) < 0)
        return EXIT_FAILURE;
    loop_call(runtime->loop, begin_leading, daemon);
    sd_notify(false, "READY=1");
    return CONTINUE;
}

static void begin_stopping(void *context) {
    Runtime *runtime = context;
    runtime->stopping = true;
    review_soon(runtime);
}

static void drain(Runtime *runtime) {
    uint64_t deadline = clock_now() + DRAIN_LIMIT;
    loop_call(runtime->loop, begin_stopping, runtime);
    LOCK(&runtime->drain_lock);
    while (!runtime->drained)
        if (!clock_wait(&runtime->drain_signal, &runtime->drain_lock, deadline)) {
            log_error("a write has not ended after %s; exiting", duration_format(DRAIN_LIMIT));
            _exit(EXIT_FAILURE);
        }
}

static void stop(Daemon *daemon, int status) {
    Runtime *runtime = &daemon->runtime;
    if (daemon->leadership) {
        drain(runtime);
        loop_call(runtime->loop, review_stop, runtime);
        leadership_stop(daemon->leadership);
    }
    if (daemon->started && runtime->spec->stop)
        runtime->spec->stop(runtime);
    probes_stop(daemon->probes);
    metrics_before_render(NULL, NULL);

    /* A worker that still waits for a read can no longer write, so the process need not wait for it. */
    uint64_t deadline = clock_now() + WORKER_LIMIT;
    VEC_EACH(controller, &runtime->controllers)
        if (!pool_stop((*controller)->pool, deadline))
            _exit(status);
    if (runtime->recorder)
        recorder_free(runtime->recorder);
    http_free(runtime->http);
    kube_free(runtime->kube);
    loop_free(runtime->loop);
    VEC_EACH(controller, &runtime->controllers) {
        expectations_drop(&(*controller)->expectations, ~(ShardSet)0);
        pool_free((*controller)->pool);
    }
    VEC_EACH(informer, &runtime->informers)
        cache_free((*informer)->cache);
}

static void exit_at_once(UNUSED int signal) {
    _exit(EXIT_FAILURE);
}

static void await_signal(const sigset_t *signals) {
    int signal;
    sigwait(signals, &signal);
    struct sigaction second = {.sa_handler = exit_at_once};
    sigaction(SIGTERM, &second, NULL);
    sigaction(SIGINT, &second, NULL);
    pthread_sigmask(SIG_UNBLOCK, signals, NULL);
    log_info("stopping on SIG%s", sigabbrev_np(signal));
    sd_notify(false, "STOPPING=1");
}

int daemon_main(const DaemonSpec *spec, int argc, char **argv) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    mallopt(M_ARENA_MAX, 1);              /* with a heap for each thread, what one has freed would serve no other */
    mallopt(M_TRIM_THRESHOLD, 512 << 10); /* else a burst shrinks and grows the heap at every batch */

    ARENA_SCOPE(lasting);
    Daemon daemon = {.runtime = {.spec = spec,
                                 .fence = {PTHREAD_MUTEX_INITIALIZER},
                                 .drain_lock = PTHREAD_MUTEX_INITIALIZER,
                                 .drain_signal = PTHREAD_COND_INITIALIZER}};
    Runtime *runtime = &daemon.runtime;
    Error err;
    int status = read_flags(runtime, argc, argv, &err);
    log_setup(spec->name, runtime->options.log_format, runtime->options.verbosity);
    if (status == CONTINUE)
        status = configure(runtime, &err) < 0 ? EXIT_USAGE : start(&daemon, &err);
    if (status == CONTINUE) {
        await_signal(&signals);
        status = EXIT_SUCCESS;
    }
    if (status != EXIT_SUCCESS)
        log_error("%s", err.text);
    stop(&daemon, status);
    return status;
}
