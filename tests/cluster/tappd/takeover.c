/* Taking over the original's pods: those that it really made, and our own imitations of them. */
#include "scene.h"

TAPPD_SUITE(takeover);

static cJSON *recorded(const char *name, const char *part) {
    cJSON *documents;
    Error err;
    const char *path = shared_path(arena_printf("data/tapp/recorded/%s-%s.json", name, part));
    cr_assert_eq(yaml_read_file(path, &documents, &err), 0, "%s", err.text);
    return json_first(documents);
}

static cJSON *restore(cJSON *object, const char *owner_uid) {
    json_set(object, "metadata.resourceVersion", NULL);
    json_set(object, "metadata.uid", NULL);
    JSON_EACH(owner, json_get(object, "metadata.ownerReferences"))
        json_set_string(owner, "uid", owner_uid);
    cJSON *stored = api_create("%s", json_print(object)), *status = json_get(object, "status");
    if (!owner_uid)
        json_set(status, "observedGeneration", json_copy(json_get(stored, "metadata.generation")));
    const char *key =
        arena_printf("%s/%s", json_string(object, "metadata.namespace"), json_string(object, "metadata.name"));
    return api_patch_status(json_string(object, "kind"), key, "%s", json_print(status));
}

/* Pod 0 is created last, and in a later second than the others. */
static void load(const char *name) {
    api_namespace(name);
    const char *uid = json_string(restore(recorded(name, "tapp"), NULL), "metadata.uid");
    JSON_EACH(claim, json_get(recorded(name, "pvcs"), "items"))
        restore(claim, uid);
    cJSON *first = json_first(json_get(recorded(name, "pods"), "items"));
    int64_t latest = 0;
    for (cJSON *pod = first->next; pod; pod = pod->next)
        latest = time_parse(json_string(restore(pod, uid), "metadata.creationTimestamp"));
    EVENTUALLY(clock_wall() > latest, "time stands still");
    restore(first, uid);
}

static void await_taken_over(const char *tapp) {
    EVENTUALLY(*api_condition("TApp", tapp, "Ready"), "%s was not taken over", tapp);
    await_observed(tapp);
}

static void expect_only_stamps(const char *path, int count) {
    Exchanges writes = proxy_requests(proxy, "WRITE", path);
    cr_expect_eq(count_writes("WRITE", path), count, "%s", exchanges_describe(writes));
    VEC_EACH(write, &writes)
        if (!strstr(write->query, "dryRun"))
            cr_expect(strstr(write->body, "fingerprint") && !strstr(write->body, "\"spec\"") &&
                          !strstr(write->body, "\"labels\""),
                      "%s", write->body);
}

Test(takeover, the_recorded_settled_app_keeps_every_pod_also_when_its_manifest_is_applied) {
    load("settled");
    start_tappd();
    await_taken_over("settled/web");
    await_condition("settled/web", "Ready", "True/Complete");
    await_states("settled/web", "Running Running Running Killed");
    const char *generation = api_field("TApp", "settled/web", "metadata.generation");
    kubectl("apply", "-f", shared_path("data/tapp/recorded/settled-input.json"));
    cr_expect_str_neq(api_field("TApp", "settled/web", "metadata.generation"), generation);
    await_observed("settled/web");
    expect_only_stamps("*/pods*", 3);
    cr_expect_eq(count_writes("WRITE", "*/persistentvolumeclaims*"), 0);
    cr_expect_eq(api_count("ControllerRevision", "settled", NULL), 1);
}

Test(takeover, the_recorded_rollout_goes_on_in_place) {
    load("rolling");
    start_tappd();
    await_taken_over("rolling/web");
    await_states("rolling/web", "Updating Running Running");
    expect_only_stamps("*/pods*", 3);
    run_pod("rolling/web-0");
    await_states("rolling/web", "Running Updating Running");
    cr_expect_str_eq(image_of("rolling/web-2"), "nginx:1.7.9");
    run_pod("rolling/web-1");
    await_states("rolling/web", "Running Running Updating");
    run_pod("rolling/web-2");
    await_condition("rolling/web", "Ready", "True/Complete");
    cr_expect_str_eq(image_of("rolling/web-2"), "nginx:1.8.0");
    cr_expect_eq(count_writes("DELETE", "*"), 0);
}

