/* What the harness's files share about the test cluster. */
#pragma once

#include "base/json.h"

/* A value of the cluster's `env` file, such as "ETCD_URL". */
const char *cluster_setting(const char *name) ALLOCATES;

/* A request as the administrator. Returns the status, or 0. `header`, `body` and `reply` may be NULL. */
int api_send(const char *method, const char *path, const char *header, const cJSON *body, const char **reply);
/* The same for one that must succeed, with the reply parsed. */
cJSON *api_demand(const char *method, const char *path, const char *header, const cJSON *body) ALLOCATES;
#define ACCEPT_METADATA_LIST "Accept: application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
#define SEND_JSON "Content-Type: application/json"

/* The documents of a YAML text, as an array. */
cJSON *yaml_documents(const char *text) ALLOCATES;

/* NULL if the kind is not served. `api_version` may be NULL, for the preferred one. */
const char *discovery_path(const char *api_version, const char *kind, const char *key);
/* Asks the server again, as after a CRD has changed. */
void discovery_refresh(void);

/* Takes etcd back to what it held when this was first called, apart from CRDs. */
void etcd_reset(void);
/* All that etcd holds, and the way back to it, apart from CRDs. */
cJSON *etcd_save(void);
void etcd_restore(const cJSON *saved);
void etcd_compact(void);
