/* Taking over what cloudpods-operator made. */
#include "recording.h"

CLUSTER_SUITE(take_over);

/* Each object's version, so that any write shows. */
static cJSON *versions(void) {
    static const char *const kinds[] = {"Deployment", "DaemonSet", "Service", "Ingress", "PersistentVolumeClaim",
                                        "ConfigMap",  "Secret",    "Pod"};
    cJSON *all = json_make("{}");
    ARRAY_EACH(kind, kinds)
        JSON_EACH(version, values_by_name(*kind, "metadata.resourceVersion"))
            json_set_member(all, arena_printf("%s/%s", *kind, version->string), json_copy(version));
    return all;
}

static const char *held(void) {
    Strings objects = {0};
    JSON_EACH(entry, json_get(api_get(CLUSTER), "status.takeOver.held"))
        VEC_PUSH(&objects, json_string(entry, "object"));
    strings_sort(&objects);
    return strings_join(&objects, " ");
}

Test(take_over, a_recorded_platform_is_only_given_a_copy_of_its_passwords) {
    Scene scene = recording_scene("ee-fullstack");
    recording_load("ee-fullstack");
    const cJSON *before = versions(), *cluster = api_get(CLUSTER);

    recording_run(&scene, "--dry-run");
    process_await(scene.daemon, "create Secret default-generated");
    wait_until_idle(scene.daemon);
    proxy_assert_no_writes(scene.proxy);
    cr_assert_eq(mock_count(scene.platform->services, NULL, NULL), 0);

    recording_run(&scene, NULL);
    scene_settle(&scene);
    cr_expect_str_eq(changed_names(before, versions()), "Secret/default-generated");
    cr_expect_str_empty(held());
    cr_expect(json_equal(json_get(api_get(CLUSTER), "spec"), json_get(cluster, "spec")));
    cr_expect(api_is(CLUSTER, "status.region.ZoneId", json_string(cluster, "status.region.ZoneId")));
    cr_expect_gt(platform_check_logins(scene.platform, NS), 40);
}

Test(take_over, hand_edits_and_a_disabled_component_are_held_until_approved) {
    Scene scene = recording_scene("edge");
    recording_load("edge");
    api_patch("Deployment", NS "/default-region",
              "[{op: replace, path: /spec/template/spec/containers/0/image, value: hotfix}]");
    api_patch("Deployment", NS "/default-glance", "{spec: {replicas: 3}}");
    api_patch("Deployment", NS "/default-monitor",
              "[{op: add, path: /spec/template/spec/containers/0/env, value: [{name: A, value: b}]}]");
    api_patch("ConfigMap", NS "/default-notify", "%s",
              json_print(json_make("{'data': {'config': %s}}", text_replace(platform_config(NS, "notify"),
                                                                            "log_level: info", "log_level: debug"))));
    api_patch(CLUSTER, "{spec: {devtool: {disable: true}}}");
    const cJSON *before = versions(), *templates = pod_templates();

    recording_run(&scene, NULL);
    scene_settle(&scene);
    cr_expect(strstr(platform_await(NS, "ChangesHeld", "True/FoundAtTakeOver"), "containers[region].image"));
    cr_assert_str_eq(
        held(),
        "Deployment/default-devtool Deployment/default-glance Deployment/default-region Service/default-devtool");
    cr_assert_str_eq(changed_names(before, versions()), "Secret/default-generated");
    EVENTUALLY(api_event(CLUSTER, "FoundAtTakeOver"), "no Event tells of it");

    /* A later edit of the spec applies as usual, and so does what is approved. */
    api_patch(CLUSTER, "{metadata: {annotations: {watchbill.dev/approve-changes: deployment/default-glance}}, spec: "
                       "{logger: {imagePullPolicy: Always}}}");
    EVENTUALLY(api_is("Deployment", NS "/default-glance", "spec.replicas", "1"), "the approval had no effect");
    scene_settle(&scene);
    cr_assert_str_eq(changed_names(templates, pod_templates()), "logger");

    api_patch(CLUSTER, "{metadata: {annotations: {watchbill.dev/approve-changes: all}}}");
    platform_await(NS, "ChangesHeld", "False/NothingHeld");
    platform_await(NS, "Provisioned", "False/Upgrading"); /* a new image of region waits for Keystone */
    platform_roll_out(NS, NULL);
    scene_settle(&scene);
    cr_assert_str_eq(changed_names(templates, pod_templates()), "devtool logger region");
    cr_assert_str_eq(config_value("notify", "log_level"), "debug");
}
