/* The administrator's calls. A refusal fails the test with the server's own words. */
#include "support/objects.h"

#include "base/file.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/crd.h"
#include "support/cluster.h"
#include "support/internal/api.h"
#include "support/internal/fetch.h"
#include "support/internal/run.h"

#define CRD "CustomResourceDefinition"

static cJSON *parse_reply(const char *reply) {
    return json_from((JsonText){reply, strlen(reply)});
}

int api_send(const char *method, const char *path, const char *header, const cJSON *body, const char **reply) {
    return fetch((Fetch){method, arena_printf("%s%s", cluster_server(), path), cluster_path("pki/ca.crt"),
                         cluster_token(), header, body ? json_print(body) : NULL},
                 reply);
}

/* NULL for 404 if `may_miss`. A server that is still filling a cache answers 429 or 503 for a moment. */
static cJSON *call(const char *method, const char *path, const char *header, const cJSON *body, bool may_miss) {
    const char *reply;
    int status = api_send(method, path, header, body, &reply);
    for (Waiting waiting = waiting_begin(PATIENCE); (status == 429 || status == 503) && waiting_pause(&waiting);)
        status = api_send(method, path, header, body, &reply);
    if (status == 404 && may_miss)
        return NULL;
    cJSON *parsed = parse_reply(reply);
    if (status / 100 != 2 || !parsed)
        test_fail("%s %s: %d %s", method, path, status, text_or(json_string(parsed, "message"), reply));
    return parsed;
}

cJSON *api_demand(const char *method, const char *path, const char *header, const cJSON *body) {
    return call(method, path, header, body, false);
}

static const char *patch_type(const cJSON *patch) {
    return cJSON_IsArray(patch) ? "Content-Type: application/json-patch+json"
                                : "Content-Type: application/merge-patch+json";
}

int api_request(const char *method, const char *path, const cJSON *body, cJSON **reply) {
    const char *text;
    int status = api_send(method, path, text_equal(method, "PATCH") ? patch_type(body) : SEND_JSON, body, &text);
    if (reply)
        *reply = parse_reply(text);
    return status;
}

cJSON *yaml_documents(const char *text) {
    cJSON *documents;
    Error err;
    if (yaml_parse_all("the test's YAML", text, strlen(text), &documents, &err) < 0)
        test_fail("%s\n%s", err.text, text);
    if (!json_first(documents))
        test_fail("the test's YAML is empty");
    return documents;
}

cJSON *yaml(const char *format, ...) {
    return json_copy(json_first(yaml_documents(FORMATTED(format))));
}

/* Waits, since a daemon may still be installing the CRD. */
static const char *served_path(const char *api_version, const char *kind, const char *key) {
    const char *path;
    EVENTUALLY((path = discovery_path(api_version, kind, key)) != NULL, "the server has no kind %s %s", kind,
               text_or(api_version, ""));
    return path;
}

const char *api_path(const char *kind, const char *key) {
    return served_path(NULL, kind, key);
}

static void await_crd(const cJSON *crd) {
    const char *name = json_string(crd, "metadata.name"), *group = json_string(crd, "spec.group");
    EVENTUALLY(crd_established(api_get(CRD, name)), "the CRD %s was not established", name);
    JSON_EACH(version, json_get(crd, "spec.versions")) {
        if (json_bool(version, "served", false))
            served_path(arena_printf("%s/%s", group, json_string(version, "name")), json_string(crd, "spec.names.kind"),
                        "");
    }
}

static cJSON *store(const cJSON *object, bool create) {
    const char *kind = json_string(object, "kind"), *name = json_string(object, "metadata.name");
    if (!kind || (!name && !create))
        test_fail("this object lacks a kind or a name: %s", json_print(object));
    const char *key =
        arena_printf("%s/%s", text_or(json_string(object, "metadata.namespace"), "default"), create ? "" : name);
    const char *path = arena_printf("%s?fieldManager=test", served_path(json_string(object, "apiVersion"), kind, key));
    cJSON *stored = create ? api_demand("POST", path, SEND_JSON, object)
                           : api_demand("PATCH", arena_printf("%s&force=true", path),
                                        "Content-Type: application/apply-patch+yaml", object);
    if (text_equal(kind, CRD))
        await_crd(stored);
    return stored;
}

static cJSON *store_all(const char *text, bool create) {
    const cJSON *document = json_first(yaml_documents(text));
    for (; document->next; document = document->next)
        store(document, create);
    return store(document, create);
}

cJSON *api_apply(const char *format, ...) {
    return store_all(FORMATTED(format), false);
}

cJSON *api_create(const char *format, ...) {
    return store_all(FORMATTED(format), true);
}

