/* Bad specs, refused logins, and servers that are down. */
#include "scene.h"

#include "base/hash.h"

CLUSTER_SUITE(troubles);

static void assert_refused(const char *change, const char *condition, const char *words) {
    api_patch(CLUSTER, "{spec: %s}", change);
    const char *message = platform_await(NS, "Ready", condition);
    cr_assert(strstr(message, words), "%s: %s", change, message);
}

Test(troubles, each_cause_is_named_the_rest_goes_on_and_nothing_is_deleted) {
    Scene scene = scene_new();
    platform_take_down(scene.platform, "monitor");
    platform_create(NS, "{loadBalancerEndpoint: ''}");
    api_delete("ServiceAccount", NS "/onecloud-operator");
    scene_run(&scene, NULL);
    cr_assert(strstr(platform_await(NS, "Ready", "False/InvalidSpec"), "spec.loadBalancerEndpoint"));
    EVENTUALLY(api_get("Deployment", NS "/default-logger"), "a component that needs no public address waits");

    assert_refused("{loadBalancerEndpoint: cloud.example.test}", "False/ServiceAccountMissing",
                   "onecloud/onecloud-operator");
    platform_prepare(NS);
    cr_assert(strstr(platform_await(NS, "Ready", "False/PhaseFailed"), "monitor"));
    EVENTUALLY(json_first(platform_things(scene.platform, NS, "scripts")), "a later component waits for monitor");
    platform_take_down(scene.platform, NULL);
    scene_settle(&scene);

    const cJSON *before = pod_templates();
    assert_refused("{productVersion: Fullstack}", "False/InvalidSpec", "use FullStack, CMP or Edge");
    assert_refused("{productVersion: CMP, mysql: {host: 'mysql:3306'}}", "False/InvalidSpec", "spec.mysql.host");
    assert_refused("{mysql: {host: mysql, password: wrong}}", "False/MySQLLoginRefused", "spec.mysql");
    platform_take_down(scene.platform, "keystone");
    assert_refused("{mysql: {password: " MYSQL_PASSWORD "}}", "False/KeystoneUnavailable", "waiting for Keystone");
    platform_take_down(scene.platform, NULL);
    scene_settle(&scene);
    cr_assert_str_empty(changed_names(before, pod_templates()));
    cr_assert_eq(proxy_count(scene.proxy, "DELETE", NULL), 0);
    cr_assert_not_null(api_event(CLUSTER, "MySQLLoginRefused"));
}

Test(troubles, what_the_api_server_refuses_or_drops_is_reported_and_spreads_nowhere) {
    scene_install("{productVersion: CMP}");
    const cJSON *before = pod_templates();
    assert_refused("{keystone: {adminService: {nodePort: 357}}}", "False/WriteFailed", "default-keystone");
    cr_assert_str_eq(config_value("glance", "auth_url"), "https://default-keystone:30357/v3");
    assert_refused("{keystone: {adminService: null}, logger: {tolerations: [{key: a, efect: NoSchedule}]}}",
                   "False/WriteFailed", "Deployment default-logger: the API server drops the change");
    cr_assert_str_eq(changed_names(before, pod_templates()), "logger");
}

Test(troubles, services_stop_without_keystone_and_come_back) {
    Scene scene = scene_install("{productVersion: Edge}");
    const cJSON *before = pod_templates();
    int services = api_count("Service", NS, NULL);
    cr_assert_eq(process_stop(scene.daemon), 0);
    platform_take_down(scene.platform, "keystone");
    int calls = mock_count(scene.platform->services, NULL, NULL);
    proxy_forget(scene.proxy);

    scene_run(&scene, ARGS("-stop-services"));
    platform_await(NS, "Ready", "False/Stopped");
    wait_until_idle(scene.daemon);
    cr_assert_str_eq(changed_names(json_make("{}"), pod_templates()), "host ovn-north");
    cr_assert_eq(api_count("Service", NS, NULL), services);
    cr_assert_eq(proxy_count(scene.proxy, "POST", "/apis/apps/*"), 0);
    cr_assert_eq(mock_count(scene.platform->services, NULL, NULL), calls);

    platform_take_down(scene.platform, NULL);
    scene_run(&scene, NULL);
    scene_settle(&scene);
    cr_assert_str_empty(changed_names(before, pod_templates()));
}

