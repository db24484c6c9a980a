/* Updates in place and by recreation, and how they are staged. */
#include "scene.h"
#include "tapp/rollout.h"

TAPPD_SUITE(updates);

#define SIZED(cpu) "template: " TEMPLATE("image: 'nginx:1', resources: {requests: {cpu: " cpu "}}")

static const char *images(int count) {
    Strings found = {0};
    for (int id = 0; id < count; id++)
        VEC_PUSH(&found, image_of(arena_printf("web-%d", id)));
    return strings_join(&found, " ");
}

static void await_images(int count, const char *wanted) {
    EVENTUALLY(text_equal(images(count), wanted), "the images are \"%s\", not \"%s\"", images(count), wanted);
    wait_until_idle(tappd);
    cr_assert_str_eq(images(count), wanted);
}

Test(updates, images_change_in_place_one_pod_at_a_time_and_only_the_kubelet_restores_ready) {
    start_web(2, WEB);
    const char *uid = uid_of("web-0");
    edit_web("templatePool: {next: " TEMPLATE("image: 'nginx:2'") "}, defaultTemplateName: next");
    await_images(2, "nginx:2 nginx:1");
    await_states("web", "Updating Running");
    await_gate("web-0", "False");

    api_patch("Pod", "web-0", "{metadata: {labels: {seen: 'yes'}}}");
    api_patch_status("Pod", "web-0",
                     "{containerStatuses: [{name: app, image: 'sha256:abc', imageID: 'sha256:abc', containerID:"
                     " 'containerd://new', ready: true, restartCount: 1}]}");
    await_states("web", "Pending Running");
    await_gate("web-0", "True");
    cr_expect_str_eq(api_condition("Pod", "web-0", "Ready"), "False/ReadinessGatesNotReady");
    await_images(2, "nginx:2 nginx:1");

    run_pod("web-0");
    await_images(2, "nginx:2 nginx:2");
    run_pod("web-1");
    await_condition("web", "Ready", "True/Complete");
    cr_expect_str_eq(uid_of("web-0"), uid);
    cr_expect_eq(count_writes("DELETE", "*/pods/*"), 0);
}

Test(updates, an_injected_sidecar_keeps_its_image) {
    start_web(1, WEB);
    cJSON *pod = api_get("Pod", "web-0");
    cr_assert_eq(process_stop(tappd), 0);
    api_delete("Pod", "web-0");
    json_set(pod, "metadata.resourceVersion", NULL);
    json_set(pod, "spec.containers", yaml("[{name: mesh, image: 'mesh:1'}, {name: app, image: 'nginx:1'}]"));
    api_create("%s", json_print(pod));
    start_tappd();
    edit_web("template: " TEMPLATE("image: 'nginx:2'"));
    cr_expect(api_matches("Pod", "web-0", "{spec: {containers: [{image: 'mesh:1'}, {image: 'nginx:2'}]}}"));
}

Test(updates, a_pod_whose_images_a_policy_protects_is_recreated_and_not_left_out_of_service) {
    start_web(1, WEB);
    const char *uid = uid_of("web-0");
    proxy_fault(proxy, .method = "PATCH", .path = "*/pods/web-0", .status = 403);
    edit_web("template: " TEMPLATE("image: 'nginx:2'"));
    await_successor("web-0", uid);
    cr_expect_str_eq(image_of("web-0"), "nginx:2");
}

Test(updates, metadata_follows_the_template_and_the_pods_stay_ready) {
    start_web(2, "selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web, old: x}, annotations:"
                 " {old: x, tkestack.io/portmapping: a}}, spec: {containers: [{name: app, image: a}]}}");
    api_patch("Pod", "web-1", "{metadata: {labels: {theirs: x}, annotations: {theirs: x}}}");
    edit_web(
        "template: {metadata: {labels: {old: null, new: x}, annotations: {old: null, tkestack.io/portmapping: b}}}");
    cr_expect(api_matches("Pod", "web-1",
                          "{metadata: {labels: {new: x, theirs: x}, annotations: {theirs: x,"
                          " tkestack.io/portmapping: a}}}"));
    cr_expect(api_is("Pod", "web-1", "metadata.labels.old", "") &&
              api_is("Pod", "web-1", "metadata.annotations.old", ""));
    cr_expect_eq(count_writes("WRITE", "*/pods/*"), 2);
    await_condition("web", "Ready", "True/Complete");
}

