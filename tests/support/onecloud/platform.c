/* Puts the stand-ins behind mocks, and a real Keystone behind them on request. */
#include "support/onecloud/platform.h"

#include "base/text.h"
#include "base/yaml.h"
#include "kube/conditions.h"
#include "support/internal/fetch.h"
#include "support/objects.h"

static MockReply forward(Platform *platform, const Exchange *request) {
    AUTO(buf_release) Buf body = {0};
    CURL *handle = fetch_handle(
        request->method, arena_printf("%s%s?%s", platform->keystone, request->path, request->query), NULL, &body);
    const char *token = exchange_header(request, "X-Auth-Token");
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    if (token)
        headers = curl_slist_append(headers, arena_printf("X-Auth-Token: %s", token));
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    if (request->body_size > 0)
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request->body);
    long status = 502;
    if (curl_easy_perform(handle) == CURLE_OK)
        curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &status);
    MockReply reply = {(int)status, arena_strdup(buf_text(&body))};
    struct curl_header *issued;
    if (curl_easy_header(handle, "X-Subject-Token", 0, CURLH_HEADER, -1, &issued) == CURLHE_OK)
        reply.headers = arena_printf("X-Subject-Token: %s", issued->value);
    curl_easy_cleanup(handle);
    curl_slist_free_all(headers);
    if (status == 400)
        cloudpods_refuse(&platform->cloudpods, request, reply.body);
    platform->cloudpods.writes += !text_equal(request->method, "GET") && !strstr(request->path, "/auth/");
    return reply;
}

static MockReply answer_service(const Exchange *request, void *context) {
    Platform *platform = context;
    LOCK(&platform->mutex);
    if (platform->down && strstr(exchange_header(request, "Host"), platform->down))
        return (MockReply){503, "{}"};
    return platform->keystone && cloudpods_is_standard(request) ? forward(platform, request)
                                                                : cloudpods_answer(&platform->cloudpods, request);
}

static MockReply answer_store(const Exchange *request, void *context) {
    Platform *platform = context;
    LOCK(&platform->mutex);
    return stores_answer(&platform->cloudpods, request);
}

static void finish(void *context) {
    Platform *platform = context;
    if (platform->cloudpods.violations.count > 0)
        test_fail("a service did not understand:\n%s", strings_join(&platform->cloudpods.violations, "\n"));
    arena_release(&platform->cloudpods.arena);
}

Platform *platform_start_on(Mysql mysql) {
    Platform *platform = arena_alloc(sizeof *platform);
    *platform = (Platform){mysql, .mutex = PTHREAD_MUTEX_INITIALIZER};
    platform->services = mock_start_tls(answer_service, platform);
    platform->stores = mock_start(answer_store, platform);
    test_at_end(END_MEMORY, finish, platform);
    return platform;
}

Platform *platform_start(void) {
    return platform_start_on(mysql_start("mariadb"));
}

static void end_keystone(void *process) {
    process_kill(process);
}

void platform_use_keystone(Platform *platform, const char *password) {
    const char *address = loopback_address(), *url = arena_printf("http://%s:15000", address), *reply;
    Process *keystone = process_start(SOURCE_DIR "/tests/support/onecloud/keystone-server",
                                      ARGS(test_path("keystone"), address, "15000", password), NULL);
    test_at_end(END_FAULTS, end_keystone, keystone); /* it does not handle SIGTERM */
    EVENTUALLY_WITHIN(5 * PATIENCE,
                      fetch((Fetch){.url = arena_printf("%s/v3", url)}, &reply) == 200 || !process_running(keystone),
                      "Keystone did not start");
    cr_assert(process_running(keystone), "Keystone ended");
    LOCK(&platform->mutex);
    platform->keystone = url;
    platform->cloudpods.real_identity = true;
}

void platform_take_down(Platform *platform, const char *text) {
    LOCK(&platform->mutex);
    platform->down = text;
}

const char *const *platform_args(const Platform *platform, const char *const *more) {
    const char *stores = text_after(mock_url(platform->stores), "http://");
    Strings args = {0};
    for (; more && *more; more++)
        VEC_PUSH(&args, *more);
    VEC_PUSH(&args, arena_printf("--connect-to=:" MYSQL_PORT ":%s:", platform->mysql.address));
    VEC_PUSH(&args, arena_printf("--connect-to=:8123:%s", stores));
    VEC_PUSH(&args, arena_printf("--connect-to=:9000:%s", stores));
    VEC_PUSH(&args, arena_printf("--connect-to=:2379:%s", stores)); /* which speaks no gRPC */
    VEC_PUSH(&args, arena_printf("--connect-to=::%s", text_after(mock_url(platform->services), "https://")));
    VEC_PUSH(&args, NULL);
    return args.items;
}

cJSON *platform_things(Platform *platform, const char *namespace, const char *plural) {
    LOCK(&platform->mutex);
    return json_copy(cloudpods_things(&platform->cloudpods, namespace, plural));
}

void platform_put(Platform *platform, const char *namespace, const char *plural, const char *name, const char *patch) {
    const cJSON *changes = yaml("%s", patch);
    LOCK(&platform->mutex);
    ARENA_USE(&platform->cloudpods.arena);
    cJSON *things = cloudpods_things(&platform->cloudpods, namespace, plural),
          *thing = name ? json_find(things, "name", name) : things->child;
    if (!thing)
        cJSON_AddItemToArray(things, thing = json_make("{'id': %s, 'name': %s}", name, name));
    json_merge(thing, changes);
}

cJSON *platform_endpoint(Platform *platform, const char *namespace, const char *service, const char *interface) {
    const cJSON *id = json_get(json_find(platform_things(platform, namespace, "services"), "name", service), "id");
    JSON_EACH(endpoint, id ? platform_things(platform, namespace, "endpoints") : NULL)
        if (json_contains(endpoint, json_make("{'service_id': %p, 'interface': %s}", id, interface)))
            return endpoint;
    return NULL;
}

