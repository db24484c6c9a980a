/* Which configuration is chosen, and how a kubeconfig is read. */
#include "base/file.h"
#include "samples.h"

static void setup(void) {
    test_setup();
    unsetenv("KUBECONFIG");
    unsetenv("KUBERNETES_SERVICE_HOST");
    setenv("HOME", test_path("."), 1);
    setenv("WATCHBILL_SERVICE_ACCOUNT_DIR", test_path("."), 1);
}

TestSuite(kubeconfig, .init = setup, .fini = test_teardown);

static KubeConfig load(const char *path, const char *context) {
    KubeConfig config = {0};
    Error err = {0};
    int r = kubeconfig_load(path, context, &config, &err);
    cr_assert_eq(r, 0, "%s", err.text);
    return config;
}

static void expect_load_refusal(const char *path, const char *context, const char *part) {
    Error err = {0};
    expect_refusal(kubeconfig_load(path, context, &(KubeConfig){0}, &err), &err, part);
    cr_expect_null(strstr(err.text, "hunter2"), "%s", err.text);
}

static const char *file_for_server(const char *name, const char *host) {
    return test_file(name, "%s", sample_kubeconfig(arena_printf("{server: 'https://%s'}", host), NULL));
}

static void enter_pod(const char *host) {
    setenv("KUBERNETES_SERVICE_HOST", host, 1);
    setenv("KUBERNETES_SERVICE_PORT", "443", 1);
    test_file("token", "pod-token");
    test_file("ca.crt", "%s", sample_pair().certificate);
    test_file("namespace", "team\n");
}

Test(kubeconfig, the_flag_beats_the_variable_the_pod_and_the_home_folder) {
    expect_load_refusal(NULL, NULL, "pass --kubeconfig or set KUBECONFIG");
    cr_assert_eq(file_make_folder(test_path(".kube"), 0700, NULL), 0);
    file_for_server(".kube/config", "home.test");
    EXPECT_TEXT(load(NULL, NULL).server, "https://home.test");
    enter_pod("pod.test");
    EXPECT_TEXT(load(NULL, NULL).server, "https://pod.test:443");
    EXPECT_TEXT(load(NULL, "x").server, "https://home.test");
    setenv("KUBECONFIG", file_for_server("variable", "variable.test"), 1);
    EXPECT_TEXT(load(NULL, NULL).server, "https://variable.test");
    EXPECT_TEXT(load(file_for_server("flag", "flag.test"), NULL).server, "https://flag.test");
}

Test(kubeconfig, a_missing_file_never_leads_to_another_cluster) {
    enter_pod("127.0.0.1");
    expect_load_refusal(test_path("absent"), NULL, "absent does not exist");
    setenv("KUBECONFIG", test_path("absent"), 1);
    expect_load_refusal(NULL, NULL, "no such file exists");
}

Test(kubeconfig, in_a_pod_an_ipv6_host_goes_in_brackets) {
    enter_pod("::1");
    KubeConfig config = load(NULL, NULL);
    EXPECT_TEXT(config.server, "https://[::1]:443");
    EXPECT_TEXT(config.namespace, "team");
    EXPECT_TEXT(config.token_file, test_path("./token"));
    unlink(test_path("token"));
    expect_load_refusal(NULL, NULL, "automountServiceAccountToken");
}