static bool server_resizes(void) {
    cJSON *discovery;
    cr_assert_eq(api_request("GET", "/api/v1", NULL, &discovery), 200);
    return json_find(json_member(discovery, "resources"), "name", "pods/resize");
}

static void need_resizing_server(void) {
    if (!server_resizes())
        cr_skip_test("this server cannot resize pods");
}

Test(updates, a_resize_keeps_the_pod_unless_it_is_refused_or_infeasible) {
    need_resizing_server();
    create_tapp("web", "replicas: 1, updateStrategy: {resizeInPlace: true}, " SIZED("100m"));
    start_tappd();
    await_states("web", "Pending");
    const char *uid = uid_of("web-0");
    edit_web(SIZED("0.2"));
    cr_expect(api_matches("Pod", "web-0",
                          "{metadata: {uid: %s}, spec: {containers: [{resources: {requests: {cpu: 200m}}}]}}", uid),
              "%s", api_field("Pod", "web-0", ""));

    api_patch_status("Pod", "web-0", "{conditions: [{type: PodResizePending, status: 'True', reason: Infeasible}]}");
    await_successor("web-0", uid);

    uid = uid_of("web-0");
    edit_web("template: " TEMPLATE("image: 'nginx:1', resources: {limits: {cpu: 1, memory: 1Gi}}"));
    await_successor("web-0", uid);
    cr_expect_str_eq(api_field("Pod", "web-0", "status.qosClass"), "Guaranteed");

    run_pod("web-0"); /* on a node that shows no support */
    uid = uid_of("web-0");
    edit_web("template: " TEMPLATE("image: 'nginx:1', resources: {limits: {cpu: 2, memory: 1Gi}}"));
    await_successor("web-0", uid);
}

Test(updates, a_server_that_cannot_resize_gets_new_pods_and_the_tapp_says_why) {
    if (server_resizes())
        proxy_fault(proxy, .path = "*/resize", .status = 404, .reply = "{\"kind\": \"Status\", \"details\": {}}");
    start_web(2, "updateStrategy: {resizeInPlace: true}, " SIZED("100m"));
    const char *uid = uid_of("web-0");
    edit_web(SIZED("200m"));
    await_successor("web-0", uid);
    await_states("web", "Pending Running");
    cr_expect(api_matches("Pod", "web-0", "{spec: {containers: [{resources: {requests: {cpu: 200m}}}]}}"));
    const cJSON *event;
    EVENTUALLY((event = api_event("TApp", "web", "Recreating")), "there is no Event");
    cr_expect(strstr(json_string(event, "message"), "needs Kubernetes 1.33"), "%s", json_string(event, "message"));
}

static void set_cpu_quota(const char *limit) {
    api_patch_status("ResourceQuota", "cpu", "{hard: {requests.cpu: %s}, used: {requests.cpu: 100m}}", limit);
}

