/* What cloudsyncd was told. It does not change after the set-up. */
#pragma once

#include "source/source.h"

#define SKIP_MANAGEMENT_VARIABLE "DISABLE_CLUSTER_MANAGEMENT_PLUGIN_SYNC"

enum { EMPTY_POLL_LIMIT = 100000 };

typedef struct Settings {
    const char *source_dir, *api_address, *cluster_claim;
    uint64_t interval;
    int empty_polls;
    bool skip_cluster_management;
    Cloud cloud;
    Source source;
} Settings;
