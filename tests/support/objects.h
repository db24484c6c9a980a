/* Reading and writing objects as the administrator, straight at the API server and without the client under test.
 * A `kind` is "Secret", or "Cluster.cluster.x-k8s.io" where the name alone is ambiguous.
 * A `key` is "namespace/name", or "name" for a cluster-scoped object or one in `default`.
 * Bodies are printf formats of YAML or JSON: api_patch("Namespace", "a", "{metadata: {labels: {tier: %s}}}", tier).
 * A proxy's hook or a mock's handler may call these too. */
#pragma once

#include "base/json.h"
#include "support/process.h"

/* Server-side apply of each document. It waits until a CRD is served. Returns the last object, as stored. */
cJSON *api_apply(const char *format, ...) PRINTF(1, 2) ALLOCATES;
/* A relative path starts at the project's root. */
cJSON *api_apply_file(const char *path) ALLOCATES;
/* A plain create of each document. */
cJSON *api_create(const char *format, ...) PRINTF(1, 2) ALLOCATES;
/* Makes a namespace unless it exists. */
void api_namespace(const char *name);

/* NULL if the object is absent, or its kind is not served. */
cJSON *api_get(const char *kind, const char *key);
/* The value at a dotted path: a string as it is, anything else as JSON, and "" if it or the object is absent. */
const char *api_field(const char *kind, const char *key, const char *path) ALLOCATES;
/* Whether that value is `wanted`. */
bool api_is(const char *kind, const char *key, const char *path, const char *wanted);
/* Whether the object exists and holds every value of the YAML pattern, as json_contains has it. */
bool api_matches(const char *kind, const char *key, const char *format, ...) PRINTF(3, 4);
/* "<status>/<reason>" of a condition, such as "False/SecretMissing"; "" if absent. */
const char *api_condition(const char *kind, const char *key, const char *type) ALLOCATES;
/* An array. A NULL namespace is all of them, and a NULL label selector selects everything. */
cJSON *api_list(const char *kind, const char *namespace, const char *selector) ALLOCATES;
int api_count(const char *kind, const char *namespace, const char *selector);

/* Merge patches; a patch that is a list is a JSON patch. */
cJSON *api_patch(const char *kind, const char *key, const char *format, ...) PRINTF(3, 4) ALLOCATES;
/* The body is the content of `status`. */
cJSON *api_patch_status(const char *kind, const char *key, const char *format, ...) PRINTF(3, 4) ALLOCATES;
/* With no grace period. Finalizers still hold the object, and nothing collects its children. */
void api_delete(const char *kind, const char *key);
/* Removes the CRD "plural.group", if it exists, with its objects, and waits until it is no longer served. */
void api_remove_crd(const char *name);

/* The Events about an object, as an array. A NULL reason is any. */
cJSON *api_events(const char *kind, const char *key, const char *reason) ALLOCATES;
/* The first of them, or NULL. */
cJSON *api_event(const char *kind, const char *key, const char *reason);

/* The URL path of an object; with a key of "namespace/" or "", of a collection. */
const char *api_path(const char *kind, const char *key) ALLOCATES;
/* Any request, for a subresource or a refusal. Returns the HTTP status, or 0 with no reply. A PATCH is a merge patch
 * or a JSON patch. `body` and `reply` may be NULL. */
int api_request(const char *method, const char *path, const cJSON *body, cJSON **reply);

/* Parses one YAML or JSON document. */
cJSON *yaml(const char *format, ...) PRINTF(1, 2) ALLOCATES;

/* Runs kubectl, and returns what it printed on both streams: kubectl("get", "registries", "-A"). */
#define kubectl(...) process_output(kubectl_start(ARGS(__VA_ARGS__)))
/* For one that may fail, or runs on. */
Process *kubectl_start(const char *const *args);
