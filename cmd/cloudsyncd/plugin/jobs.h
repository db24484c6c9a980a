/* A plugin's pre_apply and post_apply Jobs: one at a time, and once for each version.
 * A Job is counted in the inventory before it is deleted, so no crash makes it run twice. */
#pragma once

#include "plugin/work.h"

typedef struct JobRecord {
    const char *plugin; /* whose it is, or NULL */
    const char *turn;   /* a hash of the version, its place in the lists, and its manifest */
    bool complete;
    const char *failure; /* the reason of its condition Failed, or NULL */
    int64_t failed_at;
} JobRecord;

typedef enum JobStep {
    JOB_CREATE,
    JOB_AWAIT,
    JOB_DONE,
    JOB_FAILED,      /* it stays, with its logs, until it is time to retry */
    JOB_RETRY,       /* delete it, and count a failure */
    JOB_REPLACE,     /* delete it */
    JOB_AWAIT_OTHER, /* the name is in use */
} JobStep;

extern const WatchSpec watch_jobs;

/* Pure. `found` is the Job that has the wanted name, or NULL. */
JobStep job_step(const Entry *found, const char *plugin, const char *turn, unsigned failures, int64_t now);

/* Takes the next step in one list. Returns false if that list is done. */
bool jobs_advance(Work *work, const Bundle *bundle, JobPhase phase);
/* Deletes the plugin's Jobs, except the one named `spared`, which may be NULL. */
void jobs_clear(Work *work, const char *spared);
