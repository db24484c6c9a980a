/* What elector.c and election.c share. Unless noted, it is all for the elector's own thread. */
#pragma once

#include "kube/watch.h"
#include "runtime/election/campaign.h"
#include "runtime/election/election.h"

struct Elector {
    Loop *home, *loop;
    Kube *kube;
    const CommonOptions *options;
    char *identity;
    Election *elections;
    Watch *watch;
    KubeCall *namespace_call;
    uint64_t namespace_tried_at;
    uint64_t complained_at[EHWPOISON + 1]; /* by errno */
    bool leaving;
    bool muted; /* for home's thread: it is stopping, so nothing more is passed either way */

    pthread_mutex_t mutex; /* guards `left` */
    pthread_cond_t changed;
    bool left;
};

/* The request of one lane. */
typedef struct Errand {
    Election *election;
    KubeCall *call;
} Errand;

struct Election {
    Elector *elector;
    Election *next;
    const char *daemon;
    GrantsFn *granted;
    void *context;
    Timer *timer;
    Campaign campaign;
    Errand errands[LANE_COUNT];
    uint64_t logged_epochs[SHARD_LIMIT];
    uint64_t logged_obstacle;
};

/* For each request of an election. */
uint64_t elector_timeout(const Elector *elector);
/* Starts the watch, unless it runs already. */
void elector_watch(Elector *elector);
void elector_create_namespace(Elector *elector);
/* Logs a failure, unless it was just logged. */
void elector_complain(Elector *elector, int result, const Error *err);
/* Ends the wait of elector_stop if every election has left. */
void elector_check_left(Elector *elector);

/* Plans again soon. */
void election_wake(Election *election);
void election_note_event(Election *election, JsonText object, bool deleted);
/* Gives up every Lease without waiting for the daemon. */
void election_leave(Election *election);
/* Ends its requests and its timer. */
void election_close(Election *election);
