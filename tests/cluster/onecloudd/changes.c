/* A running platform whose spec or objects change. */
#include "scene.h"

#include "pki/certificate.h"

CLUSTER_SUITE(changes);

#define EXPIRY "watchbill_onecloud_certificate_expiry_timestamp_seconds"

static const char *certificate(const char *key) {
    return base64_decode(json_member_string(json_get(api_get("Secret", NS "/default-certs"), "data"), key), NULL);
}

static void edit_config(const char *name, const char *key, const char *from, const char *to) {
    const char *object = arena_printf(NS "/default-%s", name),
               *text = api_field("ConfigMap", object, arena_printf("data.%s", key));
    cr_assert(strstr(text, from), "%s has no %s", name, from);
    api_patch("ConfigMap", object, "%s",
              json_print(json_make("{'data': {%s: %s}}", key, text_replace(text, from, to))));
}

static const char *endpoint_field(const Scene *scene, const char *service, const char *interface, const char *field) {
    const cJSON *value = json_get(platform_endpoint(scene->platform, NS, service, interface), field);
    return json_string(value, "") ?: value ? json_print(value) : "";
}

static void change_a_stored_password(Scene *scene) {
    const cJSON *before = pod_templates();
    const char *database = json_string(cluster_config(), "notify.db.password"),
               *user = json_string(cluster_config(), "logger.password");
    edit_config("notify", "config", "log_level: info", "log_level: debug # ours");
    edit_config("cluster-config", "OnecloudClusterConfig", database, "new-it's-database");
    edit_config("cluster-config", "OnecloudClusterConfig", user, "new@user/password");
    EVENTUALLY(text_equal(changed_names(before, pod_templates()), "logger notify"), "restarted: %s",
               changed_names(before, pod_templates()));
    scene_settle(scene);
    cr_assert(strstr(platform_config(NS, "notify"), "log_level: debug # ours"));
    cr_assert(mysql_accepts(&scene->platform->mysql, "notify", "new-it's-database", "notify"));
    cr_assert(platform_accepts(scene->platform, NS, "loggeradmin", "new@user/password"));
    cr_assert_eq(mysql_count(&scene->platform->mysql, "ALTER"), 1);
    cr_assert_eq(mysql_count(&scene->platform->mysql, "DROP"), 0);
    cr_assert_str_eq(changed_names(before, pod_templates()), "logger notify");
}

static void lose_what_was_generated(Scene *scene) {
    const cJSON *accounts = cluster_config(), *cluster = api_get(CLUSTER), *templates = pod_templates();
    cr_assert_eq(process_stop(scene->daemon), 0);
    api_delete("ConfigMap", NS "/default-cluster-config");
    api_delete("Secret", NS "/default-generated");
    api_patch(CLUSTER, "{metadata: {labels: null}, spec: {keystone: null}}");
    scene_run(scene, NULL);
    scene_settle(scene);
    cr_assert(
        api_is(CLUSTER, "spec.keystone.bootstrapPassword", json_string(cluster, "spec.keystone.bootstrapPassword")));
    cr_assert(json_equal(json_get(api_get(CLUSTER), "metadata.labels"), json_get(cluster, "metadata.labels")));
    static const char *const paths[] = {"notify.db", "logger.password", "region.db", "region.password",
                                        "host.password"};
    ARRAY_EACH(path, paths)
        cr_assert(json_equal(json_get(cluster_config(), *path), json_get(accounts, *path)), "%s changed", *path);
    cr_assert_str_empty(changed_names(templates, pod_templates()));
}

Test(changes, passwords_follow_the_cluster_config_and_survive_its_loss) {
    Scene scene = scene_install("{}");
    change_a_stored_password(&scene);
    lose_what_was_generated(&scene);

    const char *file = platform_config(NS, "glance");
    edit_config("cluster-config", "OnecloudClusterConfig", json_string(cluster_config(), "glance.db.password"),
                "a@b/c");
    cr_assert(strstr(platform_await(NS, "Ready", "False/InvalidConfigFile"), "cannot carry glance.db.password"));
    cr_assert_str_eq(platform_config(NS, "glance"), file);
    cr_assert_gt(platform_check_logins(scene.platform, NS), 20);
}

