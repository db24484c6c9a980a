/* Reaching and trusting a server, and each way of logging in. */
#include "client.h"

CLUSTER_SUITE(login);

#define ACCOUNT(name) "system:serviceaccount:default:" name

/* Who the server takes the client for; NULL if it is refused. */
static cJSON *identity_of(Kube *kube) {
    cJSON *review = NULL;
    kube_fetch(kube,
               &(KubeRequest){KUBE_CREATE, .path = "/apis/authentication.k8s.io/v1/selfsubjectreviews",
                              .body = yaml("{apiVersion: authentication.k8s.io/v1, kind: SelfSubjectReview}")},
               &review, &err);
    return json_get(review, "status.userInfo");
}

static const char *user_of(Kube *kube) {
    return text_or(json_string(identity_of(kube), "username"), err.text);
}

static const char *admin(void) {
    return arena_printf("{token: '%s'}", cluster_token());
}

Test(login, certificate_paths_work_like_inline_data) {
    test_file("admin.crt", "%s", cluster_file("pki/admin.crt"));
    test_file("admin.key", "%s", cluster_file("pki/admin.key"));
    cr_assert_str_eq(user_of(client_with("{}", "{client-certificate: admin.crt, client-key: admin.key}")), "admin");
    cr_assert_str_eq(user_of(client_direct()), "admin");
}

Test(login, a_null_user_is_anonymous) {
    Kube *kube = client_with("{}", "null");
    ASSERT_RESULT(CALL(kube, .path = "/version"), 0);
    ASSERT_RESULT(CALL(kube, MAPS), KUBE_FORBIDDEN);
    cr_assert_not_null(strstr(err.text, "system:anonymous"), "%s", err.text);
}

Test(login, every_certificate_of_a_bundle_is_trusted_and_no_other) {
    test_file("bundle.crt", "%s%s%s", certificate_new().pem, cluster_file("pki/ca.crt"), certificate_new().pem);
    cr_assert_str_eq(user_of(client_with("{certificate-authority: bundle.crt}", admin())), "admin");

    Kube *suspicious = client_with(arena_printf("{certificate-authority: %s}", certificate_new().file), admin());
    ASSERT_RESULT(CALL(suspicious, .path = "/version"), -EPROTO);
    ASSERT_RESULT(CALL(client_with("{certificate-authority: null}", admin()), .path = "/version"), -EPROTO);
    cr_assert_str_eq(user_of(client_with("{certificate-authority: null, insecure-skip-tls-verify: true}", admin())),
                     "admin");
}

Test(login, tls_server_name_replaces_the_host_in_the_name_check) {
    cr_assert_str_eq(user_of(client_with("{tls-server-name: kubernetes.default.svc}", admin())), "admin");
    ASSERT_RESULT(CALL(client_with("{tls-server-name: other.invalid}", admin()), .path = "/version"), -EPROTO);
}

Test(login, impersonation_carries_the_user_uid_groups_and_extras) {
    const char *user = arena_printf(
        "{token: '%s', as: deckhand, as-uid: '7', as-groups: [port, bow], as-user-extra: {a.b/Watch: [dog, middle]}}",
        cluster_token());
    const cJSON *identity = identity_of(client_with("{}", user));
    cr_assert(
        json_contains(identity, yaml("{username: deckhand, uid: '7', groups: [port, bow, system:authenticated]}")),
        "%s", identity ? json_print(identity) : err.text);
    cr_assert_eq(cJSON_GetArraySize(json_first(json_get(identity, "extra"))), 2);
}

static MockReply answer_empty(UNUSED const Exchange *request, UNUSED void *context) {
    return (MockReply){.body = "{}"};
}

static const char *entry_of(const Mock *mock, const char *prefix) {
    return json_print(json_make("{'server': %s, 'certificate-authority': %s}",
                                arena_printf("%s%s", mock_url(mock), prefix), mock_ca_file(mock)));
}

Test(login, a_path_prefix_is_kept) {
    Mock *gateway = mock_start_tls(answer_empty, NULL);
    ASSERT_RESULT(CALL(client_with(entry_of(gateway, "/clusters/c-1/"), "null"), MAPS, .name = "map"), 0);
    cr_assert_eq(mock_count(gateway, "GET", "/clusters/c-1/api/v1/namespaces/default/configmaps/map"), 1);
}

Test(login, no_token_is_sent_without_tls) {
    Mock *plain = mock_start(answer_empty, NULL);
    ASSERT_RESULT(CALL(client_with(entry_of(plain, ""), "{token: secret}"), MAPS), 0);
    cr_assert_null(exchange_header(mock_requests(plain, NULL, NULL).items, "Authorization"));
}

static MockReply redirect(UNUSED const Exchange *request, void *target) {
    return (MockReply){.status = 307, .headers = arena_printf("Location: %s/elsewhere", mock_url(target))};
}

Test(login, a_redirect_is_not_followed) {
    Mock *elsewhere = mock_start(answer_empty, NULL);
    cr_assert_lt(CALL(client_with(entry_of(mock_start_tls(redirect, elsewhere), ""), "{token: secret}"), MAPS), 0);
    cr_assert_eq(mock_count(elsewhere, NULL, NULL), 0);
}

static Kube *client_in_pod(const char *host, int port) {
    setenv("WATCHBILL_SERVICE_ACCOUNT_DIR", test_path(""), 1);
    setenv("KUBERNETES_SERVICE_HOST", host, 1);
    setenv("KUBERNETES_SERVICE_PORT", arena_printf("%d", port), 1);
    setenv("HOME", test_path(""), 1);
    unsetenv("KUBECONFIG");
    return client_of(config_from(NULL), (KubeOptions){0});
}