Test(kubeconfig, the_first_file_to_name_an_entry_supplies_all_of_it) {
    cr_assert_eq(file_make_folder(test_path("second"), 0700, NULL), 0);
    test_file("second/ca.pem", "%s", sample_pair().certificate);
    const char *first =
        test_file("first", "{current-context: '', clusters: null, users: [{name: u, user: {token: a}}]}");
    const char *second = test_file(
        "second/config", "%s",
        sample_kubeconfig("{server: 'https://second.test', certificate-authority: ca.pem}", "{token: b, as: admin}"));
    const char *third =
        test_file("third", "{current-context: z, contexts: [{name: z, context: {cluster: c, namespace: z}}]}");
    setenv("KUBECONFIG",
           arena_printf(":%s:%s:%s::%s:%s", test_path("absent"), test_file("empty", "\n"), first, second, third), 1);
    KubeConfig config = load(NULL, NULL);
    EXPECT_TEXT(config.token, "a");
    cr_expect_eq(config.impersonation.count, 0);
    EXPECT_TEXT(config.ca_file, test_path("second/ca.pem"));
    EXPECT_TEXT(config.namespace, "default");
    EXPECT_TEXT(load(NULL, "z").namespace, "z");
    expect_load_refusal(NULL, "typo", "there is no context \"typo\"; choose one of: x, z");
    test_file("third", "a: [");
    expect_load_refusal(NULL, NULL, "third:");
}

Test(kubeconfig, a_null_user_a_bom_and_crlf_are_accepted) {
    const char *text = text_replace(sample_kubeconfig(NULL, "null"), "\n", " # note\r\n");
    KubeConfig config = load(test_file("config", "\xEF\xBB\xBF%s---\r\n", text), NULL);
    EXPECT_TEXT(config.server, "https://127.0.0.1:6443");
    cr_expect_null(config.token);
}

Test(kubeconfig, paths_do_not_depend_on_the_working_folder) {
    CertificatePair pair = sample_pair();
    test_file("tls.crt", "%s", pair.certificate);
    test_file("tls.key", "%s", pair.key);
    sample_config(NULL, "{client-certificate: tls.crt, client-key: ./tls.key}");
    cr_assert_eq(chdir(test_path(".")), 0);
    KubeConfig config = load("config", NULL);
    cr_assert_eq(chdir("/"), 0);
    cr_expect_eq(access(config.certificate_file, R_OK), 0);
    cr_expect_eq(access(config.key_file, R_OK), 0);
}

Test(kubeconfig, a_ca_bundle_is_kept_whole) {
    const char *bundle = arena_printf("%s# next\n%s", sample_pair().certificate, sample_pair().certificate);
    const char *cluster = arena_printf("{server: a.test, certificate-authority-data: %s}", sample_base64(bundle));
    EXPECT_TEXT(sample_config(cluster, NULL).ca, bundle);
}

Test(kubeconfig, a_server_keeps_its_path_prefix) {
    static const char *const rows[][2] = {
        {"https://a.test/k8s/c-1//", "https://a.test/k8s/c-1"},
        {"a.test:6443", "https://a.test:6443"},
        {"HTTP://a.test/", "http://a.test"},
    };
    ARRAY_EACH(row, rows)
        EXPECT_TEXT(sample_config(arena_printf("{server: '%s'}", (*row)[0]), NULL).server, (*row)[1]);
}

Test(kubeconfig, impersonation_becomes_headers_that_a_copy_keeps) {
    AUTO(arena_release) Arena original = {0};
    Arena *outer = arena_enter(&original);
    KubeConfig config =
        sample_config(NULL, "{as: a, as-uid: '7', as-groups: [g, h], as-user-extra: {'x.io/a b': [v]}}");
    arena_enter(outer);
    KubeConfig copy = kubeconfig_copy(&config);
    arena_reset(&original);
    EXPECT_TEXT(strings_join(&copy.impersonation, "|"), "Impersonate-User: a|Impersonate-Uid: 7|Impersonate-Group: g|"
                                                        "Impersonate-Group: h|Impersonate-Extra-x.io%2Fa%20b: v");
    EXPECT_TEXT(copy.server, "https://127.0.0.1:6443");
}

#define V1BETA1 "apiVersion: client.authentication.k8s.io/v1beta1"