Test(troubles, a_crash_after_each_first_write_loses_no_generated_value) {
    static const char *const writes[][2] = {
        {"POST", "*/secrets"}, {"POST", "*/configmaps"}, {"PATCH", "*/onecloudclusters/default"}};
    Scene scene = scene_new();
    platform_create(NS, "{}");
    const char *first = NULL;
    ARRAY_EACH(write, writes) {
        Rule *late =
            proxy_fault(scene.proxy, .method = (*write)[0], .path = (*write)[1], .hang = true, .nth = first ? 1 : 2);
        scene_run(&scene, NULL);
        EVENTUALLY(proxy_hits(late) > 0, "%s was not sent", (*write)[1]);
        process_kill(scene.daemon);
        proxy_lift(late);
        first = first ?: api_field("Secret", NS "/default-generated", "data");
        /* As when the cluster is applied again from its file. */
        api_patch(CLUSTER, "{metadata: {labels: null}, spec: {keystone: null}}");
        if (api_get("ConfigMap", NS "/default-cluster-config"))
            api_delete("ConfigMap", NS "/default-cluster-config");
    }
    scene_run(&scene, NULL);
    scene_settle(&scene);
    cr_assert_str_eq(api_field("Secret", NS "/default-generated", "data"), first);
    const char *password = base64_decode(json_member_string(yaml("%s", first), "keystone.bootstrapPassword"), NULL);
    cr_assert(api_is(CLUSTER, "spec.keystone.bootstrapPassword", password));
    cr_assert_str_eq(config_value("keystone", "bootstrap_admin_user_password"), password);
}

Test(troubles, clickhouse_and_an_add_on_that_failed_are_put_right) {
    Scene scene = scene_new();
    Platform *platform = scene.platform;
    platform_put(platform, "stores", "users", "notify", "{value: another-hash}");
    platform_put(platform, NS, "kubeclusters", "system-default", "{minio: {enabled: true, status: deploy_fail}}");
    platform_create(NS, "{minio: {enable: true, mode: distributed}, clickhouse: {host: clickhouse, password: wrong}}");
    scene_run(&scene, NULL);
    cr_assert(strstr(platform_await(NS, "Ready", "False/ClickHouseFailed"), "answered 403"));

    assert_refused("{clickhouse: {password: clickhouse-password}}", "False/PhaseFailed", "3 Ready control-plane Nodes");
    api_patch(CLUSTER, "{spec: {minio: {mode: standalone}}}");
    cr_assert(
        strstr(platform_await(NS, "Ready", "False/ClickHouseFailed"), "user notify exists with another password"));
    cr_assert_null(api_get("Deployment", NS "/default-notify"));

    scene_run(&scene, ARGS("-sync-user"));
    scene_settle(&scene);
    const char *password = json_string(cluster_config(), "notify.clickhouse_conf.password");
    cr_assert(strstr(config_value("notify", "clickhouse"), password));
    cr_assert_str_eq(json_string(json_find(platform_things(platform, "stores", "users"), "name", "notify"), "value"),
                     sha256_hex(password, strlen(password)));
    cr_assert_eq(mock_count(platform->services, "POST", "*/disable-component"), 1);
    cr_assert_eq(mock_count(platform->services, "POST", "*/enable-component"), 1);
}

Test(troubles, a_platform_whose_deletion_the_cache_has_not_shown_gets_no_new_passwords) {
    Scene scene = scene_install("{productVersion: Edge}");
    proxy_lag_watches(scene.proxy, "*/onecloudclusters", NEVER);
    api_delete(CLUSTER);
    proxy_forget(scene.proxy);
    api_delete("Secret", NS "/default-generated");
    api_delete("ConfigMap", NS "/default-cluster-config");
    EVENTUALLY(proxy_count(scene.proxy, "GET", "*/onecloudclusters/default") >= 2, "it does not ask the server");
    proxy_assert_no_writes(scene.proxy);
}