Test(login, a_pod_reaches_an_ipv6_service_address) {
    int port = relay_port(relay_start_ipv6());
    test_file("token", "%s\n", cluster_account_token("default/pod"));
    test_file("ca.crt", "%s", cluster_file("pki/ca.crt"));
    cr_assert_str_eq(user_of(client_in_pod("::1", port)), ACCOUNT("pod"));
}

Test(login, a_pods_rotated_token_and_ca_are_picked_up) {
    test_file("token", "expired");
    test_file("ca.crt", "%s", certificate_new().pem);
    Kube *kube = client_in_pod("127.0.0.1", relay_port(relay_start()));
    ASSERT_RESULT(CALL(kube, .path = "/api"), -EPROTO);

    test_file("ca.crt", "%s", cluster_file("pki/ca.crt"));
    ASSERT_RESULT(CALL(kube, .path = "/api"), KUBE_UNAUTHORIZED);
    test_file("token", "%s", cluster_account_token("default/first"));
    cr_assert_str_eq(user_of(kube), ACCOUNT("first"));

    test_file("token", "%s", cluster_account_token("default/second"));
    EVENTUALLY(text_equal(user_of(kube), ACCOUNT("second")), "a token that still works was never replaced");
}

Test(login, a_watch_survives_a_rotation_of_the_ca_file) {
    test_file("ca.crt", "%s", cluster_file("pki/ca.crt"));
    Relay *relay = relay_start();
    Kube *kube = client_with(arena_printf("{server: '%s', certificate-authority: ca.crt}", relay_url(relay)), admin());
    Journal *journal = journal_start(kube, (WatchTarget){MAPS});
    journal_await(journal, "listed");

    test_file("ca.crt", "%s%s", cluster_file("pki/ca.crt"), certificate_new().pem);
    EVENTUALLY(CALL(kube, .path = "/version") == 0 && relay_connections(relay) > 1, "the new CA was not taken up");
    put_map("map", "");
    EVENTUALLY(journal_count(journal, "+map") > 0, "%s", journal_text(journal));
}

/* A user whose plugin runs `script`, and then prints the file `status` as its credential. */
static const char *plugin_user(const char *script) {
    test_file("plugin",
              "#!/bin/sh\ncd \"$(dirname \"$0\")\"\n%s\n"
              "printf '{\"apiVersion\": \"client.authentication.k8s.io/v1\", \"kind\": \"ExecCredential\","
              " \"status\": %%s}' \"$(cat status)\"\n",
              script);
    return "{exec: {command: ./plugin, apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never}}";
}

static void set_plugin_token(const char *token) {
    test_file("status", "{\"token\": \"%s\"}", token);
}

Test(login, a_plugins_token_is_kept_until_it_is_rejected) {
    Proxy *proxy = proxy_start();
    set_plugin_token(cluster_account_token("default/first"));
    Kube *kube =
        client_with(arena_printf("{server: '%s', certificate-authority: %s}", proxy_url(proxy), proxy_ca_file(proxy)),
                    plugin_user(""));
    cr_assert_str_eq(user_of(kube), ACCOUNT("first"));
    set_plugin_token(cluster_account_token("default/second"));
    cr_assert_str_eq(user_of(kube), ACCOUNT("first"));
    proxy_fault(proxy, .nth = 1, .status = 401);
    cr_assert_str_eq(user_of(kube), ACCOUNT("second"));
}

Test(login, a_plugin_may_give_a_client_certificate) {
    test_file("status", "%s",
              json_print(json_make("{'clientCertificateData': %s, 'clientKeyData': %s}", cluster_file("pki/admin.crt"),
                                   cluster_file("pki/admin.key"))));
    cr_assert_str_eq(user_of(client_with("{}", plugin_user(""))), "admin");
}

Test(login, a_failing_plugin_fails_the_call_and_is_named) {
    ASSERT_RESULT(CALL(client_with("{}", plugin_user("exit 3")), MAPS), KUBE_UNAUTHORIZED);
    cr_assert_not_null(strstr(err.text, "/plugin"), "%s", err.text);
}

Test(login, a_slow_plugin_holds_up_no_other_client_of_the_loop) {
    set_plugin_token(cluster_token());
    KubeBatch slow = {client_with("{}", plugin_user("touch began; until [ -e go ]; do sleep 0.05; done"))};
    kube_batch_send(&slow, &(KubeRequest){MAPS}, NULL);
    EVENTUALLY(access(test_path("began"), F_OK) == 0, "the plugin did not run");
    ASSERT_RESULT(CALL(client_direct(), MAPS), 0);
    test_file("go", "now");
    ASSERT_RESULT(kube_batch_collect(&slow, NULL, NULL, &err), 0);
}

Test(login, a_very_long_token_is_sent_whole) {
    enum { SIZE = 50000 };
    const char *token = memset(arena_alloc(SIZE + 1), 't', SIZE);
    set_plugin_token(token);
    Mock *server = mock_start_tls(answer_empty, NULL);
    ASSERT_RESULT(CALL(client_with(entry_of(server, ""), plugin_user("")), MAPS), 0);
    const char *sent = exchange_header(mock_requests(server, NULL, NULL).items, "Authorization");
    cr_assert(text_equal(text_after(sent, "Bearer "), token));
}
