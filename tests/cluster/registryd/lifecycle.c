/* First install, take-over, termination, and what it all costs in requests. */
#include "scene.h"

REGISTRYD_SUITE(lifecycle);

#define CRD "registries.containership.io"

static bool says(Process *daemon, const char *text) {
    const char *body = "";
    return daemon_get(daemon, "/readyz?verbose", &body) > 0 && strstr(body, text);
}

static void remove_home(void) {
    api_delete("Namespace", HOME);
    cJSON *home = api_get("Namespace", HOME);
    json_set(home, "spec.finalizers", cJSON_CreateArray());
    cr_assert_eq(api_request("PUT", "/api/v1/namespaces/" HOME "/finalize", home, NULL), 200);
    EVENTUALLY(!api_get("Namespace", HOME), "the home namespace stays");
}

Test(lifecycle, without_a_home_it_installs_its_crd_and_touches_no_namespace) {
    api_remove_crd(CRD);
    remove_home();
    Process *daemon = start_registryd();
    wait_until_idle(daemon);
    cr_expect(api_get("CustomResourceDefinition", CRD));
    cr_expect_eq(count_writes("/api/v1/*"), 0);

    api_namespace(HOME);
    await_entries("team-a/containership", "");
}

Test(lifecycle, nothing_is_restored_during_or_after_a_termination) {
    Process *daemon = start_settled();
    api_patch("Namespace", HOME, "{metadata: {annotations: {watchbill.dev/terminating: '2024-01-02T03:04:05Z'}}}");
    EVENTUALLY(says(daemon, "being terminated") && daemon_metric(daemon, "leader_election_master_status") == 0,
               "it does not stand by");
    proxy_forget(proxy);
    api_delete("ServiceAccount", "team-a/containership");
    api_delete("Secret", "team-a/pull");
    api_remove_crd(CRD);
    remove_home();
    EVENTUALLY(says(daemon, "was deleted"), "it does not stand by");
    proxy_assert_no_writes(proxy);

    api_namespace(HOME);
    await_entries("team-a/containership", "");
    EVENTUALLY(api_get("CustomResourceDefinition", CRD), "the CRD did not return");
}

/* The objects as the original writes them, under a CRD with no schema and no status. */
static void create_the_originals(void) {
    api_remove_crd(CRD);
    api_apply("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: " CRD "},"
              " spec: {group: containership.io, scope: Namespaced, names: {kind: Registry, plural: registries},"
              " versions: [{name: v3, served: true, storage: true,"
              " schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}");
    api_create("{apiVersion: containership.io/v3, kind: Registry, metadata: {name: pull, namespace: " HOME "},"
               " spec: {id: pull, added_at: '', description: '', organization_id: '', email: '', owner: '',"
               " provider: private, serveraddress: r.example, credentials: null,"
               " authToken: {token: dXNlcjpmaXJzdA==, endpoint: r.example, type: dockerconfigjson, expires: ''}}}");
    JSON_EACH(item, api_list("Namespace", NULL, NULL)) {
        const char *namespace = json_string(item, "metadata.name");
        api_create(
            "{apiVersion: v1, kind: Secret, type: kubernetes.io/dockerconfigjson, metadata: {name: pull,"
            " namespace: %s, labels: {containership.io/managed: 'true', controller: pull}}, stringData:"
            " {.dockerconfigjson: '{\"auths\":{\"r.example\":{\"auth\":\"dXNlcjpmaXJzdA==\",\"email\":\"none\"}}}'}}\n"
            "---\n"
            "{apiVersion: v1, kind: ServiceAccount, imagePullSecrets: [{name: pull}], metadata:"
            " {name: containership, namespace: %s, labels: {containership.io/managed: 'true'}}}",
            namespace, namespace);
    }
}

Test(lifecycle, it_waits_for_the_original_and_takes_over_its_objects_with_no_write) {
    api_namespace("watchbill-system");
    create_the_originals();
    api_create("{apiVersion: apps/v1, kind: Deployment, metadata: {name: cloud-coordinator, namespace: " HOME "},"
               " spec: {replicas: 1, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}},"
               " spec: {containers: [{name: c, image: c}]}}}}");
    Process *daemon = start_registryd();
    EVENTUALLY(says(daemon, "cloud-coordinator"), "it does not wait");
    proxy_assert_no_writes(proxy);

    api_patch("Deployment", HOME "/cloud-coordinator", "{spec: {replicas: 0}}");
    await_ready("pull", "True/Synced");
    wait_until_idle(daemon);
    cr_expect_eq(count_writes("/api/v1/*"), 0);

    api_delete("Registry", HOME "/pull");
    await_no_secret("team-a/pull");
    cr_expect_str_eq(entries_of("team-a/containership"), "");
}

Test(lifecycle, a_namespace_costs_two_writes_and_a_settled_cluster_none) {
    for (int i = 0; i < 150; i++)
        api_namespace(arena_printf("many-%d", i));
    Process *daemon = start_settled();
    wait_until_idle(daemon);
    cr_expect_eq(count_writes("/api/v1/*"), 2 * api_count("Namespace", NULL, NULL));
    cr_expect_leq(count_writes("*/status"), 2);
    Exchanges watches = proxy_requests(proxy, "WATCH", "/api/v1/secrets");
    cr_assert_gt(watches.count, 0);
    VEC_EACH(watch, &watches)
        cr_expect(strstr(watch->query, "labelSelector="), "it watches every Secret");

    cr_assert_eq(process_stop(daemon), 0);
    proxy_forget(proxy);
    daemon = start_registryd();
    EVENTUALLY(daemon_metric(daemon, "controller_runtime_reconcile_total{controller=\"status\"}") > 0,
               "no status pass");
    wait_until_idle(daemon);
    proxy_assert_no_writes(proxy);
}

Test(lifecycle, a_dry_run_names_its_writes_and_makes_none) {
    apply_registry("pull", LOGIN("hunter2"));
    Process *daemon = start_registryd("--dry-run");
    process_await(daemon, "create Secret team-a/pull");
    wait_until_idle(daemon);
    proxy_assert_no_writes(proxy);
    cr_expect_eq(process_logged(daemon, "hunter2"), 0);
}

Test(lifecycle, the_namespace_flag_limits_it_to_one) {
    apply_registry("pull", LOGIN("first"));
    Process *daemon = start_registryd("--namespace=team-a");
    await_ready("pull", "True/Synced");
    wait_until_idle(daemon);
    await_password("team-a/pull", "first");
    cr_expect_eq(count_writes("/api/v1/*"), 2);
}
