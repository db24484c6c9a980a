/* The HTTP routes, and what a termination removes and spares. It deletes CRDs, so this suite's name makes it run last.
 */
#include "bundles.h"

SCENE_SUITE(termination);

#define MANAGED "labels: {" MANAGED_LABEL ": 'true'}"
#define CRD "CustomResourceDefinition"

static const char *authorization(const char *cluster, const char *signature) {
    const char *header = "{\"alg\":\"HS256\"}";
    const char *claims = json_print(
        json_make("{'metadata': {'https://containership.io/roles': ['terminate'], 'cluster_id': %s}}", cluster));
    const char *token = arena_printf("%s.%s.%s", base64_encode(header, strlen(header)),
                                     base64_encode(claims, strlen(claims)), signature);
    return arena_printf("JWT %s", text_replace(text_replace(token, "+", "-"), "/", "_"));
}

static int call(Process *daemon, const char *method, const char *path, const char *header, const char **body) {
    const char *address = strstr(process_await(daemon, "serving /metadata"), "127.0.0.1:");
    const char *url = arena_printf("http://%.*s%s", (int)strcspn(address, " \n"), address, path);
    Process *curl = process_start("curl",
                                  ARGS("--disable", "--silent", "--noproxy", "*", "--request", method, "--header",
                                       arena_printf("Authorization: %s", header), "--write-out", "\n%{http_code}", url),
                                  NULL);
    Strings lines = strings_split(process_output(curl), '\n');
    if (body)
        *body = lines.items[0];
    return (int)strtol(lines.items[1], NULL, 10);
}

Test(termination, the_routes_check_their_caller_and_are_off_unless_configured) {
    const char *good = authorization("cluster-1", GOOD_SIGNATURE), *body;
    Process *plain = start_on_cloud(NULL), *daemon = start_on_cloud(ARGS("--api-address=127.0.0.1:0"));
    await_polls(plain, "User", 0);
    cr_assert_eq(process_logged(plain, "serving /metadata"), 0);
    cr_assert_eq(call(daemon, "DELETE", "/terminate", good, NULL), 404);
    cr_assert_eq(call(daemon, "GET", "/metadata", "", NULL), 401);
    cr_assert_eq(call(daemon, "GET", "/metadata", good, &body), 200);
    cr_assert(
        json_contains(yaml("%s", body), yaml("{containership: {cluster_id: cluster-1, organization_id: org-1}}")));
    cr_assert_gt(time_parse(json_string(yaml("%s", body), "containership.build_info.timestamp")), 0);
    cr_assert_str_eq(exchange_header(mock_requests(cloud, "GET", "/v3/authenticate").items, "Authorization"), good);

    daemon = start_on_cloud(ARGS("--api-address=127.0.0.1:0", "--terminate-cluster-claim=cluster_id", "--dry-run"));
    cr_assert_eq(call(daemon, "DELETE", "/terminate", authorization("cluster-2", GOOD_SIGNATURE), &body), 401);
    cr_assert(strstr(json_string(yaml("%s", body), "error"), "does not name this cluster"));
    cr_assert_eq(call(daemon, "DELETE", "/terminate", authorization("cluster-1", "dW5zaWduZWQ"), NULL), 401);
    cr_assert_eq(call(daemon, "DELETE", "/terminate", "JWT none", NULL), 500);
    cr_assert_eq(call(daemon, "GET", "/terminate", good, NULL), 405);
    cr_assert_eq(call(daemon, "DELETE", "/terminate", good, NULL), 503);
    cr_assert_null(object_annotation(api_get("Namespace", HOME), TERMINATING_ANNOTATION));
}

Test(termination, a_standby_records_the_request) {
    Process *leader = start_on_cloud(ARGS("--leader-elect", LONG_LEASE));
    await_polls(leader, "User", 0);
    process_signal(leader, SIGSTOP); /* so that nothing is removed */
    Process *standby = start_on_cloud(
        ARGS("--leader-elect", LONG_LEASE, "--api-address=127.0.0.1:0", "--terminate-cluster-claim=cluster_id"));
    process_await(standby, "standing by");
    const char *good = authorization("cluster-1", GOOD_SIGNATURE);
    EVENTUALLY(call(standby, "DELETE", "/terminate", good, NULL) == 202, "the standby does not accept it");
    cr_assert_not_null(object_annotation(api_get("Namespace", HOME), TERMINATING_ANNOTATION));
    process_kill(standby);
    process_kill(leader);
}

