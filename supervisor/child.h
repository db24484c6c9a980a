/* One supervised daemon: its process, its link and its election. Everything here is for the supervisor's loop. */
#pragma once

#include "policy.h"
#include "runtime/election/election.h"
#include "runtime/link.h"
#include "settings.h"
#include <signal.h>

typedef enum ChildState {
    CHILD_BACKOFF,
    CHILD_RUNNING,
    CHILD_KILLED, /* for a fault; it restarts once it is gone */
    CHILD_STOPPING,
    CHILD_OVERDUE, /* killed for not stopping */
    CHILD_DONE,
} ChildState;

/* What all children share. */
typedef struct Crew {
    Loop *loop;
    Elector *elector;
    const Settings *settings;
    LoopFn *changed; /* a child's state, readiness or metrics have changed */
    void *context;
} Crew;

typedef struct Child {
    const Crew *crew;
    const ChildSpec *spec;
    ChildState state;
    Timer *timer;

    pid_t pid; /* 0 when there is no process */
    Link *link;
    uint64_t started_at;
    uint64_t silence; /* counted in our own ticks, so that a pause of ours is not held against it */
    bool settled;     /* it has answered, or ended, at least once */
    bool ready;
    char *condition; /* a line for /readyz */
    unsigned starts, crashes;
    bool refused_settings;

    Election *election;
    unsigned shards;
    Grants grants;
    Tenure tenure;
    Timer *tenure_timer;

    bool owes_metrics;
    Buf metrics;
} Child;

void child_start(Child *child, const Crew *crew, const ChildSpec *spec);
void child_stop(Child *child);
/* Its process has ended, and is not reaped yet. */
void child_ended(Child *child, const siginfo_t *end);
/* Sets `owes_metrics` until they have come, or never will. */
void child_ask_metrics(Child *child);
/* Kills the process if there still is one. Stop the elector first. */
void child_release(Child *child);
