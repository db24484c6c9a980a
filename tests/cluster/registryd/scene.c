/* The shared setting of registryd's tests. */
#include "scene.h"
#include "kube/conditions.h"

Proxy *proxy;
Ecr *ecr;

void scene_setup(void) {
    cluster_setup();
    api_apply_file("manifests/crds/registries.yaml");
    api_namespace(HOME);
    api_namespace("team-a");
    api_namespace("team-b");
    proxy = proxy_start();
    ecr = ecr_mock_start();
}

Process *start_registryd_with(const char *const *args) {
    return daemon_start("registryd", .proxy = proxy, .args = args,
                        .env = ARGS(arena_printf("AWS_ENDPOINT_URL=%s", mock_url(ecr->mock))));
}

Process *start_settled(void) {
    apply_registry("pull", LOGIN("first"));
    Process *daemon = start_registryd();
    await_ready("pull", "True/Synced");
    return daemon;
}

void apply_registry(const char *name, const char *spec) {
    api_apply("{apiVersion: containership.io/v3, kind: Registry, metadata: {name: '%s', namespace: " HOME
              "}, spec: {%s}}",
              name, spec);
}

void apply_login(const char *password) {
    api_apply("{apiVersion: v1, kind: Secret, metadata: {name: login, namespace: " HOME "},"
              " data: {username: dXNlcg==, password: '%s'}}",
              base64_encode(password, strlen(password)));
}

static const cJSON *current_ready(const char *registry) {
    const cJSON *object = api_get("Registry", arena_printf(HOME "/%s", registry));
    const cJSON *ready = condition_find(json_get(object, "status"), "Ready");
    return json_int(ready, "observedGeneration", -1) == json_int(object, "metadata.generation", 0) ? ready : NULL;
}

const char *ready_message(const char *registry) {
    return text_or(json_string(current_ready(registry), "message"), "");
}

static const char *summary(const cJSON *condition) {
    return condition ? arena_printf("%s/%s", json_string(condition, "status"), json_string(condition, "reason")) : "";
}

void await_ready(const char *registry, const char *wanted) {
    EVENTUALLY(text_equal(summary(current_ready(registry)), wanted), "Registry %s is not %s: %s", registry, wanted,
               api_field("Registry", arena_printf(HOME "/%s", registry), "status"));
}

const char *config_of(const char *key) {
    return text_or(base64_decode(cJSON_GetStringValue(json_first(json_get(api_get("Secret", key), "data"))), NULL), "");
}

void await_password(const char *key, const char *password) {
    const char *pair = arena_printf("user:%s", password);
    const char *wanted = arena_printf("{\"auths\":{\"r.example\":{\"auth\":\"%s\",\"email\":\"none\"}}}",
                                      base64_encode(pair, strlen(pair)));
    EVENTUALLY(text_equal(config_of(key), wanted), "Secret %s holds \"%s\"", key, config_of(key));
}

void await_no_secret(const char *key) {
    EVENTUALLY(!api_get("Secret", key), "Secret %s is still there", key);
}

const char *entries_of(const char *key) {
    const cJSON *account = api_get("ServiceAccount", key);
    Strings names = {0};
    JSON_EACH(entry, json_get(account, "imagePullSecrets"))
        VEC_PUSH(&names, json_string(entry, "name"));
    return account ? strings_join(&names, ",") : "(no account)";
}

void await_entries(const char *key, const char *wanted) {
    EVENTUALLY(text_equal(entries_of(key), wanted), "%s has \"%s\", not \"%s\"", key, entries_of(key), wanted);
}

int count_writes(const char *path) {
    Exchanges writes = proxy_requests(proxy, "WRITE", path);
    int count = 0;
    VEC_EACH(write, &writes)
        count += !strstr(write->query, "dryRun");
    return count;
}

void settle(Process *daemon) {
    wait_until_idle(daemon);
    proxy_forget(proxy);
}
