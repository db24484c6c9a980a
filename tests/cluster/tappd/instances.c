/* Instances come, go and finish; and what that costs in requests. */
#include "scene.h"

TAPPD_SUITE(instances);

#define JOB \
    "template: {metadata: {labels: {app: web}}, spec: {restartPolicy: Never, containers: [{name: app, image: j}]}}"

Test(instances, it_installs_its_crd_and_kubectl_scales_waits_and_lists) {
    api_remove_crd("tapps.apps.tkestack.io");
    start_tappd("--worker=2", "--create-crd=true");
    EVENTUALLY(text_after(api_condition("CustomResourceDefinition", "tapps.apps.tkestack.io", "Established"), "True"),
               "there is no CRD");
    api_apply_file("manifests/examples/tapp.yaml");
    await_states("web", "Pending Pending Pending");
    cr_expect_str_eq(api_field("Pod", "web-2", "metadata.labels.track"), "canary");

    kubectl("scale", "tapp/web", "--replicas=2");
    run_pod("web-0");
    run_pod("web-1");
    kubectl("wait", "tapp/web", "--for=condition=Ready");
    kubectl("wait", "tapp/web", "--for=jsonpath={.status.updatedReplicas}=2");
    cr_expect_null(api_get("Pod", "web-2"));
    const char *table = kubectl("get", "tapps");
    cr_expect(strstr(table, "DESIRED   READY   UPDATED   STATUS") &&
                  strstr(table, "2         2       2         Running"),
              "%s", table);
    cJSON *scale;
    cr_assert_eq(api_request("GET", arena_printf("%s/scale", api_path("TApp", "web")), NULL, &scale), 200);
    cr_expect(json_equal(json_get(scale, "status"), yaml("{replicas: 2, selector: app=web}")), "%s", json_print(scale));

    static const char *const bad_budgets[] = {"0", "'0%'", "'101%'", "'2'"};
    ARRAY_EACH(budget, bad_budgets)
        cr_expect_eq(api_request("PATCH", api_path("TApp", "web"),
                                 yaml("{spec: {updateStrategy: {maxUnavailable: %s}}}", *budget), NULL),
                     422, "%s", *budget);
}

Test(instances, a_pod_gets_its_identity_and_every_field_and_the_spec_only_a_selector) {
    const char *spec = "serviceName: svc, volumeClaimTemplates: [" DATA_CLAIM(
        "1Gi") "], template: {metadata:"
               " {labels: {app: web}, annotations: {note: 'a \"b\"'}}, spec: {volumes: [{name: data,"
               " emptyDir: {}}], initContainers: [{name: side, image: s, restartPolicy: Always}], containers:"
               " [{name: app, image: a, startupProbe: {tcpSocket: {port: 80}}}]}}";
    start_web(1, spec);
    cr_expect(api_matches("Pod", "web-0",
                          "{metadata: {generateName: web-, labels: {app: web, tapp_instance_key: '0'}, annotations:"
                          " {note: 'a \"b\"'}, ownerReferences: [{kind: TApp, name: web, controller: true}]}, spec:"
                          " {hostname: web-0, subdomain: svc, readinessGates: [{conditionType: " GATE "}], volumes:"
                          " [{name: data, persistentVolumeClaim: {claimName: data-web-0}}], initContainers:"
                          " [{restartPolicy: Always}], containers: [{startupProbe: {tcpSocket: {port: 80}}}]}}"),
              "%s", api_field("Pod", "web-0", ""));
    cr_expect(api_matches("PersistentVolumeClaim", "data-web-0",
                          "{metadata: {labels: {app: web}, ownerReferences: [{name: web}]}}"));
    cr_expect(json_equal(json_get(api_get("TApp", "web"), "spec"),
                         yaml("{replicas: 1, selector: {matchLabels: {app: web}}, %s}", spec)));
    EVENTUALLY(json_find(api_events("TApp", "web", "SuccessfulCreate"), "message", "Instance: web-0"), "no Event");
    cr_expect_str_eq(json_string(api_event("TApp", "web", NULL), "source.component"), "tapp-controller");
}

Test(instances, a_pod_costs_two_writes_and_a_restart_none) {
    create_tapp("web", "replicas: 100, selector: {matchLabels: {app: web}}, " WEB);
    start_tappd();
    EVENTUALLY(api_is("TApp", "web", "status.replicas", "100"), "the pods were not created");
    wait_until_idle(tappd);
    cr_expect_eq(count_writes("WRITE", "*/pods*"), 200);
    cr_expect_leq(count_writes("WRITE", "*/web/status"), 2);
    cr_expect_leq(count_writes("WRITE", "*/events*"), 1);
    cr_expect_eq(proxy_count(proxy, NULL, "/api/v1/nodes") + proxy_count(proxy, NULL, "*/persistentvolumeclaims"), 0);
    Exchanges watches = proxy_requests(proxy, "WATCH", "/api/v1/pods");
    cr_assert_gt(watches.count, 0);
    cr_expect(strstr(watches.items[0].query, "labelSelector=tapp_instance_key"));

    cr_assert_eq(process_stop(tappd), 0);
    proxy_forget(proxy);
    start_tappd();
    EVENTUALLY(daemon_metric(tappd, "controller_runtime_reconcile_total{controller=\"tapp\"}") > 0, "no pass");
    wait_until_idle(tappd);
    proxy_assert_no_writes(proxy);
}