cJSON *api_apply_file(const char *path) {
    char *text;
    Error err;
    if (file_read(*path == '/' ? path : arena_printf(SOURCE_DIR "/%s", path), YAML_SIZE_LIMIT, &text, NULL, &err) < 0)
        test_fail("%s", err.text);
    return store_all(text, false);
}

void api_namespace(const char *name) {
    cJSON *reply;
    int status = api_request("POST", "/api/v1/namespaces", json_make("{'metadata': {'name': %s}}", name), &reply);
    if (status != 201 && status != 409)
        test_fail("create Namespace %s: %d %s", name, status, text_or(json_string(reply, "message"), ""));
}

cJSON *api_get(const char *kind, const char *key) {
    const char *path = discovery_path(NULL, kind, key);
    return path ? call("GET", path, NULL, NULL, true) : NULL;
}

const char *api_field(const char *kind, const char *key, const char *path) {
    const cJSON *value = json_get(api_get(kind, key), path);
    return !value ? "" : cJSON_IsString(value) ? value->valuestring : json_print(value);
}

bool api_is(const char *kind, const char *key, const char *path, const char *wanted) {
    return text_equal(api_field(kind, key, path), wanted);
}

bool api_matches(const char *kind, const char *key, const char *format, ...) {
    const cJSON *pattern = yaml("%s", FORMATTED(format)), *object = api_get(kind, key);
    return object && json_contains(object, pattern);
}

const char *api_condition(const char *kind, const char *key, const char *type) {
    const cJSON *found = json_find(json_get(api_get(kind, key), "status.conditions"), "type", type);
    return found ? arena_printf("%s/%s", json_string(found, "status"), text_or(json_string(found, "reason"), "")) : "";
}

static cJSON *list(const char *kind, const char *namespace, const char *selector, const char *accept) {
    const char *path = api_path(kind, namespace ? arena_printf("%s/", namespace) : "");
    cJSON *reply = api_demand("GET", arena_printf("%s?labelSelector=%s", path, url_escape(selector)), accept, NULL);
    return json_ensure_array(reply, "items");
}

cJSON *api_list(const char *kind, const char *namespace, const char *selector) {
    return list(kind, namespace, selector, NULL);
}

int api_count(const char *kind, const char *namespace, const char *selector) {
    ARENA_SCOPE(scratch);
    return cJSON_GetArraySize(list(kind, namespace, selector, ACCEPT_METADATA_LIST));
}

cJSON *api_patch(const char *kind, const char *key, const char *format, ...) {
    const cJSON *patch = yaml("%s", FORMATTED(format));
    return api_demand("PATCH", api_path(kind, key), patch_type(patch), patch);
}

cJSON *api_patch_status(const char *kind, const char *key, const char *format, ...) {
    const cJSON *patch = json_make("{'status': %p}", (void *)yaml("%s", FORMATTED(format)));
    return api_demand("PATCH", arena_printf("%s/status", api_path(kind, key)), patch_type(patch), patch);
}

void api_delete(const char *kind, const char *key) {
    api_demand("DELETE", arena_printf("%s?gracePeriodSeconds=0&propagationPolicy=Background", api_path(kind, key)),
               NULL, NULL);
}

static bool is_served(const char *kind, const char *collection) {
    discovery_refresh();
    return discovery_path(NULL, kind, "") || (collection && api_request("GET", collection, NULL, NULL) != 404);
}

void api_remove_crd(const char *name) {
    const cJSON *crd = api_get(CRD, name);
    if (!crd)
        return;
    const char *kind = arena_printf("%s.%s", json_string(crd, "spec.names.kind"), json_string(crd, "spec.group"));
    const char *collection = discovery_path(NULL, kind, "");
    api_delete(CRD, name);
    EVENTUALLY(!api_get(CRD, name), "the CRD %s stays; does one of its objects have a finalizer?", name);
    EVENTUALLY(!is_served(kind, collection), "%s is still served", name);
}

cJSON *api_events(const char *kind, const char *key, const char *reason) {
    const char *slash = strchr(key, '/');
    const char *selector = arena_printf("involvedObject.kind=%.*s,involvedObject.name=%s%s%s", (int)strcspn(kind, "."),
                                        kind, slash ? slash + 1 : key, reason ? ",reason=" : "", text_or(reason, ""));
    const char *path = arena_printf("/api/v1/namespaces/%.*s/events?fieldSelector=%s", slash ? (int)(slash - key) : -1,
                                    slash ? key : "default", url_escape(selector));
    return json_ensure_array(api_demand("GET", path, NULL, NULL), "items");
}

cJSON *api_event(const char *kind, const char *key, const char *reason) {
    return json_first(api_events(kind, key, reason));
}

Process *kubectl_start(const char *const *args) {
    return process_start(arena_printf("%s/kubectl", cluster_setting("KUBE_BIN")), args,
                         ARGS(arena_printf("KUBECONFIG=%s", cluster_kubeconfig())));
}