Test(changes, a_new_address_and_new_ports_reach_certificate_files_and_endpoints) {
    Scene scene = scene_install("{}");
    const cJSON *before = pod_templates();
    const char *ca = certificate("ca.crt");
    api_patch(CLUSTER, "{spec: {loadBalancerEndpoint: 192.0.2.7, certSANs: [other.example.test], web: {useHTTP: true},"
                       " mysql: {host: database}, keystone: {adminService: {nodePort: 31357}},"
                       " apiGateway: {apiService: {nodePort: 31300}, wsService: {nodePort: 31443}}}}");
    scene_settle(&scene);

    CertificateInfo info;
    cr_assert_eq(certificate_inspect(certificate("service.crt"), &info, NULL), 0);
    cr_expect(strings_contain(&info.ip_addresses, "192.0.2.7") &&
              strings_contain(&info.dns_names, "other.example.test"));
    cr_expect_str_eq(certificate("ca.crt"), ca);
    cr_expect(certificate_signed_by(certificate("tls.crt"), ca));
    cr_expect_eq((int64_t)daemon_metric(scene.daemon, EXPIRY "{name=\"default\",certificate=\"service\"}"),
                 info.not_after);
    cr_expect(strstr(changed_names(before, pod_templates()), "victoria-metrics"), "it mounts only the certificate");

    cr_expect(api_matches("Service", NS "/default-keystone",
                          "{spec: {ports: [{port: 30500}, {port: 31357, nodePort: 31357, targetPort: 30357}]}}"));
    cr_expect_str_eq(config_value("glance", "auth_url"), "https://default-keystone:31357/v3");
    cr_expect(strstr(config_value("glance", "sql_connection"), "@database:"));
    cr_expect_str_eq(config_value("webconsole", "api_server"), "https://192.0.2.7");
    cr_expect(strstr(platform_config(NS, "web"), "https://default-apigateway:31300;") &&
              strstr(platform_config(NS, "web"), "listen 80 "));
    cr_expect(strstr(api_field("Ingress", NS "/default-web", "spec"), "\"number\":80}"));
    cr_expect_str_eq(endpoint_field(&scene, "keystone", "admin", "url"), "https://192.0.2.7:31357/v3");
    cr_expect_str_eq(endpoint_field(&scene, "websocket", "internal", "url"), "https://default-apigateway:31443");

    cr_expect_str_eq(json_string(json_find(platform_things(scene.platform, NS, "services"), "name", "common"),
                                 "config.default.api_server"),
                     "https://192.0.2.7");

    api_delete(CLUSTER);
    EVENTUALLY(daemon_metric(scene.daemon, EXPIRY) == 0, "the gauge outlives its cluster");
}

static void undo_hand_edits(Scene *scene) {
    api_patch("Deployment", NS "/default-logger", "{metadata: {labels: {team: a}}, spec: {replicas: 5}}");
    api_patch("Service", NS "/default-logger", "{spec: {selector: {app: other}}}");
    api_patch("Ingress", NS "/default-web", "{spec: {tls: null}}");
    api_delete("Deployment", NS "/default-notify");
    EVENTUALLY(
        api_matches("Deployment", NS "/default-logger", "{metadata: {labels: {team: a}}, spec: {replicas: 1}}") &&
            api_is("Service", NS "/default-logger", "spec.selector.app", "logger") &&
            *api_field("Ingress", NS "/default-web", "spec.tls") && api_get("Deployment", NS "/default-notify"),
        "an edit was not undone");
    scene_settle(scene);
}

Test(changes, hand_edits_are_undone_and_a_disabled_component_stops_but_keeps_its_data) {
    Scene scene = scene_install("{}");
    undo_hand_edits(&scene);

    api_create("{apiVersion: batch/v1, kind: CronJob, metadata: {name: default-cloudmon-ping, namespace: " NS
               ", labels: %s,"
               " ownerReferences: %s}, spec: {schedule: '* * * * *', jobTemplate: {spec: {template: {spec: "
               "{restartPolicy: Never,"
               " containers: [{name: a, image: a}]}}}}}}",
               api_field("Deployment", NS "/default-cloudmon", "metadata.labels"),
               api_field("Deployment", NS "/default-cloudmon", "metadata.ownerReferences"));
    api_patch(CLUSTER, "{spec: {glance: {disable: true}}}");
    scene_settle(&scene);
    cr_assert(!api_get("Deployment", NS "/default-glance") && !api_get("Service", NS "/default-glance"));
    cr_assert_str_eq(endpoint_field(&scene, "glance", "public", "enabled"), "false");
    cr_assert(api_is("PersistentVolumeClaim", NS "/default-glance", "metadata.deletionTimestamp", "") &&
              *platform_config(NS, "glance"));
    cr_assert_str_eq(mysql_run(&scene.platform->mysql, "SHOW DATABASES LIKE 'glance'"), "glance");
    cr_assert_eq(api_count("CronJob", NS, NULL), 0);

    const cJSON *before = pod_templates();
    api_patch(CLUSTER, "{spec: {glance: {disable: false}}}");
    scene_settle(&scene);
    cr_assert_str_eq(endpoint_field(&scene, "glance", "public", "enabled"), "true");
    cr_assert_str_eq(changed_names(before, pod_templates()), "glance");
    scene_assert_settled(&scene);
}

