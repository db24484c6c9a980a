/* Resets the cluster between tests, straight in etcd, which takes milliseconds and is not held up by finalizers.
 * The first call saves every key as the baseline. Later calls delete what is new and put back what changed.
 * Each key is a revision of its own, as the API server's watchers expect. */
#include "base/file.h"
#include "base/text.h"
#include "support/fixture.h"
#include "support/internal/api.h"
#include "support/internal/fetch.h"
#include "support/objects.h"

/* The kinds that the API server itself reads from caches, to authorize and admit requests. */
static const struct {
    const char *resource, *api;
} cached_kinds[] = {
    {"namespaces", "/api/v1"},
    {"serviceaccounts", "/api/v1"},
    {"resourcequotas", "/api/v1"},
    {"limitranges", "/api/v1"},
    {"roles", "/apis/rbac.authorization.k8s.io/v1"},
    {"rolebindings", "/apis/rbac.authorization.k8s.io/v1"},
    {"clusterroles", "/apis/rbac.authorization.k8s.io/v1"},
    {"clusterrolebindings", "/apis/rbac.authorization.k8s.io/v1"},
    {"mutatingwebhookconfigurations", "/apis/admissionregistration.k8s.io/v1"},
    {"validatingwebhookconfigurations", "/apis/admissionregistration.k8s.io/v1"},
    {"storageclasses", "/apis/storage.k8s.io/v1"},
};

/* For each of those, the revision of our last change. */
typedef struct Revisions {
    int64_t of[COUNT(cached_kinds)];
} Revisions;

static cJSON *etcd_call(const char *verb, const cJSON *body) {
    const char *reply, *url = arena_printf("%s/v3/kv/%s", cluster_setting("ETCD_URL"), verb);
    if (fetch((Fetch){.method = "POST", .url = url, .body = json_print(body)}, &reply) != 200)
        test_fail("etcd: %s: %s", verb, reply);
    return json_from((JsonText){reply, strlen(reply)});
}

static int64_t number_in_text(const cJSON *object, const char *path) {
    return strtoll(text_or(json_string(object, path), "0"), NULL, 10);
}

static const char *encoded(const char *text) {
    return base64_encode(text, strlen(text));
}

static const char *key_of(const cJSON *pair) {
    return text_or(base64_decode(json_string(pair, "key"), NULL), "");
}

/* Sorted by key. */
static cJSON *read_registry(bool keys_only) {
    return json_get(etcd_call("range", json_make("{'key': %s, 'range_end': %s, 'keys_only': %c}", encoded("/registry/"),
                                                 encoded("/registry0"), (int)keys_only)),
                    "kvs");
}

/* CRDs, and the APIServices that the server makes for them. */
static bool is_kept(const cJSON *pair) {
    const char *service = text_after(key_of(pair), "/registry/apiregistration.k8s.io/apiservices/");
    if (service)
        return !json_get(api_get("APIService", service), "spec.service");
    return text_after(key_of(pair), "/registry/apiextensions.k8s.io/") != NULL;
}

static void change(const char *verb, const cJSON *pair, Revisions *revisions) {
    ARENA_SCOPE(scratch);
    const char *key = key_of(pair);
    cJSON *reply =
        etcd_call(verb, json_make("{'key': %s, 'value': %s}", json_string(pair, "key"), json_string(pair, "value")));
    if (text_equal(verb, "deleterange") && number_in_text(reply, "deleted") == 0)
        return;
    for (size_t i = 0; i < COUNT(cached_kinds); i++)
        if (text_after(key, arena_printf("/registry/%s/", cached_kinds[i].resource)))
            revisions->of[i] = number_in_text(reply, "header.revision");
}

static void await_caches(const Revisions *revisions) {
    for (size_t i = 0; i < COUNT(cached_kinds); i++) {
        if (revisions->of[i] == 0)
            continue;
        const char *path = arena_printf("%s/%s?resourceVersion=0&fieldSelector=metadata.name%%3Dnone",
                                        cached_kinds[i].api, cached_kinds[i].resource);
        const char *reply = "";
        EVENTUALLY(api_send("GET", path, NULL, NULL, &reply) == 200 &&
                       number_in_text(yaml("%s", reply), "metadata.resourceVersion") >= revisions->of[i],
                   "the server's cache of %s did not show the reset: %s", cached_kinds[i].resource, reply);
    }
}

cJSON *etcd_save(void) {
    return read_registry(false);
}

void etcd_restore(const cJSON *saved) {
    Revisions revisions = {0};
    JsonNodes ranges = {0};
    const cJSON *wanted = json_first(saved), *found = json_first(read_registry(true));
    while (wanted || found) {
        int order = !wanted ? 1 : !found ? -1 : strcmp(key_of(wanted), key_of(found));
        if (order > 0 && !is_kept(found))
            change("deleterange", found, &revisions);
        bool changed = order == 0 && number_in_text(wanted, "mod_revision") != number_in_text(found, "mod_revision");
        if ((order < 0 || changed) && text_after(key_of(wanted), "/registry/ranges/"))
            VEC_PUSH(&ranges, (cJSON *)wanted);
        else if ((order < 0 || changed) && !text_after(key_of(wanted), "/registry/apiextensions.k8s.io/"))
            change("put", wanted, &revisions);
        wanted = order <= 0 ? wanted->next : wanted;
        found = order >= 0 ? found->next : found;
    }
    /* Last, or the server's repair loop could take the node ports of Services that are still there anew. */
    VEC_EACH(range, &ranges)
        change("put", *range, &revisions);
    await_caches(&revisions);
}

/* The server makes these a moment after it is ready. */
static void await_own_objects(void) {
    static const char *const paths[] = {
        "/api/v1/namespaces/default/services/kubernetes",
        "/api/v1/namespaces/kube-node-lease",
        "/api/v1/namespaces/kube-public",
        "/api/v1/namespaces/kube-system/configmaps/extension-apiserver-authentication",
    };
    ARRAY_EACH(path, paths)
        EVENTUALLY(api_send("GET", *path, NULL, NULL, NULL) == 200, "the API server did not create %s", *path);
}

void etcd_reset(void) {
    ARENA_SCOPE(scratch);
    const char *path = arena_printf("%s/baseline.json", cluster_setting("ETCD_DATA"));
    char *text;
    size_t size;
    if (file_read(path, INT32_MAX, &text, &size, NULL) >= 0) {
        etcd_restore(json_from((JsonText){text, size}));
        return;
    }
    await_own_objects();
    text = json_print(etcd_save());
    Error err;
    if (file_write(path, text, strlen(text), 0600, &err) < 0)
        test_fail("%s", err.text);
}

void etcd_compact(void) {
    /* A write first, so that no version that a client has seen is the one that stays. */
    etcd_call("put", json_make("{'key': %s}", encoded("compacted")));
    cJSON *reply = etcd_call("put", json_make("{'key': %s}", encoded("compacted")));
    etcd_call("compaction", json_make("{'revision': %s, 'physical': true}", json_string(reply, "header.revision")));
}
