/* Answers the probes. They run on the server's threads and fetch what they need from the loop, which never waits for
 * them. A scrape asks the children afresh, and leaves out one that does not answer in time. */
#include "base/metrics.h"
#include "base/text.h"
#include "exposition.h"
#include "supervisor.h"

#define METRICS_WAIT (2 * SECOND)

static Metric up = {"watchbill_child_up", METRIC_GAUGE, "1 while a daemon's process runs, else 0.", {"daemon"}};
static Metric ready = {"watchbill_child_ready", METRIC_GAUGE, "1 while a daemon is ready, else 0.", {"daemon"}};
static Metric looping = {
    "watchbill_child_crash_looping", METRIC_GAUGE, "1 while a daemon keeps crashing, else 0.", {"daemon"}};

typedef struct Readiness {
    Supervisor *supervisor;
    Buf *why;
    bool ready;
} Readiness;

typedef struct Scrape {
    Supervisor *supervisor;
    Buf texts[DAEMON_COUNT];
} Scrape;

/* If the loop has stopped turning, the probe gets no answer. */
static bool is_live(void *context, UNUSED Buf *why) {
    Supervisor *supervisor = context;
    loop_call(supervisor->crew.loop, supervisor_review, supervisor);
    return true;
}

static void read_readiness(void *context) {
    Readiness *readiness = context;
    readiness->ready = readiness->supervisor->children.count > 0;
    VEC_EACH(child, &readiness->supervisor->children) {
        readiness->ready &= child->ready;
        buf_printf(readiness->why, "[%c]%s %s\n", child->ready ? '+' : '-', child->spec->name,
                   text_or(child->condition, child->ready ? "ok" : "not ready"));
    }
}

static bool is_ready(void *context, Buf *why) {
    Readiness readiness = {context, why};
    loop_call(readiness.supervisor->crew.loop, read_readiness, &readiness);
    return readiness.ready;
}

static void ask_children(void *context) {
    Supervisor *supervisor = context;
    VEC_EACH(child, &supervisor->children)
        child_ask_metrics(child);
    supervisor_review(supervisor);
}

static void await_children(Supervisor *supervisor) {
    uint64_t deadline = clock_now() + METRICS_WAIT;
    LOCK(&supervisor->mutex);
    while (supervisor->metrics_owed && clock_wait(&supervisor->changed, &supervisor->mutex, deadline))
        continue;
}

static void collect(void *context) {
    Scrape *scrape = context;
    Buf *text = scrape->texts;
    VEC_EACH(child, &scrape->supervisor->children) {
        bool stable = child->pid > 0 && clock_now() - child->started_at >= STABLE_UPTIME;
        metric_set(&up, LABELS(child->spec->name), child->pid > 0);
        metric_set(&ready, LABELS(child->spec->name), child->ready);
        metric_set(&looping, LABELS(child->spec->name), child->crashes >= CRASH_LOOP && !stable);
        *text++ = child->metrics;
        child->metrics = (Buf){0};
        child->owes_metrics = false;
    }
}

static void render_metrics(void *context, Buf *out) {
    Supervisor *supervisor = context;
    LOCK(&supervisor->scrape);
    loop_call(supervisor->crew.loop, ask_children, supervisor);
    await_children(supervisor);
    Scrape scrape = {supervisor};
    loop_call(supervisor->crew.loop, collect, &scrape);

    AUTO(buf_release) Buf own = {0};
    metrics_render(&own);
    Exposition exposition = {0};
    exposition_add(&exposition, NULL, buf_text(&own));
    for (size_t i = 0; i < supervisor->children.count; i++) {
        exposition_add(&exposition, supervisor->children.items[i].spec->name, buf_text(&scrape.texts[i]));
        buf_release(&scrape.texts[i]);
    }
    exposition_render(&exposition, out);
}

ProbeHandler supervisor_probes(Supervisor *supervisor) {
    return (ProbeHandler){is_live, is_ready, render_metrics, supervisor};
}
