/* The daemon's processes in one run: a leader, and at times one that led before it. */
#pragma once

#include "faults/harness/scenario.h"

typedef struct Replicas {
    const Subject *subject;
    const char *token;
    Launch launch;
    Process *leader;
    Process *deposed; /* it keeps launch.proxy, and the leader then has `second_proxy` */
    Proxy *second_proxy;
    bool frozen;
    uint64_t woke_at;
} Replicas;

void replicas_start(Replicas *replicas);
/* Kills the leader and starts another. */
void replicas_crash(Replicas *replicas);
/* Stops the leader with SIGSTOP and starts another, which has to wait for the Lease. */
void replicas_freeze(Replicas *replicas);
void replicas_wake(Replicas *replicas);

/* Grows with each request that is not about a Lease or a watch. */
size_t replicas_requests(const Replicas *replicas);
/* Of all that are awake. */
DaemonWork replicas_work(const Replicas *replicas);
/* Fails the run if the deposed leader went on writing after it woke. */
void replicas_check_fence(const Replicas *replicas);
