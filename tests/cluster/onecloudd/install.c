/* A new platform. */
#include "scene.h"

CLUSTER_SUITE(install);

static void assert_no_secret_shows(const Scene *scene) {
    const cJSON *cluster = api_get(CLUSTER), *accounts = cluster_config();
    const char *shown = arena_printf("%s %s %s", process_log(scene->daemon), json_print(json_get(cluster, "status")),
                                     json_print(api_list("Event", NS, NULL)));
    const char *secrets[] = {MYSQL_PASSWORD,
                             "clickhouse-password",
                             "secret-token",
                             "PRIVATE KEY",
                             "yunionminio@admin",
                             json_string(cluster, "spec.keystone.bootstrapPassword"),
                             json_string(cluster, "spec.monitorStack.minio.secretKey"),
                             json_string(cluster, "spec.monitorStack.grafana.adminPassword"),
                             json_string(accounts, "region.password"),
                             json_string(accounts, "region.db.password"),
                             json_string(accounts, "grafana.db.password")};
    cr_assert_gt(process_logged(scene->daemon, "POST https://default-keystone.onecloud.svc:30357/v3/users"), 0);
    ARRAY_EACH(secret, secrets)
        cr_expect_null(strstr(shown, *secret), "%s shows", *secret);
}

static void assert_services_are_filled(Platform *platform) {
    static const struct {
        const char *namespace, *plural;
        int count;
    } filled[] = {{NS, "policies", 169},
                  {NS, "roles", 17},
                  {NS, "commonalerts", 10},
                  {NS, "zones", 2},
                  {NS, "wires", 1},
                  {NS, "dynamicschedtags", 1},
                  {NS, "proxy_agents", 1},
                  {NS, "devtool_templates", 3},
                  {NS, "scripts", 1},
                  {NS, "parameters", 1},
                  {NS, "servicecertificates", 1},
                  {"stores", "users", 12},
                  {"stores", "grants", 12},
                  {"stores", "lifecycles", 1}};
    ARRAY_EACH(row, filled) {
        int count = cJSON_GetArraySize(platform_things(platform, row->namespace, row->plural));
        cr_expect_eq(count, row->count, "there are %d %s", count, row->plural);
    }
    static const char *const urls[][3] = {
        {"keystone", "admin", "https://cloud.example.test:30357/v3"},
        {"glance", "internal", "https://default-glance:30292/v1"},
        {"websocket", "public", "https://cloud.example.test:30443"},
        {"etcd", "internal", "https://default-etcd-client.onecloud.svc:2379"},
    };
    ARRAY_EACH(url, urls)
        cr_expect_str_eq(text_or(json_string(platform_endpoint(platform, NS, (*url)[0], (*url)[1]), "url"), ""),
                         (*url)[2]);
    const cJSON *services = platform_things(platform, NS, "services");
    cr_expect_str_eq(json_string(json_find(services, "name", "common"), "config.default.api_server"),
                     "https://cloud.example.test");
    cr_expect_str_eq(json_string(json_find(services, "name", "glance"), "config.default.s3_endpoint"),
                     "minio.onecloud-minio:9000");
    cr_expect(
        json_contains(json_first(platform_things(platform, NS, "kubeclusters")),
                      yaml("{minio: {sent: {minio: {mode: distributed, replicas: 4}}}, monitorMinio: {enabled: true},"
                           " monitor: {sent: {monitor: {grafana: {db: {host: mysql.onecloud.svc}}}}}}")));
    cr_expect(json_equal(json_get(json_find(platform_things(platform, NS, "roles"), "name", "fa"), "policies"),
                         yaml("[sys-meter-admin, sys-dashboard]")));
}

static bool keystone_has_the_etcd_certificate(Platform *platform) {
    const char *current = json_member_string(json_get(api_get("Secret", NS "/etcd-client"), "data"), "etcd-client.crt");
    const char *copy = json_string(json_first(platform_things(platform, NS, "servicecertificates")), "certificate");
    return current && text_equal(base64_decode(current, NULL), copy);
}

Test(install, a_full_platform_works_shows_no_secret_and_then_causes_no_write) {
    Scene scene = scene_new();
    add_masters(3, "control-plane");
    platform_add_monitor_stack();
    api_namespace("onecloud-minio");
    api_create("{apiVersion: v1, kind: Service, metadata: {name: minio, namespace: onecloud-minio}, spec: {ports: "
               "[{port: 9000}]}}\n"
               "---\n{apiVersion: v1, kind: Secret, metadata: {name: minio, namespace: onecloud-minio},"
               " stringData: {accesskey: a, secretkey: b}}");
    platform_create(NS, "{productVersion: FullStack, customZones: [east], monitorStack: null, minio: {enable: true},"
                        " glance: {switchToS3: true}, etcd: {disable: false, enableTls: true}, futureField: {a: 1},"
                        " clickhouse: {host: clickhouse, password: clickhouse-password}}");
    api_patch(CLUSTER, "{metadata: {labels: {team: infra}, annotations: {onecloud.yunion.io/edition: ee}}}");
    scene_run(&scene, ARGS("-debug", "-v=1"));
    scene_settle(&scene);

    cr_expect(strstr(platform_await(NS, "Ready", "False/RollingOut"), "waiting for Deployment default-keystone"));
    platform_roll_out(NS, NULL);
    platform_await(NS, "Ready", "False/EtcdNotReady");
    platform_await(NS, "EtcdReady", "False/Starting");
    cr_expect(api_matches(
        CLUSTER,
        "{metadata: {labels: {team: infra}}, spec: {futureField: {a: 1}}, status: {keystone:"
        " {phase: Normal, imageStatus: {tag: v1}}, region: {RegionZoneId: region0-zone0}, etcd: {targetSize: 3},"
        " esxiagent: {zoneEsxiAgent: {east: {phase: Normal}}},"
        " monitorStack: {grafanaStatus: {imageStatus: {tag: '7'}}}}}"));
    cr_expect_eq(proxy_count(scene.proxy, "PUT", "*onecloudclusters/*"), 0);
    cr_expect(api_matches("Deployment", NS "/default-keystone",
                          "{spec: {template: {spec: {containers: [{resources:"
                          " {limits: {cpu: 2667m, memory: 4294Mi}}}]}}}}"));
    cr_expect_not_null(api_event(CLUSTER, "SuccessfulCreate"));
    cr_expect_gt(platform_check_logins(scene.platform, NS), 40);
    assert_services_are_filled(scene.platform);
    const cJSON *before = pod_templates();
    api_delete("Secret", NS "/etcd-client");
    api_patch(CLUSTER, "{metadata: {labels: {look: again}}}");
    EVENTUALLY(keystone_has_the_etcd_certificate(scene.platform), "Keystone's copy does not follow");
    scene_settle(&scene);
    cr_expect_str_eq(changed_names(before, pod_templates()), "host host-health kubeserver lbagent notify region");
    assert_no_secret_shows(&scene);
    scene_assert_settled(&scene);
}