Test(takeover, the_recorded_removal_of_a_field_goes_on_by_recreation) {
    load("removed");
    start_tappd();
    await_taken_over("removed/web");
    expect_only_stamps("*/pods*", 3);
    run_pod("removed/web-0");
    await_states("removed/web", "Running Pending Running");
    run_pod("removed/web-1");
    await_states("removed/web", "Running Running Pending");
    run_pod("removed/web-2");
    await_condition("removed/web", "Ready", "True/Complete");
    cr_expect_eq(count_writes("DELETE", "*/pods/web-[12]"), 2);
    cr_expect_eq(count_writes("DELETE", "*/pods/web-0"), 0);
    cr_expect(!strstr(api_field("Pod", "removed/web-2", "spec"), "MODE"));
}

Test(takeover, the_originals_examples_run) {
    api_apply_file(shared_path("data/tapp/examples/example-tapp.yaml"));
    start_tappd();
    await_states("example-tapp", "Pending Pending Pending");
    api_apply_file(shared_path("data/tapp/examples/example-tapp-volume.yaml"));
    EVENTUALLY(api_count("PersistentVolumeClaim", "default", "app=example-tapp") == 2, "there are no claims");
    run_pod("example-tapp-0");
    run_pod("example-tapp-1");
    await_condition("example-tapp", "Ready", "True/Complete");
}

static void imitate_pod(int id, const char *image, int hash) {
    api_create("{apiVersion: v1, kind: Pod, metadata: {name: web-%d, namespace: default, labels: {app: web,"
               " tapp_instance_key: '%d', tapp_template_hash_key: '%d', tapp_uniq_hash_key: '7'}, ownerReferences:"
               " [{apiVersion: apps.tkestack.io/v1, kind: TApp, name: web, uid: %s, controller: true}]},"
               " spec: {containers: [{name: app, image: '%s'}]}}",
               id, id, hash, api_field("TApp", "web", "metadata.uid"), image);
    api_patch_status("Pod", arena_printf("web-%d", id),
                     "{phase: Running, conditions: [{type: Ready, status: 'True'}, {type: " GATE ", status: 'True'}],"
                     " containerStatuses: [{name: app, image: '%s', imageID: old, containerID: 'containerd://old',"
                     " ready: true, restartCount: 0, state: {running: {}}}]}",
                     image);
}

Test(takeover, a_dry_run_beside_the_original_shows_the_verdicts_which_survive_a_failed_stamp) {
    api_create("{apiVersion: apps/v1, kind: Deployment, metadata: {name: tapp-controller, namespace: kube-system},"
               " spec: {selector: {matchLabels: {app: web}}, " WEB "}}");
    create_tapp("web", "replicas: 3, selector: {matchLabels: {app: web}}, " WEB);
    api_patch_status("TApp", "web", "{appStatus: Running, statuses: {'0': Running, '1': Running, '2': Succ}}");
    imitate_pod(0, "nginx:0", 11);
    imitate_pod(1, "nginx:0", 11);
    start_tappd("--dry-run");
    process_await(tappd, "would annotate pod web-1 as outdated");
    process_await(tappd, "would update pod web-0 in place");
    cr_assert_eq(process_stop(tappd), 0);
    proxy_assert_no_writes(proxy);

    api_delete("Deployment", "kube-system/tapp-controller");
    proxy_fault(proxy, .method = "PATCH", .path = "*/pods/web-1", .times = 2, .status = 500);
    start_tappd();
    await_states("web", "Updating Running Succ");
    run_pod("web-0");
    await_states("web", "Running Updating Succ");
    cr_expect_eq(count_writes("POST", "*/pods") + count_writes("DELETE", "*"), 0);
}
