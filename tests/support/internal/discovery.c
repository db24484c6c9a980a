/* Turns a kind's name and a key into a URL path, by the server's discovery. It is read at the first need and again
 * after a miss. */
#include "base/text.h"
#include "support/fixture.h"
#include "support/internal/api.h"

typedef struct Resource {
    const char *group, *api_version, *kind, *plural;
    bool namespaced;
} Resource;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Arena arena;
static VEC(Resource) resources; /* the core group first, and each group's preferred version first */

static void add_group(const cJSON *group) {
    const char *name = arena_strdup(text_or(json_string(group, "metadata.name"), ""));
    JSON_EACH(version, json_get(group, "versions")) {
        const char *api_version = arena_printf("%s%s%s", name, *name ? "/" : "", json_string(version, "version"));
        JSON_EACH(resource, json_get(version, "resources")) {
            VEC_PUSH(&resources, (Resource){name, api_version, arena_strdup(json_string(resource, "responseKind.kind")),
                                            arena_strdup(json_string(resource, "resource")),
                                            text_equal(json_string(resource, "scope"), "Namespaced")});
        }
    }
}

void discovery_refresh(void) {
    static const char accept[] = "Accept: application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,"
                                 "application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList";
    ARENA_SCOPE(scratch);
    const cJSON *lists[] = {api_demand("GET", "/api", accept, NULL), api_demand("GET", "/apis", accept, NULL)};
    LOCK(&mutex);
    ARENA_USE(&arena);
    arena_reset(&arena);
    memset(&resources, 0, sizeof resources);
    ARRAY_EACH(list, lists) {
        JSON_EACH(group, json_get(*list, "items"))
            add_group(group);
    }
}

static const char *resource_path(const Resource *resource, const char *key) {
    const char *slash = strchr(key, '/'), *name = slash ? slash + 1 : key, *scope = "";
    if (resource->namespaced && slash)
        scope = arena_printf("/namespaces/%.*s", (int)(slash - key), key);
    else if (resource->namespaced && *name)
        scope = "/namespaces/default";
    return arena_printf("/%s/%s%s/%s%s%s", *resource->group ? "apis" : "api", resource->api_version, scope,
                        resource->plural, *name ? "/" : "", url_escape(name));
}

static const char *known_path(const char *api_version, const char *kind, const char *key) {
    LOCK(&mutex);
    VEC_EACH(resource, &resources) {
        const char *rest = text_empty(resource->kind) ? NULL : text_after(kind, resource->kind);
        bool named = rest && (!*rest || (*rest == '.' && text_equal(rest + 1, resource->group)));
        if (named && (!api_version || text_equal(api_version, resource->api_version)))
            return resource_path(resource, key);
    }
    return NULL;
}

const char *discovery_path(const char *api_version, const char *kind, const char *key) {
    const char *path = known_path(api_version, kind, key);
    if (path)
        return path;
    discovery_refresh();
    return known_path(api_version, kind, key);
}