Test(changes, an_upgrade_goes_stage_by_stage_and_halts_with_a_reason) {
    Scene scene = scene_install("{victoriaMetrics: {disable: true}}");
    const cJSON *before = pod_templates();
    /* region reads the catalog only when it starts. */
    api_patch(CLUSTER, "{spec: {victoriaMetrics: null}}");
    EVENTUALLY(text_equal(changed_names(before, pod_templates()), "region victoria-metrics"), "region did not restart");
    scene_settle(&scene);
    platform_roll_out(NS, NULL);
    platform_await(NS, "Ready", "True/Ready");
    before = pod_templates();

    api_patch(CLUSTER, "{spec: {version: v2}}");
    cr_assert(strstr(platform_await(NS, "Ready", "False/Upgrading"), "default-keystone"));
    wait_until_idle(scene.daemon);
    cr_assert_str_eq(changed_names(before, pod_templates()), "keystone");

    platform_roll_out(NS, NULL);
    EVENTUALLY(text_ends_with(image_of("region"), ":v2"), "region was not upgraded");
    api_patch_status("Deployment", NS "/default-region",
                     "{conditions: [{type: Progressing, status: 'False', reason: ProgressDeadlineExceeded}]}");
    cr_assert(strstr(platform_await(NS, "Ready", "False/UpgradeHalted"), "default-region"));
    cr_assert_str_eq(changed_names(before, pod_templates()), "keystone region");

    platform_roll_out(NS, NULL);
    scene_settle(&scene);
    cr_assert_str_eq(image_of("glance"), "images.example.test/glance:v2");
    platform_roll_out(NS, NULL);
    platform_await(NS, "Ready", "True/Ready");
    cr_assert_eq(proxy_count(scene.proxy, "DELETE", NULL), 0);
}

Test(changes, what_users_keep_in_the_services_stays_and_ours_is_put_right) {
    Scene scene = scene_install("{}");
    Platform *platform = scene.platform;
    platform_put(platform, NS, "commonalerts", "theirs", "{alert_type: system}");
    platform_put(platform, NS, "commonalerts", "retired", "{alert_type: system}");
    platform_put(platform, NS, "commonalerts", "mem.available", "{level: normal}");
    platform_put(platform, NS, "quotas", NULL, "{policy: 900}");
    platform_put(platform, NS, "policies", "sysadmin", "{is_public: false, blob: {policy: {compute: deny}}}");
    platform_put(platform, NS, "roles", "domainadmin", "{is_public: false, description: other}");
    platform_put(platform, NS, "users", "glance", "{password: drifted}");
    mysql_run(&platform->mysql,
              "ALTER USER glance@'%%' IDENTIFIED BY 'drifted', glance@'127.0.0.1' IDENTIFIED BY 'drifted'");
    api_patch_status(CLUSTER, "{maintained: {alerts: [retired]}}");

    scene_run(&scene, NULL);
    EVENTUALLY(!json_find(platform_things(platform, NS, "commonalerts"), "name", "retired"), "our former alert stays");
    wait_until_idle(scene.daemon);
    const cJSON *alerts = platform_things(platform, NS, "commonalerts");
    cr_expect(json_find(alerts, "name", "theirs"));
    cr_expect_str_eq(json_string(json_find(alerts, "name", "mem.available"), "level"), "fatal");
    cr_expect_eq(json_int(json_first(platform_things(platform, NS, "quotas")), "policy", 0), 900);
    const cJSON *policy = json_find(platform_things(platform, NS, "policies"), "name", "sysadmin");
    cr_expect(json_bool(policy, "is_public", false) &&
              json_equal(json_get(policy, "blob"), yaml("{policy: {'*': allow}}")));
    cr_expect(json_contains(json_find(platform_things(platform, NS, "roles"), "name", "domainadmin"),
                            yaml("{is_public: true, description: domainadmin}")));
    cr_expect(platform_accepts(platform, NS, "glance", "drifted") &&
              mysql_accepts(&platform->mysql, "glance", "drifted", "glance"));

    scene_run(&scene, ARGS("-sync-user"));
    EVENTUALLY(!platform_accepts(platform, NS, "glance", "drifted"), "the password was not set");
    cr_assert_gt(platform_check_logins(platform, NS), 20);
    cr_assert_eq(mysql_count(&platform->mysql, "ALTER"), 2, "only the test's own, and one to undo it");
}
