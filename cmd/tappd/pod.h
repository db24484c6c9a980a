/* What tappd keeps of a pod: about a hundred bytes, scanned from its text without building a tree. */
#pragma once

#include "fingerprint.h"

enum { REPLICA_LIMIT = 10000 };

typedef enum Phase { PHASE_PENDING, PHASE_RUNNING, PHASE_SUCCEEDED, PHASE_FAILED, PHASE_UNKNOWN } Phase;
typedef enum Restart { RESTART_ALWAYS, RESTART_ON_FAILURE, RESTART_NEVER } Restart;
typedef enum Signal { SIGNAL_ABSENT, SIGNAL_FALSE, SIGNAL_TRUE } Signal; /* a pod's condition */
typedef enum Resize { RESIZE_NONE, RESIZE_UNDER_WAY, RESIZE_INFEASIBLE } Resize;

typedef struct Pod {
    Fingerprint fingerprint; /* if `stamped` */
    uint64_t template_hash, spec_hash;
    int64_t created, ready_since;
    const char *labels; /* a JSON object, less the instance labels */
    const char *node;   /* only while it is dying */
    uint32_t *claims;   /* name_digest of each volume that is a claim */
    uint32_t claim_count;
    uint32_t subdomain; /* name_digest */
    uint16_t id;
    uint8_t attempt;                             /* how many of its predecessors ended early, in a row */
    uint8_t phase, restart, ready, gate, resize; /* the enums above */
    bool stamped;
    bool dying, forced; /* `forced`: with no grace period left */
    bool refused;       /* it has a node, and no container has a status */
    bool replacing;     /* a container has yet to get its new image */
} Pod;

/* Fills the zeroed `pod`, with pointers into the current arena, and returns the name of the TApp whose instance it
 * can be. Returns NULL unless the pod is named <tapp>-<id> after its id label. */
const char *pod_scan(JsonText object, Pod *pod);

/* An id in plain decimal, below REPLICA_LIMIT; otherwise -1. */
int id_parse(const char *text);
/* What precedes the last dash of `name`, or NULL. `suffix` gets what follows it. */
const char *name_stem(const char *name, const char **suffix);
uint32_t name_digest(const char *name);
Restart restart_parse(const char *policy);

bool pod_mounts(const Pod *pod, const char *claim_template);

static inline bool pod_completed(const Pod *pod) {
    return pod->phase == PHASE_SUCCEEDED || pod->phase == PHASE_FAILED;
}
