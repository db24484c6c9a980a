/* The life of one child, as a table of states and events. Nothing here waits, and no child knows of another. */
#include "child.h"

#include "base/metrics.h"
#include "base/text.h"
#include "launch.h"
#include <inttypes.h>

#define KILL_WAIT SECOND /* for a process that even SIGKILL does not end */

enum { CONDITION_LIMIT = 1000 };

typedef enum ChildEvent { ON_TIMER, ON_FAULT, ON_EXIT, ON_STOP } ChildEvent;

static Metric restarts = {"watchbill_child_restarts_total", METRIC_COUNTER, "Restarts of a daemon.", {"daemon"}};

static void fire(Child *child, ChildEvent event);

static void report_standing(void *context) {
    Child *child = context;
    Tenure *tenure = &child->tenure;
    uint64_t now = clock_now();
    if (policy_takes_charge(tenure, now)) {
        *tenure = (Tenure){.in_charge = true, .reported = tenure->reported};
        link_send(child->link, &(Message){MESSAGE_GRANTS, .grants = child->grants});
    }
    uint64_t next = MAX(tenure->probation_until, tenure->held_until); /* at most one is set */
    loop_timer_set(child->tenure_timer, next > now ? next : NEVER);
    Standing standing = policy_standing(tenure, child->grants.serial, now);
    if (child->election)
        election_report(child->election, &standing);
}

static void on_grants(void *context, const Grants *grants) {
    Child *child = context;
    if (child->state == CHILD_DONE)
        return;
    child->grants = *grants;
    if (child->tenure.in_charge)
        link_send(child->link, &(Message){MESSAGE_GRANTS, .grants = *grants});
    else
        report_standing(child);
}

static void set_condition(Child *child, bool ready, const char *condition) {
    child->ready = ready;
    heap_replace(&child->condition, condition);
}

static void fault(Child *child, const char *cause) {
    if (child->state != CHILD_RUNNING)
        return;
    log_error("%s (pid %d) %s; killing it", child->spec->name, (int)child->pid, cause);
    set_condition(child, false, cause);
    fire(child, ON_FAULT);
}

/* The daemon names the number of Leases, since only it knows what its flags come to. */
static void on_hello(Child *child, unsigned shards) {
    if (child->election && shards != child->shards) {
        fault(child, "now wants another number of Leases, which takes a restart of watchbilld");
    } else if (!child->election && shards > 0) {
        child->shards = shards;
        child->election = election_new(child->crew->elector, child->spec->name, shards, on_grants, child);
    }
}

static void on_heartbeat(Child *child, const Message *message) {
    child->silence = 0;
    child->settled = true;
    if (child->state != CHILD_RUNNING)
        return;
    const char *text = text_trim(text_cut(arena_copy(message->text, message->size), CONDITION_LIMIT));
    if (clock_now() < child->tenure.probation_until)
        set_condition(child, false, "restarted after a crash loop");
    else
        set_condition(child, message->ready, text_replace(text, "\n", "; "));
}

static void on_message(void *context, const Message *message) {
    Child *child = context;
    if (message->type == MESSAGE_HELLO) {
        on_hello(child, message->shards);
    } else if (message->type == MESSAGE_STANDING) {
        child->tenure.reported = message->standing;
        report_standing(child);
    } else if (message->type == MESSAGE_HEARTBEAT) {
        on_heartbeat(child, message);
    } else if (message->type == MESSAGE_METRICS && child->owes_metrics) {
        child->owes_metrics = false;
        buf_append(&child->metrics, message->text, message->size);
    }
    child->crew->changed(child->crew->context);
}

/* A link that merely closes is no fault: the process is about to exit, or will be found silent. */
static void on_link_closed(void *context, int result, const Error *err) {
    if (result == -EBADMSG)
        fault(context, arena_printf("cannot be understood: %s", err->text));
}

static void ask_heartbeat(Child *child) {
    uint64_t tick = MIN(child->ready ? 2 * SECOND : SECOND, child->crew->settings->hang_timeout / 4) ?: 1;
    uint64_t now = clock_now(), wait = tick - now % tick; /* so that one wake-up serves all children */
    link_send(child->link, &(Message){MESSAGE_ASK_HEARTBEAT});
    child->silence += wait;
    loop_timer_set(child->timer, now + wait);
}