Test(instances, a_killed_instance_returns_with_its_claim_even_if_the_first_create_fails) {
    start_web(1, WEB ", volumeClaimTemplates: [" DATA_CLAIM("1Gi") "]");
    const char *claim = api_field("PersistentVolumeClaim", "data-web-0", "metadata.uid");
    edit_web("statuses: {'0': Killed}");
    await_states("web", "Killed");
    cr_expect_str_eq(api_field("TApp", "web", "status.appStatus"), "Killed");
    cr_expect_null(api_get("Pod", "web-0"));

    proxy_fault(proxy, .method = "POST", .path = "*/pods", .nth = 1, .status = 403);
    edit_web("statuses: null");
    await_states("web", "Pending");
    cr_expect_str_eq(api_field("PersistentVolumeClaim", "data-web-0", "metadata.uid"), claim);
    EVENTUALLY(api_event("TApp", "web", "FailedCreate"), "the failure has no Event");
}

Test(instances, finished_instances_never_run_again) {
    start_web(2, JOB);
    end_pod("web-0", "Succeeded");
    await_states("web", "Succ Running");
    wait_until_idle(tappd);
    cr_expect(api_get("Pod", "web-0"), "it stays until the app has finished");
    api_delete("Pod", "web-0");
    end_pod("web-1", "Failed");
    EVENTUALLY(!api_get("Pod", "web-1"), "the finished app keeps a pod");
    cr_expect_str_eq(api_field("TApp", "web", "status.appStatus"), "Failed");

    edit_web("replicas: 3, keepFinishedPods: true");
    end_pod("web-2", "Succeeded");
    await_states("web", "Succ Failed Succ");
    wait_until_idle(tappd);
    cr_expect(api_get("Pod", "web-2"));
    cr_expect_eq(count_writes("POST", "*/pods"), 1);
}

Test(instances, the_flag_deletes_each_pod_as_it_finishes) {
    create_tapp("web", "replicas: 2, " JOB);
    start_tappd("--delete-pod-after-app-finish=false");
    end_pod("web-0", "Succeeded");
    EVENTUALLY(!api_get("Pod", "web-0"), "the pod stays");
    await_states("web", "Succ Pending");
}

Test(instances, a_pod_that_fails_is_replaced_and_counts_its_attempts) {
    start_web(1, WEB);
    const char *uid = uid_of("web-0");
    end_pod("web-0", "Failed");
    await_successor("web-0", uid);
    cr_expect(api_matches("Pod", "web-0", "{metadata: {annotations: {watchbill.dev/attempt: '1'}}}"));
    uid = uid_of("web-0");
    int64_t created = time_parse(api_field("Pod", "web-0", "metadata.creationTimestamp"));
    end_pod("web-0", "Failed");
    await_successor("web-0", uid);
    cr_expect_geq(time_parse(api_field("Pod", "web-0", "metadata.creationTimestamp")), created + 4);
}

static void evict_from(const char *pod, const char *node) {
    cr_assert_eq(
        api_request("POST", arena_printf("%s/binding", api_path("Pod", pod)),
                    yaml("{apiVersion: v1, kind: Binding, metadata: {name: %s}, target: {name: %s}}", pod, node), NULL),
        201);
    cr_assert_eq(api_request("DELETE", api_path("Pod", pod), NULL, NULL), 200);
}

Test(instances, a_dying_pod_is_forced_off_a_node_once_that_is_known_to_be_lost) {
    api_create(
        "{apiVersion: v1, kind: Node, metadata: {name: n1}, status: {conditions: [{type: Ready, status: 'True'}]}}");
    Rule *hold = proxy_fault(proxy, .method = "GET", .path = "/api/v1/nodes", .hold = true);
    create_tapp("web", "replicas: 2, forceDeletePod: true, " WEB);
    start_tappd();
    await_states("web", "Pending Pending");
    const char *first = uid_of("web-0"), *second = uid_of("web-1");
    evict_from("web-0", "n1");
    evict_from("web-1", "absent");
    await_states("web", "Killing Killing");
    cr_expect_eq(count_writes("DELETE", "*/pods/*"), 0);

    proxy_lift(hold);
    await_successor("web-1", second);
    cr_expect_str_eq(uid_of("web-0"), first);
    api_patch_status("Node", "n1", "{conditions: [{type: Ready, status: Unknown}]}");
    await_successor("web-0", first);
    cr_expect(strstr(proxy_requests(proxy, "DELETE", "*/pods/web-0").items[0].body, first));
}

Test(instances, unused_templates_leave_the_pool_and_make_no_revision) {
    start_web(1, WEB ", templates: {'5': pinned}, templatePool: {pinned: " TEMPLATE("image: b") ", spare: {}}");
    edit_web("autoDeleteUnusedTemplate: true");
    cr_expect(api_is("TApp", "web", "spec.templatePool.spare", "") &&
              !api_is("TApp", "web", "spec.templatePool.pinned", ""));
    cr_expect_eq(count_writes("WRITE", "*/pods*") + count_writes("WRITE", "*/controllerrevisions*"), 0);
}
