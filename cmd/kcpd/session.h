/* What the parts of one pass share, and the daemon's own settings. */
#pragma once

#include "etcd/client.h"
#include "observe/references.h"
#include "plan/plan.h"
#include "runtime/pass.h"

typedef struct Kcpd {
    const char *watch_filter;
    uint64_t health_interval, retry_interval, workload_timeout;
    unsigned shards;
    _Atomic uint64_t first_looks_from, first_looks_span; /* see controller.c */
    References references;
} Kcpd;

typedef struct Session {
    Pass *pass;
    Kcpd *kcpd;
    bool fresh; /* the control plane, its Cluster and its Machines come from the server, not from the caches */
    World world;
    Plan plan;

    KubeConfig kubeconfig;
    Kube *workload; /* NULL unless world.workload was read */
    EtcdAccess etcd;
} Session;