static void check_health(Child *child) {
    uint64_t hang_timeout = child->crew->settings->hang_timeout;
    Limit limit = child->spec->memory;
    uint64_t resident = limit.set ? launch_resident_memory(child->pid) : 0;
    if (child->silence >= hang_timeout)
        fault(child, arena_printf("hangs: it has not answered for %s", duration_format(hang_timeout)));
    else if (resident > limit.value)
        fault(child, arena_printf("holds %" PRIu64 " KiB of memory, above its limit of %" PRIu64 " KiB", resident >> 10,
                                  limit.value >> 10));
    else
        ask_heartbeat(child);
}

static void spawn(Child *child) {
    const Crew *crew = child->crew;
    metric_add(&restarts, LABELS(child->spec->name), child->starts++ > 0);
    child->started_at = clock_now();
    child->silence = 0;
    child->refused_settings = false;
    if (child->crashes >= CRASH_LOOP)
        child->tenure.probation_until = child->started_at + crew->settings->common.election.retry_period;
    int fd = -1;
    Error err;
    if (launch(child->spec, &child->pid, &fd, &err) < 0) {
        set_condition(child, false, arena_printf("could not be started: %s", err.text));
        fire(child, ON_EXIT);
        return;
    }
    log_info("started %s (pid %d)", child->spec->name, (int)child->pid);
    set_condition(child, false, "starting");
    if (link_new(crew->loop, fd, &(LinkHandler){on_message, on_link_closed, child}, &child->link, &err) < 0)
        fault(child, arena_printf("cannot be reached: %s", err.text));
    else
        ask_heartbeat(child);
}

/* Until when the Leases are kept for the next process. */
static uint64_t hold_over(const Child *child, uint64_t now) {
    const Tenure *tenure = &child->tenure;
    if (tenure->in_charge && !tenure->killed)
        return tenure->reported.able ? now + child->crew->settings->common.election.renew_deadline : 0;
    return tenure->held_until;
}

static void send_signal(const Child *child, int number) {
    if (child->pid > 0)
        kill(child->pid, number);
}

static void kill_faulty(Child *child) {
    send_signal(child, SIGKILL);
    child->tenure.held_until = hold_over(child, clock_now());
    child->tenure.killed = true;
    loop_timer_set(child->timer, NEVER);
}

static void arm_restart(Child *child) {
    const Settings *settings = child->crew->settings;
    uint64_t now = clock_now();
    child->settled = true;
    child->crashes = policy_count_crash(child->crashes, now - child->started_at, child->refused_settings);
    bool looping = child->crashes >= CRASH_LOOP;
    child->tenure = (Tenure){.held_until = looping ? 0 : hold_over(child, now)};
    if (child->election && !looping)
        election_new_epoch(child->election);
    uint64_t delay = policy_restart_delay(child->crashes, settings->restart_delay, settings->max_restart_delay);
    loop_timer_set(child->timer, now + delay);
    log_error("%s %s; %srestarting it %s", child->spec->name, child->condition,
              looping ? "it is crash-looping and holds no Lease; " : "",
              delay ? arena_printf("in %s", duration_format(delay)) : "now");
}

static void await_exit(Child *child, uint64_t patience) {
    child->tenure.stopping = true;
    set_condition(child, false, "stopping");
    loop_timer_set(child->timer, clock_now() + patience);
}

static void send_term(Child *child) {
    send_signal(child, SIGCONT); /* first, because during the exit it would hang LeakSanitizer */
    send_signal(child, SIGTERM);
    await_exit(child, child->crew->settings->stop_timeout);
}

static void await_killed(Child *child) {
    await_exit(child, KILL_WAIT);
}

static void kill_overdue(Child *child) {
    log_error("%s (pid %d) has not stopped within %s; killing it", child->spec->name, (int)child->pid,
              duration_format(child->crew->settings->stop_timeout));
    send_signal(child, SIGKILL);
    await_killed(child);
}

