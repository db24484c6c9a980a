/* The flags that every daemon and the supervisor share. */
#pragma once

#include "base/flags.h"
#include "base/log.h"

typedef struct ElectionOptions {
    bool enabled;
    uint64_t lease_duration, renew_deadline, retry_period;
    const char *namespace;
} ElectionOptions;

typedef struct CommonOptions {
    const char *kubeconfig, *context;
    const char *namespace; /* NULL or "" is all */
    int workers;
    double qps;
    int burst;
    const char *listen_address; /* "" serves nothing */
    LogFormat log_format;
    int verbosity;
    bool dry_run, install_crds;
    int shards;
    uint64_t idle_probe, watch_timeout, sync_timeout, pass_timeout;
    ElectionOptions election;
} CommonOptions;

extern const Flag common_flags[];

FlagParser flag_period; /* uint64_t microseconds, from 1ms to a year */

/* Checks what single flags cannot, such as the order of the election's three periods. */
int common_options_check(const CommonOptions *options, Error *err);
