/* Private to kube/: turns parsed kubeconfig documents into a KubeConfig. Everything is in the current arena. */
#pragma once

#include "kube/config.h"

typedef struct ConfigDocument {
    const char *source; /* its file's path, or what stands for it in errors */
    const cJSON *root;
} ConfigDocument;

typedef struct ConfigSources {
    VEC(ConfigDocument) documents; /* the earlier one wins */
    Strings names;                 /* of all sources, also the empty ones */
    bool untrusted;                /* it may name no program and no local file */
} ConfigSources;

/* One cluster, user or context. */
typedef struct ConfigEntry {
    const cJSON *fields; /* NULL when it has none */
    const char *source;  /* NULL when there is no such entry */
    bool untrusted;
} ConfigEntry;

int config_add_source(ConfigSources *sources, const char *source, const cJSON *documents, Error *err);
/* `context` may be NULL. */
int config_resolve(const ConfigSources *sources, const char *context, KubeConfig *out, Error *err);

/* Each checks the entry and fills its part of `out`; the cluster comes first. The caller adds the entry's name. */
int config_read_cluster(const ConfigEntry *cluster, KubeConfig *out, Error *err);
int config_read_user(const ConfigEntry *user, const ConfigEntry *cluster, KubeConfig *out, Error *err);
/* Checks a server's URL, and gives it the form that a KubeConfig holds. */
int config_read_server(const char *url, const char **out, Error *err);