Test(updates, a_resize_beyond_the_quota_waits_with_the_pod_in_service) {
    need_resizing_server();
    create_tapp("web", "replicas: 1, updateStrategy: {resizeInPlace: true}, " SIZED("100m"));
    start_tappd();
    run_pod("web-0");
    api_patch_status("Pod", "web-0",
                     "{containerStatuses: [{name: app, image: 'nginx:1', imageID: i, containerID: 'containerd://a',"
                     " ready: true, restartCount: 0, state: {running: {}}, resources: {requests: {cpu: 100m}}}]}");
    api_create("{apiVersion: v1, kind: ResourceQuota, metadata: {name: cpu, namespace: default},"
               " spec: {hard: {requests.cpu: 1}}}");
    set_cpu_quota("1");
    const cJSON *probe =
        yaml("{metadata: {name: probe}, spec: {containers: [{name: a, image: a, resources: {requests: {cpu: 2}}}]}}");
    EVENTUALLY(api_request("POST", "/api/v1/namespaces/default/pods?dryRun=All", probe, NULL) == 403, "no quota yet");

    const char *uid = uid_of("web-0");
    api_patch("TApp", "web", "{spec: {template: " TEMPLATE("image: 'nginx:2', resources: {requests: {cpu: 2}}") "}}");
    const char *message = await_condition("web", "Stalled", "True/FailedUpdate");
    cr_expect(strstr(message, "exceeded quota"), "%s", message);
    cr_expect(text_after(api_condition("Pod", "web-0", "Ready"), "True"));

    set_cpu_quota("3");
    await_images(1, "nginx:2");
    cr_expect_str_eq(uid_of("web-0"), uid);
}

static RolloutState rollout_state(void) {
    const char *message;
    return tapp_rollout_state(api_get("TApp", "web"), &message);
}

Test(updates, a_rollout_is_paused_partitioned_and_undone) {
    start_web(2, "revisionHistoryLimit: 1, template: " TEMPLATE("image: 'nginx:1', args: ['a && b <c>']"));
    const char *first = api_field("TApp", "web", "status.currentRevision");
    edit_web(
        "updateStrategy: {paused: true, partition: 1}, template: " TEMPLATE("image: 'nginx:2', args: ['a && b <c>']"));
    cr_expect_eq(rollout_state(), ROLLOUT_PAUSED);
    await_images(2, "nginx:1 nginx:1");

    edit_web("updateStrategy: {paused: false}");
    await_images(2, "nginx:1 nginx:2");
    cr_expect_eq(rollout_state(), ROLLOUT_MOVING);
    const char *uid = uid_of("web-0");
    api_delete("Pod", "web-0");
    await_successor("web-0", uid);
    cr_expect_str_eq(image_of("web-0"), "nginx:1", "an instance below the partition returns as it was");
    run_pod("web-0");
    run_pod("web-1");
    await_condition("web", "Ready", "True/Partitioned");
    cr_expect_eq(rollout_state(), ROLLOUT_DONE);

    const cJSON *data = json_get(api_get("ControllerRevision", first), "data");
    api_patch("TApp", "web", "[{op: replace, path: /spec, value: %s}]",
              json_print(tapp_revision_restore(json_get(api_get("TApp", "web"), "spec"), data)));
    await_images(2, "nginx:1 nginx:1");
    await_observed("web");
    cr_expect_str_eq(api_field("ControllerRevision", first, "revision"), "3");
    cr_expect_str_eq(api_field("TApp", "web", "status.updateRevision"), first);

    edit_web("updateStrategy: null, template: " TEMPLATE("image: 'nginx:3'"));
    edit_web("revisionHistoryLimit: 0");
    cr_expect_eq(api_count("ControllerRevision", "default", TAPP_REVISION_LABEL), 0);
}

Test(updates, min_ready_seconds_pass_without_any_event) {
    start_web(1, "minReadySeconds: 2, " WEB);
    await_condition("web", "Available", "True/MinimumReplicasAvailable");
    const cJSON *ready = json_find(json_get(api_get("Pod", "web-0"), "status.conditions"), "type", "Ready");
    cr_expect_geq(clock_wall(), time_parse(json_string(ready, "lastTransitionTime")) + 2);
}

Test(updates, pods_that_lack_a_volume_or_subdomain_are_recreated_within_the_budget) {
    start_web(2, WEB);
    const char *first = uid_of("web-0"), *second = uid_of("web-1");
    edit_web("serviceName: svc, volumeClaimTemplates: [" DATA_CLAIM("1Gi") "]");
    await_successor("web-0", first);
    await_states("web", "Pending Running");
    cr_expect_str_eq(uid_of("web-1"), second);
    run_pod("web-0");
    await_successor("web-1", second);
    cr_expect(api_matches("Pod", "web-1", "{spec: {subdomain: svc, volumes: [{name: data}]}}"));
}
