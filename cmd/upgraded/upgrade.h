/* What a ClusterUpgrade asks for, checked. Pure. The controller and the agent read it alike. */
#pragma once

#include "base/version.h"
#include "kube/selector.h"
#include "window.h"

enum {
    DEFAULT_NODE_TIMEOUT = 1800,
    DEFAULT_DRAIN_TIMEOUT = 600,
    TIMEOUT_LIMIT = 30 * 24 * 3600,
    CONCURRENCY_LIMIT = 500,
    ID_LIMIT = 128,
    TARGET_LIMIT = 64,
};

/* Why something is refused or must wait. Both are NULL when nothing is wrong. */
typedef struct Cause {
    const char *reason, *message;
} Cause;

typedef struct Upgrade {
    const char *name, *uid;
    const char *id; /* the UID if the spec has none */
    const char *target_text;
    Version target;
    Selector selector;
    int64_t node_timeout, drain_timeout; /* seconds */
    int64_t worker_concurrency, max_failed_workers;
    bool drain, paused, force;
    Window window;
    const char *config_map, *config_map_key; /* NULL when unset */

    Cause fault;       /* in the namespace, type, id or target: nothing can be done for this upgrade */
    Cause bad_setting; /* elsewhere: nodes that have started can still finish */
} Upgrade;

/* Points into `object`. */
Upgrade upgrade_read(const cJSON *object);

/* Whether a kubelet's version is the target. A target without a suffix accepts a vendor's, but no pre-release. */
bool upgrade_reached(const Upgrade *upgrade, const char *version);

Cause cause(const char *reason, const char *format, ...) PRINTF(2, 3);
