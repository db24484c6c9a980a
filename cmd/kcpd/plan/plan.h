/* The planner: from an assessed World to at most one move. Pure.
 * It promises, from what the World shows, that no move costs etcd its quorum, removes its last member, or runs
 * `kubeadm init` beside or after a cluster whose data lives on the Machines. In doubt it waits, and says why. */
#pragma once

#include "model/world.h"

typedef enum Move {
    MOVE_NONE,
    MOVE_ADD_FINALIZER,
    MOVE_ADOPT,
    MOVE_CREATE_FIRST,
    MOVE_CREATE_JOINING,
    MOVE_DELETE,             /* `machine` */
    MOVE_REMEDIATE,          /* the same, after `remediation` is noted on the control plane */
    MOVE_FORWARD_LEADERSHIP, /* from `member` to one of `successors` */
    MOVE_REMOVE_MEMBER,      /* `member` */
    MOVE_RELEASE_HOOK,       /* of `machine` */
    MOVE_DELETE_ALL,
    MOVE_REMOVE_FINALIZER,
} Move;

typedef struct Plan {
    Move move;
    Machine *machine;
    const Member *member;
    MemberList successors;
    const char *failure_domain; /* of a new Machine */
    const char *remediation;    /* the annotation that goes with the move */

    const char *reason, *message; /* why a move that is due cannot be made; NULL if none is held up */
    const char *deletion_reason;  /* of the condition Deleting */
    Machine *unremediated;        /* a marked Machine that stays for now, and the two texts that say why */
    const char *refusal_reason, *refusal_message;

    bool forget_remediation; /* the control plane's annotation is stale */
    bool prepare_workload;   /* for Machines of the new spec, before the move */
    bool settled;            /* there is nothing to move, so add-ons may be updated */
    int64_t wake_at;         /* when time alone changes the plan; 0 if never */
} Plan;

Plan plan_make(const World *world);

/* The value of the two remediation annotations. */
typedef struct Remediation {
    const char *machine; /* NULL if the text is absent or malformed */
    int64_t time, retries;
} Remediation;

Remediation remediation_parse(const char *text);