int platform_writes(Platform *platform) {
    int statements = mysql_count(&platform->mysql, NULL);
    LOCK(&platform->mutex);
    return statements + platform->cloudpods.writes;
}

bool platform_accepts(Platform *platform, const char *namespace, const char *user, const char *password) {
    const char *body = json_print(json_make(
        "{'auth': {'identity': {'methods': ['password'], 'password': {'user': {'name': %s, 'password': %s, 'domain':"
        " {'name': 'Default'}}}}, 'scope': {'project': {'name': 'system', 'domain': {'name': 'Default'}}}}}",
        user, password));
    const char *headers = arena_printf("Host: keystone.%s.svc\nContent-Type: application/json\n", namespace);
    return answer_service(&(Exchange){"POST", "/v3/auth/tokens", "", headers, body, strlen(body)}, platform).status ==
           201;
}

void platform_prepare(const char *namespace) {
    api_apply_file("manifests/crds/onecloudclusters.yaml");
    api_namespace(namespace);
    api_apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: onecloud-operator, namespace: %s}}", namespace);
}

void platform_create(const char *namespace, const char *spec) {
    platform_prepare(namespace);
    cJSON *cluster =
        yaml("{apiVersion: onecloud.yunion.io/v1alpha1, kind: OnecloudCluster, metadata: {name: default,"
             " namespace: %s}, spec: {productVersion: CMP, version: v1, imageRepository: images.example.test,"
             " loadBalancerEndpoint: cloud.example.test, monitorStack: {disable: true}, etcd: {disable: true},"
             " mysql: {host: mysql, port: " MYSQL_PORT ", password: " MYSQL_PASSWORD "}}}",
             namespace);
    json_merge(json_get(cluster, "spec"), yaml("%s", spec));
    api_create("%s", json_print(cluster));
}

static const cJSON *current_condition(const char *namespace, const char *type) {
    const cJSON *cluster = api_get("OnecloudCluster", arena_printf("%s/default", namespace));
    bool current = json_int(cluster, "status.observedGeneration", -1) == json_int(cluster, "metadata.generation", 0);
    return current ? condition_find(json_get(cluster, "status"), type) : NULL;
}

const char *platform_await(const char *namespace, const char *type, const char *wanted) {
    const cJSON *found;
    EVENTUALLY_WITHIN(
        5 * PATIENCE,
        (found = current_condition(namespace, type)) &&
            text_equal(arena_printf("%s/%s", json_string(found, "status"), json_string(found, "reason")), wanted),
        "%s is not %s: %s", type, wanted, found ? json_print(found) : "absent");
    return text_or(json_string(found, "message"), "");
}

void platform_roll_out(const char *namespace, const char *except) {
    static const char *const kinds[] = {"Deployment", "DaemonSet"};
    ARENA_SCOPE(scratch);
    ARRAY_EACH(kind, kinds) {
        JSON_EACH(workload, api_list(*kind, namespace, NULL)) {
            const char *name = json_string(workload, "metadata.name");
            int generation = (int)json_int(workload, "metadata.generation", 0),
                count = (int)json_int(workload, "spec.replicas", 0);
            if (text_equal(name, except) || json_int(workload, "status.observedGeneration", 0) == generation)
                continue;
            const char *counts =
                arena_printf(", replicas: %d, updatedReplicas: %d, readyReplicas: %d, availableReplicas: %d", count,
                             count, count, count);
            api_patch_status(*kind, arena_printf("%s/%s", namespace, name), "{observedGeneration: %d%s}", generation,
                             count ? counts : "");
        }
    }
}

void platform_add_monitor_stack(void) {
    api_namespace("onecloud-monitoring");
    api_apply(
        "{apiVersion: v1, kind: Service, metadata: {name: monitor-minio, namespace: onecloud-monitoring},"
        " spec: {ports: [{port: 9000}]}}\n---\n"
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: monitor-grafana, namespace: onecloud-monitoring},"
        " spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}},"
        " spec: {containers: [{name: grafana, image: 'images.example.test/grafana:7'}]}}}}");
}

const char *platform_config(const char *namespace, const char *component) {
    return api_field("ConfigMap", arena_printf("%s/default-%s", namespace, component), "data.config");
}

int platform_check_logins(Platform *platform, const char *namespace) {
    Strings seen = {0};
    JSON_EACH(map, api_list("ConfigMap", namespace, "app")) {
        const char *text = json_string(map, "data.config"), *name = json_string(map, "metadata.name");
        cJSON *file;
        if (yaml_parse(name, text, strlen(text), &file, NULL) < 0)
            continue;
        const char *url = json_string(file, "sql_connection"), *password = json_string(file, "admin_password");
        const char *user = json_string(file, "admin_user") ?: json_string(file, "admin_username");
        if (!text_empty(url) && !strings_contain(&seen, url)) {
            char login[64], secret[64], database[64];
            cr_assert_eq(sscanf(url, "mysql+pymysql://%63[^:]:%63[^@]@%*[^/]/%63[^?]", login, secret, database), 3,
                         "%s", url);
            cr_assert(mysql_accepts(&platform->mysql, login, secret, database), "the database login of %s is refused",
                      name);
            VEC_PUSH(&seen, url);
        }
        const char *login = arena_printf("%s %s", text_or(user, ""), text_or(password, ""));
        if (!text_empty(user) && !strings_contain(&seen, login)) {
            cr_assert(platform_accepts(platform, namespace, user, password), "the Keystone login of %s is refused",
                      name);
            VEC_PUSH(&seen, login);
        }
    }
    return (int)seen.count;
}
