/* The supervisor as a whole. */
#pragma once

#include "child.h"
#include "runtime/probes.h"

typedef struct Supervisor {
    /* For the loop's thread. */
    Crew crew;
    struct {
        Child items[DAEMON_COUNT];
        size_t count;
    } children;
    sd_event_source *signals[3];
    bool announced, stopping;

    pthread_mutex_t scrape; /* one /metrics request at a time */

    pthread_mutex_t mutex; /* guards the rest */
    pthread_cond_t changed;
    bool metrics_owed;
    bool finished;
} Supervisor;

/* Call it early, and before any thread starts: it makes signals wait for supervisor_run. */
void supervisor_take_signals(void);
/* Runs until a signal stops it, and returns the exit status. */
int supervisor_run(const Settings *settings, const KubeConfig *cluster);

/* For the loop's thread: looks at the children after one has changed. */
void supervisor_review(void *context);

/* /healthz, /readyz and /metrics, over all children. */
ProbeHandler supervisor_probes(Supervisor *supervisor);
