/* Start-up, signals, orphans, systemd and the end. One loop thread does all the supervising and all the forking, and it
 * lasts until the last child is gone, since a child is killed when the thread that forked it ends. The main thread only
 * sets up, waits, and releases the Leases. */
#include "supervisor.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <systemd/sd-daemon.h>

static const int handled_signals[] = {SIGTERM, SIGINT, SIGCHLD};

typedef struct Opening {
    Supervisor *supervisor;
    int result;
} Opening;

/* Start-up is over once each child has answered or died: one that cannot start must not fail the whole service. */
void supervisor_review(void *context) {
    Supervisor *supervisor = context;
    bool settled = supervisor->children.count > 0, done = supervisor->stopping, metrics_owed = false;
    VEC_EACH(child, &supervisor->children) {
        settled &= child->settled;
        done &= child->state == CHILD_DONE;
        metrics_owed |= child->owes_metrics;
    }
    if (settled && !supervisor->announced && !supervisor->stopping) {
        supervisor->announced = true;
        sd_notifyf(0, "READY=1\nSTATUS=Supervising daemons: %zu", supervisor->children.count);
    }
    LOCK(&supervisor->mutex);
    if (done || metrics_owed != supervisor->metrics_owed)
        pthread_cond_broadcast(&supervisor->changed);
    supervisor->finished |= done;
    supervisor->metrics_owed = metrics_owed;
}

/* SIGCHLDs merge, and orphans come to us too. A child is reaped last, so its pid is not reused while we still use it.
 */
static void reap(Supervisor *supervisor) {
    for (;;) {
        siginfo_t end = {0};
        if (waitid(P_ALL, 0, &end, WEXITED | WNOHANG | WNOWAIT) < 0 || end.si_pid == 0)
            return;
        VEC_EACH(child, &supervisor->children)
            if (child->pid == end.si_pid)
                child_ended(child, &end);
        waitpid(end.si_pid, NULL, WNOHANG);
    }
}

static void stop(Supervisor *supervisor, const char *signal_name) {
    if (supervisor->stopping) {
        log_error("a second signal, SIG%s: killing the daemons and leaving the Leases to expire", signal_name);
        _exit(EXIT_FAILURE);
    }
    log_info("SIG%s: stopping", signal_name);
    supervisor->stopping = true;
    sd_notify(0, "STOPPING=1");
    VEC_EACH(child, &supervisor->children)
        child_stop(child);
}

static int on_signal(UNUSED sd_event_source *source, const struct signalfd_siginfo *info, void *context) {
    ARENA_SCOPE(scratch);
    if (info->ssi_signo == SIGCHLD)
        reap(context);
    else
        stop(context, sigabbrev_np((int)info->ssi_signo));
    return 0;
}

static void open_on_loop(void *context) {
    Opening *opening = context;
    Supervisor *supervisor = opening->supervisor;
    sd_event *event = loop_event(supervisor->crew.loop);
    opening->result = sd_event_set_watchdog(event, true);
    for (size_t i = 0; i < COUNT(handled_signals) && opening->result >= 0; i++)
        opening->result =
            sd_event_add_signal(event, &supervisor->signals[i], handled_signals[i], on_signal, supervisor);
    ARRAY_EACH(spec, supervisor->crew.settings->roster.daemons)
        if (spec->chosen && opening->result >= 0)
            child_start(&supervisor->children.items[supervisor->children.count++], &supervisor->crew, spec);
}

static void close_on_loop(void *context) {
    Supervisor *supervisor = context;
    VEC_EACH(child, &supervisor->children)
        child_release(child);
    supervisor->children.count = 0;
    ARRAY_EACH(source, supervisor->signals)
        sd_event_source_disable_unref(*source);
}

/* A blocked signal is queued even for PID 1, which would otherwise ignore it. */
void supervisor_take_signals(void) {
    sigset_t set;
    sigemptyset(&set);
    ARRAY_EACH(number, handled_signals)
        sigaddset(&set, *number);
    sigprocmask(SIG_BLOCK, &set, NULL);
    signal(SIGCHLD, SIG_DFL); /* if it came to us ignored, there would be no exit status to read */
    signal(SIGPIPE, SIG_IGN);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static void wait_until_finished(Supervisor *supervisor) {
    LOCK(&supervisor->mutex);
    while (!supervisor->finished)
        pthread_cond_wait(&supervisor->changed, &supervisor->mutex);
}

static int supervise(Supervisor *supervisor, Error *err) {
    Probes *probes = NULL;
    ProbeHandler handler = supervisor_probes(supervisor);
    int r = probes_start(supervisor->crew.settings->common.listen_address, &handler, &probes, err);
    if (r < 0)
        return r;
    Opening opening = {supervisor};
    loop_call(supervisor->crew.loop, open_on_loop, &opening);
    if (opening.result >= 0)
        wait_until_finished(supervisor);
    probes_stop(probes);
    return opening.result < 0 ? error_set(err, opening.result, "watch for signals: %m") : 0;
}

int supervisor_run(const Settings *settings, const KubeConfig *cluster) {
    Supervisor supervisor = {
        .scrape = PTHREAD_MUTEX_INITIALIZER, .mutex = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER};
    Crew *crew = &supervisor.crew;
    *crew = (Crew){.settings = settings, .changed = supervisor_review, .context = &supervisor};
    Error err;
    if (loop_new("supervisor", &crew->loop, &err) < 0) {
        log_error("%s", err.text);
        return EXIT_FAILURE;
    }
    int status = EXIT_SUCCESS;
    if (elector_new(crew->loop, "watchbilld", cluster, &settings->common, &crew->elector, &err) < 0)
        status = EXIT_USAGE; /* a file that the kubeconfig names cannot be read */
    else if (supervise(&supervisor, &err) < 0)
        status = EXIT_FAILURE;
    if (status != EXIT_SUCCESS)
        log_error("%s", err.text);
    elector_stop(crew->elector);
    loop_call(crew->loop, close_on_loop, &supervisor);
    loop_free(crew->loop);
    return status;
}
