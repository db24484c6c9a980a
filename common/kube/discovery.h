/* What an API server serves. Only the group in question is asked, so a broken aggregated API harms no other.
 * Any thread but the loop's may call these; they block. What is not served fails with KUBE_NOT_SERVED. */
#pragma once

#include "kube/client.h"

typedef struct Discovery Discovery;

/* It never changes, and lives as long as its Discovery. */
typedef struct Resource {
    Kind kind;
    Strings verbs;
    Strings subresources; /* such as "status" */
} Resource;

/* Free it before its client. */
Discovery *discovery_new(Kube *kube);
void discovery_free(Discovery *discovery); /* accepts NULL */

/* Answers from the cache, and asks the server on every miss. A malformed apiVersion is -EINVAL. */
int discovery_find(Discovery *discovery, const char *api_version, const char *kind, const Resource **out, Error *err);
int discovery_kind(Discovery *discovery, const char *api_version, const char *kind, const Kind **out, Error *err);
/* Makes the next look-up in this apiVersion ask the server, as after a request failed with KUBE_NOT_SERVED. */
void discovery_forget(Discovery *discovery, const char *api_version);

typedef struct ServerVersion {
    int major, minor, patch;
    const char *text; /* such as "v1.34.1+k3s1" */
} ServerVersion;

/* These change when the cluster is upgraded, so each call asks the server. Texts are in the current arena. */

/* Yields a whole apiVersion, such as "apps/v1". The core group is "". */
int discovery_preferred_version(Discovery *discovery, const char *group, const char **api_version, Error *err);
int discovery_server_version(Discovery *discovery, ServerVersion *out, Error *err);