static void finish(Child *child) {
    child->tenure = (Tenure){.stopping = true};
    child->grants.serial = UINT64_MAX; /* with no process, there is no withdrawal to wait for */
    loop_timer_set(child->timer, NEVER);
}

static void finish_stopped(Child *child) {
    log_info("%s %s", child->spec->name, child->condition);
    finish(child);
}

/* A pair with no row is ignored. */
static const struct {
    ChildState from;
    ChildEvent on;
    ChildState to;
    void (*run)(Child *);
} moves[] = {
    {CHILD_BACKOFF, ON_TIMER, CHILD_RUNNING, spawn},        {CHILD_BACKOFF, ON_STOP, CHILD_DONE, finish},
    {CHILD_RUNNING, ON_TIMER, CHILD_RUNNING, check_health}, {CHILD_RUNNING, ON_FAULT, CHILD_KILLED, kill_faulty},
    {CHILD_RUNNING, ON_EXIT, CHILD_BACKOFF, arm_restart}, /* a failed spawn counts as an exit */
    {CHILD_RUNNING, ON_STOP, CHILD_STOPPING, send_term},    {CHILD_KILLED, ON_EXIT, CHILD_BACKOFF, arm_restart},
    {CHILD_KILLED, ON_STOP, CHILD_OVERDUE, await_killed},   {CHILD_STOPPING, ON_TIMER, CHILD_OVERDUE, kill_overdue},
    {CHILD_STOPPING, ON_EXIT, CHILD_DONE, finish_stopped},  {CHILD_OVERDUE, ON_TIMER, CHILD_DONE, finish},
    {CHILD_OVERDUE, ON_EXIT, CHILD_DONE, finish_stopped},
};

static void fire(Child *child, ChildEvent event) {
    static const char *const names[] = {"backing off", "running", "killed", "stopping", "overdue", "done"};
    ARRAY_EACH(move, moves) {
        if (move->from != child->state || move->on != event)
            continue;
        child->state = move->to;
        move->run(child);
        if (move->to != move->from) {
            log_debug("%s: %s -> %s", child->spec->name, names[move->from], names[move->to]);
            report_standing(child);
            child->crew->changed(child->crew->context);
        }
        return;
    }
}

static void on_timer(void *context) {
    fire(context, ON_TIMER);
}

void child_start(Child *child, const Crew *crew, const ChildSpec *spec) {
    *child = (Child){crew, spec, CHILD_BACKOFF, loop_timer_new(crew->loop, on_timer, child)};
    child->tenure_timer = loop_timer_new(crew->loop, report_standing, child);
    set_condition(child, false, "starting");
    loop_timer_set(child->timer, clock_now());
}

void child_stop(Child *child) {
    fire(child, ON_STOP);
}

static void drop_process(Child *child) {
    if (child->pid > 0) {
        send_signal(child, SIGKILL);
        kill(-child->pid, SIGKILL); /* what it left in its process group */
    }
    link_free(child->link);
    child->link = NULL;
    child->pid = 0;
    child->owes_metrics = false;
}

void child_ended(Child *child, const siginfo_t *end) {
    const char *config = child->crew->settings->config;
    const char *how = arena_printf("(pid %d) %s", (int)child->pid, launch_describe_end(end));
    child->refused_settings = end->si_code == CLD_EXITED && end->si_status == EXIT_USAGE;
    if (child->refused_settings)
        how = arena_printf("%s: it refuses its settings, and its own log line says why; check %s", how,
                           text_empty(config) ? "the flags and environment of watchbilld"
                                              : arena_printf("daemons.%s in %s", child->spec->name, config));
    set_condition(child, false, how);
    drop_process(child);
    fire(child, ON_EXIT);
}

void child_ask_metrics(Child *child) {
    buf_release(&child->metrics);
    child->owes_metrics = child->link != NULL;
    link_send(child->link, &(Message){MESSAGE_ASK_METRICS});
}

void child_release(Child *child) {
    drop_process(child);
    child->state = CHILD_DONE;
    loop_timer_free(child->timer);
    loop_timer_free(child->tenure_timer);
    buf_release(&child->metrics);
    heap_replace(&child->condition, NULL);
}
