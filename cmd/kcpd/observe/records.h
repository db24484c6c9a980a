/* The watches, and what they keep of each object. */
#pragma once

#include "runtime/view.h"

typedef struct Record {
    const char *text;    /* the object, less what no pass reads */
    const char *cluster; /* the name of its Cluster, or NULL */
    uint64_t shape;      /* of a control plane: changes with all but its status */
    bool settled;        /* of a control plane: its status is of this spec, and tells of nothing due */
} Record;

extern WatchSpec control_planes_watch;
extern const WatchSpec clusters_watch, machines_watch, configs_watch, secrets_watch;

/* Yours to edit. NULL for a NULL entry. */
cJSON *record_object(const Entry *entry);
/* What Machines are indexed by. */
const char *cluster_key(const char *namespace, const char *cluster);
