/* What a pass knows of one platform before it plans. */
#pragma once

#include "objects/certificates.h"
#include "runtime/pass.h"

typedef struct LiveObject {
    const Kind *kind;
    const char *name;
    JsonText text;
} LiveObject;

typedef struct Observed {
    const Settings *settings;
    const cJSON *cluster;
    /* Its workloads, Services, Ingresses and ConfigMaps. They stay text, and are parsed one at a time. */
    VEC(LiveObject) objects;
    Strings claims;
    const cJSON *cluster_config, *generated; /* the ConfigMap and the Secret, or NULL */
    const cJSON *secrets[SECRET_COUNT];
    Strings etcd_trust; /* the trust annotation of each etcd pod */
    Strings etcd_versions;
    bool has_account; /* the ServiceAccount that some pods run as */
    NodeFacts nodes;
    int64_t now;
} Observed;

extern const WatchSpec watch_clusters, watch_deployments, watch_daemon_sets, watch_cron_jobs, watch_services,
    watch_ingresses, watch_config_maps, watch_cluster_configs, watch_etcd_pods, watch_nodes;

/* Objects with our labels come from the caches. The few without are read from the server, so that no Secret and
 * nothing of other applications is ever cached. */
int observe_platform(Pass *pass, const Entry *cluster, Observed *out, Error *err);
NodeFacts observe_nodes(View *view);
/* `object` is NULL if it is absent. */
int observe_one(Kube *kube, const Kind *kind, const char *namespace, const char *name, cJSON **object, Error *err);

/* Absent text if there is no such object. */
JsonText observed_text(const Observed *observed, const Kind *kind, const char *name);
const char *observed_annotation(JsonText object, const char *key);
/* Whether a Deployment or DaemonSet runs only its present template, and all of it is available. */
bool rolled_out(JsonText workload);