Test(kubeconfig, what_can_never_work_is_refused_without_quoting_a_credential) {
    test_file("a.crt", "%s", sample_pair().certificate);
    test_file("b.key", "%s", sample_pair().key);
    test_file("blank", " \n");
    static const struct {
        const char *cluster, *user, *error;
    } rows[] = {
        {"null", NULL, "config: cluster \"c\": server is not set"},
        {"[a]", NULL, "cluster must be a map"},
        {"{server: 'ftp://a'}", NULL, "not a usable URL"},
        {"{server: 'https://'}", NULL, "not a usable URL"},
        {"{server: 'https://a:99999'}", NULL, "not a usable URL"},
        {"{server: 'https://u:hunter2@a'}", NULL, "no user, query or fragment"},
        {"{server: a, proxy-url: 'ftp://u:hunter2@a'}", NULL, "proxy-url"},
        {"{server: a, tls-server-name: a/b}", NULL, "tls-server-name"},
        {"{server: a, certificate-authority: absent}", NULL, "absent: No such file"},
        {"{server: a, certificate-authority: .}", NULL, "not a regular file"},
        {"{server: a, certificate-authority-data: '%%%'}", NULL, "not base64"},
        {"{server: a, certificate-authority-data: aGk=}", NULL, "no PEM certificate"},
        {"{server: a, certificate-authority-data: aGk=, certificate-authority: a.crt}", NULL, "both"},
        {"{server: a, certificate-authority: a.crt, insecure-skip-tls-verify: true}", NULL, "both insecure"},
        {"{server: a, insecure-skip-tls-verify: 'true'}", NULL, "true or false"},
        {NULL, "{client-certificate: a.crt}", "config: user \"u\": the client certificate has no key"},
        {NULL, "{client-certificate: a.crt, client-key: b.key}", "does not belong"},
        {NULL, "{client-certificate: a.crt, client-key: a.crt}", "no readable PEM private key"},
        {NULL, "{token: \"hunter2\\r\\nX: y\"}", "control character"},
        {NULL, "{token: 1234}", "in quotes"},
        {NULL, "{tokenFile: blank}", "is empty"},
        {NULL, "{token: hunter2, username: a}", "both"},
        {NULL, "{as: a, as-groups: [\"a\\nb\"]}", "control character"},
        {NULL, "{as-groups: [a]}", "set as"},
        {NULL, "{auth-provider: {name: oidc, config: {id-token: hunter2}}}", "auth-provider \"oidc\""},
        {NULL, "{exec: {command: sh}}", "exec.apiVersion"},
        {NULL, "{exec: {command: sh, apiVersion: client.authentication.k8s.io/v1}}", "exec.interactiveMode"},
        {NULL, "{exec: {command: sh, args: [1], " V1BETA1 "}}", "exec.args"},
        {NULL, "{exec: {command: ./absent, installHint: \"see\\nthe wiki\", " V1BETA1 "}}", "see the wiki"},
    };
    ARRAY_EACH(row, rows)
        expect_load_refusal(test_file("config", "%s", sample_kubeconfig(row->cluster, row->user)), NULL, row->error);
    expect_load_refusal(test_file("config", "kind: Pod"), NULL, "is not a kubeconfig");
    expect_load_refusal(test_file("config", "\n"), NULL, "it has no contexts");
    expect_load_refusal(test_file("config", "{current-context: x, contexts: [{name: x}, {name: x}]}"), NULL, "twice");
}

Test(kubeconfig, one_from_an_object_may_name_no_file_and_no_program) {
    static const char *const rows[][2] = {
        {"{server: a, certificate-authority: /a}", NULL},
        {NULL, "{tokenFile: /a}"},
        {NULL, "{client-certificate: /a}"},
        {NULL, "{client-key: /a}"},
        {NULL, "{exec: {command: sh, " V1BETA1 "}}"},
    };
    KubeConfig config;
    Error err;
    ARRAY_EACH(row, rows) {
        const char *text = sample_kubeconfig((*row)[0], (*row)[1]);
        expect_refusal(kubeconfig_parse_untrusted("Secret a/b", text, strlen(text), &config, &err), &err,
                       "not allowed");
    }
    const char *text = sample_kubeconfig(NULL, "{token: ' a '}");
    cr_assert_eq(kubeconfig_parse_untrusted("Secret a/b", text, strlen(text), &config, &err), 0);
    EXPECT_TEXT(config.token, "a");
}
