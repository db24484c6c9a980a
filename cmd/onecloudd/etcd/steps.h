/* Decides the next step for a platform's etcd. It is pure.
 *
 * A new member joins as a learner, so a pod that never starts costs no quorum. Its name is first recorded: the seed's
 * in the status, and any other's in etcd's own list. While there is no quorum, no claim is ever deleted. */
#pragma once

#include "etcd/members.h"

typedef struct EtcdPod {
    const char *name, *uid, *version;
    bool ready, failed, terminating;
    bool stuck;       /* not ready for minutes */
    bool outdated;    /* of another version */
    bool distrustful; /* it started before the CA bundle grew */
    bool tls;
} EtcdPod;

typedef struct EtcdView {
    VEC(EtcdPod) pods;
    Strings claims;
    EtcdMembers members; /* none if no pod answered */
    const char *seed;    /* recorded, and its pod may be missing yet */
    int size;            /* wanted */
    bool disabled, tls, keep_failed;
    bool version_held; /* since the take-over, so no member is replaced for being outdated */
} EtcdView;

typedef enum EtcdAction {
    ETCD_WAIT,
    ETCD_NAME_SEED,
    ETCD_CREATE_SEED,
    ETCD_ADD_LEARNER,
    ETCD_CREATE_POD,
    ETCD_PROMOTE,
    ETCD_REMOVE_MEMBER,
    ETCD_DELETE_POD,
    ETCD_DELETE_CLAIM,
    ETCD_SET_IMAGE,
} EtcdAction;

typedef struct EtcdStep {
    EtcdAction action;
    const char *name;
    uint64_t member;
    /* For the condition. `reason` is NULL when all is well. */
    const char *reason, *message;
} EtcdStep;

EtcdStep etcd_next_step(const EtcdView *view);
/* A cluster does not shrink because control-plane Nodes have left. */
int etcd_wanted_size(int asked, int masters, int current);
const EtcdPod *etcd_find_pod(const EtcdView *view, const char *name);
