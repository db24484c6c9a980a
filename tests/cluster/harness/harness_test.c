/* The harness itself, driven with kubectl, so that other tests can trust its resets and faults. */
#include "support/harness.h"

CLUSTER_SUITE(harness);

static Process *kubectl_through(const char *kubeconfig, const char *command) {
    Strings args = strings_split(command, ' ');
    VEC_PUSH(&args, arena_printf("--kubeconfig=%s", kubeconfig));
    VEC_PUSH(&args, NULL);
    return kubectl_start(args.items);
}

Test(harness, a_reset_removes_new_objects_and_restores_changed_ones) {
    api_apply("{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n---\n"
              "{apiVersion: v1, kind: ConfigMap, metadata: {namespace: a, name: held, finalizers: [a.b/c]}}");
    api_patch("Namespace", "default", "{metadata: {labels: {touched: 'yes'}}}");
    api_delete("ClusterRole", "view");
    cr_assert(api_is("Namespace", "default", "metadata.labels.touched", "yes"));

    cluster_setup();
    cr_assert_null(api_get("Namespace", "a"));
    cr_assert_null(api_get("ConfigMap", "a/held"));
    cr_assert(api_is("Namespace", "default", "metadata.labels.touched", ""));
    cr_assert_not_null(api_get("ClusterRole", "view"));
}

Test(harness, an_account_may_do_only_what_it_is_granted) {
    const char *kubeconfig = cluster_kubeconfig_for(NULL, NULL, cluster_account_token("a/reader"));
    cluster_grant("{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {namespace: a, name: read},"
                  " rules: [{apiGroups: [''], resources: [pods], verbs: [list]}]}\n---\n"
                  "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {namespace: a, name: read},"
                  " roleRef: {kind: Role, name: read}, subjects: [{kind: ServiceAccount, name: reader}]}");
    cr_assert_eq(process_wait(kubectl_through(kubeconfig, "get --raw /api/v1/namespaces/a/pods")), 0);
    process_await(kubectl_through(kubeconfig, "get --raw /api/v1/namespaces/a/secrets"), "Forbidden");
}

Test(harness, the_proxy_refuses_loses_and_holds_the_chosen_writes) {
    Proxy *proxy = proxy_start();
    const char *kubeconfig = proxy_kubeconfig(proxy, NULL);
    proxy_fault(proxy, .method = "POST", .nth = 1, .status = 500);
    proxy_fault(proxy, .method = "POST", .nth = 2, .lose_reply = true);
    Rule *held = proxy_fault(proxy, .method = "POST", .containing = "late", .hold = true);

    process_await(kubectl_through(kubeconfig, "create namespace refused"), "injected by the proxy");
    cr_assert_neq(process_wait(kubectl_through(kubeconfig, "create namespace lost")), 0);
    Process *sender = kubectl_through(kubeconfig, "create configmap late");
    EVENTUALLY(proxy_count(proxy, "WRITE", "*/configmaps") == 1, "the write did not arrive");
    process_kill(sender);
    proxy_lift(held);

    EVENTUALLY(api_get("ConfigMap", "late"), "the held write did not land");
    cr_assert_null(api_get("Namespace", "refused"));
    cr_assert_not_null(api_get("Namespace", "lost"));
    cr_assert_eq(proxy_count(proxy, "WRITE", NULL), 3);
}

Test(harness, the_proxy_holds_back_and_fails_watches) {
    Proxy *proxy = proxy_start();
    Process *watcher = kubectl_through(proxy_kubeconfig(proxy, NULL),
                                       "get --raw /api/v1/namespaces/default/configmaps?watch=1&resourceVersion=0");
    api_apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: first}}");
    process_await(watcher, "\"first\"");

    proxy_lag_watches(proxy, "*/configmaps", NEVER);
    api_apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: second}}");
    proxy_inject(proxy, "*/configmaps", "marker");
    process_await(watcher, "marker");
    cr_assert_eq(process_logged(watcher, "\"second\""), 0);
    proxy_lag_watches(proxy, "*/configmaps", 0);
    process_await(watcher, "\"second\"");

    proxy_fail_watches(proxy, "*/configmaps", 410);
    cr_assert_not_null(strstr(process_output(watcher), "\"Expired\""));
}

Test(harness, the_relay_carries_and_refuses_connections) {
    Relay *relay = relay_start();
    const char *kubeconfig = cluster_kubeconfig_for(relay_url(relay), NULL, NULL);
    cr_assert_eq(process_wait(kubectl_through(kubeconfig, "get --raw /version")), 0);
    relay_refuse(relay, true);
    cr_assert_neq(process_wait(kubectl_through(kubeconfig, "delete --raw /api/v1/namespaces/none")), 0);
    cr_assert_eq(relay_connections(relay), 1);
}

static MockReply echo_token(const Exchange *request, UNUSED void *context) {
    return (MockReply){.body = exchange_header(request, "authorization")};
}

Test(harness, a_mock_answers_and_records) {
    Mock *mock = mock_start_tls(echo_token, NULL);
    const char *kubeconfig = cluster_kubeconfig_for(mock_url(mock), mock_ca_file(mock), "open-sesame");
    cr_assert_str_eq(process_output(kubectl_through(kubeconfig, "get --raw /door?knock=3")), "Bearer open-sesame");
    cr_assert_str_eq(mock_requests(mock, "GET", "/door").items[0].query, "knock=3");
}

Test(harness, the_garbage_collector_runs_on_request) {
    cluster_run_controllers("garbagecollector");
    api_apply("{apiVersion: v1, kind: ConfigMap, metadata: {name: orphan,"
              " ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: gone, uid: none}]}}");
    EVENTUALLY(!api_get("ConfigMap", "orphan"), "the orphan was not collected");
}

Test(harness, a_program_starts_outside_the_checkout) {
    const char *folder = text_trim(process_output(process_start("pwd", NULL, NULL)));
    cr_expect(strstr(folder, "/watchbill-test."), "%s", folder);
}
