/* The watches and their records. Pods, claims and revisions are filed under the stem of their name, so one look-up
 * finds a TApp's own, the orphans that it may adopt, and the strangers that hold its names. */
#pragma once

#include "base/quantity.h"
#include "pod.h"
#include "runtime/view.h"

typedef struct TappRecord {
    const char *spec, *status; /* JSON */
    const char *change_cause;
    bool has_labels;
} TappRecord;

typedef struct ClaimRecord {
    const char *labels; /* JSON */
    Quantity size;
    int id;
    bool bound, lost;
    bool made_by_tappd;
} ClaimRecord;

typedef struct RevisionRecord {
    int64_t number;
} RevisionRecord;

typedef struct NodeRecord {
    bool lost;
} NodeRecord;

/* The index key of the TApps that have forceDeletePod. */
#define FORCE_DELETING "force"

extern const WatchSpec watch_tapps, watch_pods, watch_revisions;
extern const WatchSpec watch_claims, watch_nodes; /* not started until a TApp needs them */

/* The entries named <stem>-<anything without a dash>. */
Entries records_named(View *view, const WatchSpec *watch, const char *namespace, const char *stem);
/* Whether a Node's Ready condition is False or Unknown. */
bool node_is_lost(JsonText node);
