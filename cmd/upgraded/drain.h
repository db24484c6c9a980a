/* Which pods must leave a node before it is upgraded. Pure. */
#pragma once

#include "fleet.h"

/* The pod in which this process runs. A NULL namespace is any. */
typedef struct OwnPod {
    const char *namespace, *name;
} OwnPod;

typedef struct LeavingPod {
    const char *namespace, *name, *uid;
    bool terminating;
    const char *refusal; /* why the server would not evict it now, or NULL; for the caller to fill in */
} LeavingPod;

typedef VEC(LeavingPod) LeavingPods;

/* `pods` is an array of those on `node`, whose drain began at `since`.
 * Our own pod goes last, and only if another node can host it: nobody else would finish the upgrade. */
LeavingPods drain_select(const cJSON *pods, const Node *node, int64_t since, const Nodes *nodes, OwnPod own);

/* What a drain with pods left is waiting for. */
Cause drain_explain(const LeavingPods *pods);
