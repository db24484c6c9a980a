#include "scene.h"
#include "base/file.h"

typedef struct Page {
    const char *path, *body;
    int status;
} Page;

Proxy *proxy;
Mock *cloud;
static VEC(Page) pages; /* the last one of a path counts */

static MockReply answer(const Exchange *request, UNUSED void *context) {
    const char *authorization = exchange_header(request, "Authorization");
    if (!text_equal(request->method, "GET"))
        return (MockReply){405};
    if (text_equal(request->path, "/v3/authenticate"))
        return (MockReply){text_ends_with(authorization, "." GOOD_SIGNATURE) ? 204 : 401};
    if (!text_equal(authorization, "JWT cluster-key"))
        return (MockReply){401};
    for (size_t i = pages.count; i-- > 0;)
        if (text_equal(pages.items[i].path, request->path))
            return (MockReply){pages.items[i].status, pages.items[i].body};
    return (MockReply){404};
}

void serve_raw(const char *path, int status, const char *body) {
    LOCK(mock_mutex(cloud));
    VEC_PUSH(&pages, (Page){path, body, status});
}

void serve(const char *path, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(format, arguments);
    va_end(arguments);
    serve_raw(path, 200, json_print(yaml("%s", text)));
}

void scene_setup(void) {
    cluster_setup();
    proxy = proxy_start();
    cloud = mock_start(answer, NULL);
    serve(REGISTRIES, "[]");
    serve(USERS, "[]");
    serve(PLUGINS, "[]");
    cr_assert_eq(file_make_folder(test_path("source"), 0700, NULL), 0);
    api_apply("{apiVersion: v1, kind: Namespace, metadata: {name: " HOME ", labels: {" MANAGED_LABEL ": 'true'}}}");
    api_apply_file("manifests/crds/registries.yaml");
    api_apply_file("manifests/crds/users.yaml");
    api_apply_file("manifests/crds/plugins.yaml");
}

void allow_plugins(void) {
    char *manifests;
    cr_assert_eq(file_read(SOURCE_DIR "/manifests/rbac/cloudsyncd-plugins.yaml", 1 << 20, &manifests, NULL, NULL), 0);
    cluster_grant(manifests);
}

void put_source(const char *name, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(format, arguments);
    va_end(arguments);
    cr_assert_eq(file_write(test_path(arena_printf("source/%s", name)), text, strlen(text), 0600, NULL), 0);
}

static Process *start(const char *source, const char *const *extra) {
    Strings args = {0};
    VEC_PUSH(&args, NO_ELECTION);
    VEC_PUSH(&args, arena_printf("--source-dir=%s", source));
    for (; extra && *extra; extra++)
        VEC_PUSH(&args, *extra);
    VEC_PUSH(&args, NULL);
    return daemon_start("cloudsyncd", .proxy = proxy, .args = args.items,
                        .env = ARGS(arena_printf("CONTAINERSHIP_CLOUD_API_BASE_URL=%s", mock_url(cloud)),
                                    arena_printf("CONTAINERSHIP_CLOUD_AUTH_BASE_URL=%s", mock_url(cloud)),
                                    "CONTAINERSHIP_CLOUD_ORGANIZATION_ID=org-1",
                                    "CONTAINERSHIP_CLOUD_CLUSTER_ID=cluster-1",
                                    "CONTAINERSHIP_CLOUD_CLUSTER_API_KEY=cluster-key",
                                    "CONTAINERSHIP_CLOUD_SYNC_INTERVAL_SEC=0.1", "CONTAINERSHIP_CLOUD_SERVER_PORT"));
}

Process *start_on_cloud(const char *const *args) {
    return start("", args);
}

Process *start_on_folder(const char *const *args) {
    return start(test_path("source"), args);
}

static void await_more(Process *daemon, const char *series, int count) {
    double target = daemon_metric(daemon, series) + count + 1;
    EVENTUALLY(daemon_metric(daemon, series) >= target, "%s does not rise", series);
}

void await_polls(Process *daemon, const char *kind, int count) {
    await_more(daemon, arena_printf("watchbill_sync_polls_total{kind=\"%s\"}", kind), count + 1);
}

void await_plugin_passes(Process *daemon, int count) {
    await_more(daemon, "controller_runtime_reconcile_total{controller=\"plugin\"}", count);
}

void await_present(const char *kind, const char *key) {
    EVENTUALLY(api_get(kind, key), "%s %s did not appear", kind, key);
}

void await_absent(const char *kind, const char *key) {
    EVENTUALLY(!api_get(kind, key), "%s %s is still there", kind, key);
}

void await_field(const char *kind, const char *key, const char *path, const char *value) {
    EVENTUALLY(api_is(kind, key, path, value), "%s of %s %s is <%s>, not <%s>", path, kind, key,
               api_field(kind, key, path), value);
}

const char *await_plugin(const char *name, const char *condition, const char *state) {
    const char *key = arena_printf(HOME "/%s", name);
    const cJSON *found = NULL;
    EVENTUALLY((found = json_find(json_get(api_get("Plugin", key), "status.conditions"), "type", condition)) &&
                   text_equal(arena_printf("%s/%s", json_string(found, "status"), json_string(found, "reason")), state),
               "%s of %s is not %s: %s", condition, name, state, api_field("Plugin", key, "status"));
    return text_or(json_string(found, "message"), "");
}