Test(termination, under_watchbilld_a_registry_at_the_source_becomes_a_pull_secret_everywhere) {
    put_source("none.yaml", "[]");
    api_namespace("team-a");
    const char *config = test_file(
        "config.yaml", "daemons: {cloudsyncd: {flags: {source-dir: '%s', sync-interval: 100ms}}}", test_path("source"));
    Process *supervisor = daemon_start("watchbilld", .admin = true,
                                       .args = ARGS("--controllers=registryd,cloudsyncd", "--config", config));
    await_present("ServiceAccount", "team-a/containership");
    put_source("quay.yaml",
               "kind: Registry\nspec: {id: quay, serveraddress: q.test, credentials: {username: u, password: p}}");
    const cJSON *namespaces = api_list("Namespace", NULL, NULL);
    JSON_EACH(namespace, namespaces)
        await_present("Secret", arena_printf("%s/quay", json_string(namespace, "metadata.name")));
    const cJSON *data = json_get(api_get("Secret", "team-a/quay"), "data");
    cr_assert(strstr(base64_decode(json_member_string(data, ".dockerconfigjson"), NULL), base64_encode("u:p", 3)));
    cr_assert_eq(process_stop(supervisor), 0);
}

static void build_estate(void) {
    api_apply_file("manifests/crds/tapps.yaml");
    api_patch(CRD, "tapps.apps.tkestack.io", "{metadata: {" MANAGED "}}");
    api_apply("{apiVersion: v1, kind: Namespace, metadata: {name: managed, " MANAGED "}}");
    api_apply("{apiVersion: v1, kind: Namespace, metadata: {name: with-tapp, " MANAGED "}}");
    api_apply("{apiVersion: v1, kind: Namespace, metadata: {name: with-cluster, " MANAGED "}}");
    api_apply("{apiVersion: apiextensions.k8s.io/v1, kind: " CRD ", metadata: {name: clusters.cluster.x-k8s.io}, spec:"
              " {group: cluster.x-k8s.io, scope: Namespaced, names: {kind: Cluster, plural: clusters}, versions:"
              " [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}");
    api_create("{apiVersion: cluster.x-k8s.io/v1, kind: Cluster, metadata: {name: c, namespace: with-cluster}}");
    api_create("{apiVersion: v1, kind: ServiceAccount, metadata: {name: app, namespace: default},"
               " imagePullSecrets: [{name: own}]}");
    api_create("{apiVersion: v1, kind: Node, metadata: {name: ours, annotations: {" CORDON_ANNOTATION ": x}},"
               " spec: {unschedulable: true}}");
    api_create("{apiVersion: v1, kind: Node, metadata: {name: theirs}, spec: {unschedulable: true}}");
    serve(REGISTRIES,
          "[{id: quay, serveraddress: q.test, serviceAccounts: [app], credentials: {username: u, password: p}}]");
    publish("p", "1",
            "{manifests: [[" NAMESPACE("with-tapp") ", " CONFIG(
                "c") ", {apiVersion: apps.tkestack.io/v1, kind: TApp,"
                     " metadata: {name: web, namespace: with-tapp}, spec: {replicas: 0, template: " POD_TEMPLATE
                     "}}}}]]}");
}

Test(termination, when_accepted_it_waits_for_the_others_resumes_after_a_crash_and_spares_what_is_not_containerships) {
    allow_plugins();
    build_estate();
    Process *registryd = daemon_start("registryd", .args = ARGS(LONG_LEASE));
    Process *daemon = start_on_cloud(ARGS("--api-address=127.0.0.1:0", "--terminate-cluster-claim=cluster_id"));
    await_version("p", "1");
    await_field("ServiceAccount", "default/app", "imagePullSecrets", "[{\"name\":\"own\"},{\"name\":\"quay\"}]");

    process_signal(registryd, SIGSTOP);
    cr_assert_eq(call(daemon, "DELETE", "/terminate", authorization("cluster-1", GOOD_SIGNATURE), NULL), 202);
    process_await(daemon, "waiting for the other daemons to stand by (watchbill-registryd)");
    cr_assert_not_null(api_get("Secret", "default/quay"));
    Rule *hang = proxy_fault(proxy, .method = "DELETE", .path = "*/secrets/quay", .hang = true);
    process_signal(registryd, SIGCONT);
    EVENTUALLY(proxy_hits(hang) > 0, "no pull Secret is being deleted");
    process_kill(daemon);
    proxy_lift(hang);

    int polls = mock_count(cloud, "GET", REGISTRIES);
    daemon = start_on_cloud(NULL);
    process_await(daemon, "is being deleted");
    cr_assert_eq(mock_count(cloud, "GET", REGISTRIES), polls);
    cr_assert_eq(api_count("Secret", NULL, NULL) + api_count("ServiceAccount", NULL, MANAGED_SELECTOR), 0);
    cr_assert_eq(api_count(CRD, NULL, MANAGED_SELECTOR), 1);
    cr_assert_null(api_get("ConfigMap", HOME "/c"));
    cr_assert(api_is("ServiceAccount", "default/app", "imagePullSecrets", "[{\"name\":\"own\"}]"));
    cr_assert(api_is("Node", "ours", "spec.unschedulable", "") &&
              api_is("Node", "theirs", "spec.unschedulable", "true"));
    cr_assert(api_is("Namespace", "managed", "status.phase", "Terminating"));
    cr_assert(api_is("Namespace", "with-tapp", "status.phase", "Active"));
    cr_assert(api_is("Namespace", "with-cluster", "status.phase", "Active"));
    cr_assert_not_null(api_get("TApp", "with-tapp/web"));
}
