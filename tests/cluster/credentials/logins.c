/* The credentials that a program is started with. */
#include "search.h"

#define EXEC "exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode: Never, "
#define CLOUD_URL "CONTAINERSHIP_CLOUD_API_BASE_URL="

PLAIN_SUITE(logins);

static const char *kubeconfig_with(const char *cluster, const char *user) {
    static int written;
    return test_file(arena_printf("kubeconfig-%d", ++written), "%s",
                     kubeconfig_text(arena_printf("{%s}", cluster), arena_printf("{%s}", user)));
}

static const char *cluster_of(const Mock *server) {
    return arena_printf("server: '%s', certificate-authority: '%s'", mock_url(server), mock_ca_file(server));
}

static const char *plugin_that(const char *name, const char *commands) {
    return arena_printf(EXEC "command: '%s', env: [{name: CLIENT_SECRET, value: " MARKED("plugin-secret") "}]}",
                        test_file(name, "#!/bin/sh\n%s\n", commands));
}

Test(logins, the_search_finds_a_credential_in_every_form) {
    static const char *const texts[] = {MARK, "a" MARK, "a:" MARK "b"};
    ARRAY_EACH(text, texts) {
        cr_expect(find_leak(arena_printf("one\ntwo %s\n", *text)));
        cr_expect(find_leak(base64_encode(*text, strlen(*text))), "%s", *text);
    }
    cr_expect_null(find_leak("nothing"));
}

Test(logins, none_shows_when_the_api_server_or_a_plugin_quotes_it) {
    Mock *server = mock_start_tls(echo, NULL);
    const char *token_file = test_file("token", MARKED("token-file"));
    const struct {
        const char *program, *user, *says;
    } rows[] = {
        {"watchbilld", "token: " MARKED("token"), "echo: "},
        {"tappd", arena_printf("tokenFile: '%s'", token_file), "echo: "},
        {"registryd", "username: user, password: " MARKED("basic"), "echo: "},
        {"kcpd",
         plugin_that("works", "echo '{\"apiVersion\": \"client.authentication.k8s.io/v1\", \"kind\":"
                              " \"ExecCredential\", \"status\": {\"token\": \"" MARKED("plugin-token") "\"}}'"),
         "echo: "},
        {"upgraded", plugin_that("babbles", "echo token=" MARKED("plugin-output")), "not an ExecCredential"},
        {"onecloudd", plugin_that("fails", "echo \"refused: $CLIENT_SECRET\" >&2; exit 1"), "refused: "},
    };
    Process *daemons[COUNT(rows)];
    for (size_t i = 0; i < COUNT(rows); i++)
        daemons[i] = daemon_start(rows[i].program, .kubeconfig = kubeconfig_with(cluster_of(server), rows[i].user),
                                  .args = ARGS(LOUDEST, i % 2 ? "--log-format=json" : "--log-format=text"));

    test_file("namespace", "default");
    cr_assert_eq(symlink(mock_ca_file(server), test_path("ca.crt")), 0);
    Process *in_pod = process_start(
        "tappd", ARGS(LOUDEST, "--listen-address=127.0.0.1:0"),
        ARGS(arena_printf("WATCHBILL_SERVICE_ACCOUNT_DIR=%s", test_path("")), "KUBERNETES_SERVICE_HOST=127.0.0.1",
             arena_printf("KUBERNETES_SERVICE_PORT=%s", strrchr(mock_url(server), ':') + 1)));
    const char *kubeconfig = kubeconfig_with(cluster_of(server), rows[0].user);
    Process *commands[] = {process_start("kubectl-watchbill", ARGS("status", "--kubeconfig", kubeconfig), NULL),
                           process_start("onecloudd", ARGS("rc-admin", "--kubeconfig", kubeconfig), NULL)};

    for (size_t i = 0; i < COUNT(rows); i++) {
        process_await(daemons[i], rows[i].says);
        search_daemon(daemons[i]);
    }
    process_await(in_pod, "echo: ");
    search_daemon(in_pod);
    ARRAY_EACH(command, commands) {
        cr_expect_neq(process_wait(*command), 0);
        process_await(*command, "echo: ");
        search_log(*command);
    }
}

Test(logins, none_shows_when_a_proxy_refuses_it) {
    Mock *server = mock_start_tls(echo, NULL), *proxy = mock_start(echo, NULL);
    const char *cluster = arena_printf("%s, proxy-url: 'http://user:" MARKED("proxy") "@%s'", cluster_of(server),
                                       text_after(mock_url(proxy), "http://"));
    Process *daemon =
        daemon_start("tappd", .kubeconfig = kubeconfig_with(cluster, "token: " MARKED("token")), .args = ARGS(LOUDEST));
    process_await(daemon, "CONNECT");
    search_daemon(daemon);
}

static void expect_refusal(Process *process, const char *input) {
    cr_expect_eq(process_wait(process), 2, "%s: %s", input, process_log(process));
    search_log(process);
}

Test(logins, none_shows_when_a_setting_is_refused) {
    const char *cluster = cluster_of(mock_start_tls(echo, NULL));
    const char *const users[] = {
        "token: \"" MARK "\\n" MARK "\"",
        "token: [" MARK "]",
        "token: '" MARK,
        "token: *" MARK,
        "token: !!int " MARK,
        "token: " MARK ", username: user, password: " MARK,
        "client-certificate-data: " MARK "!, client-key-data: " MARK "!",
        arena_printf("client-certificate-data: YQ==, client-key-data: %s", base64_encode(MARK, strlen(MARK))),
        arena_printf("client-certificate: '%s', client-key: '%s'", test_file("pem", MARK), test_path("pem")),
        arena_printf("tokenFile: '%s'", test_file("lines", MARK "\n" MARK)),
        "auth-provider: {name: oidc, config: {id-token: " MARK "}}",
        EXEC "command: ./absent, args: [" MARK "], env: [{name: TOKEN, value: " MARK "}]}",
        EXEC "command: /bin/false, env: [{name: TOKEN, value: [" MARK "]}]}",
    };
    ARRAY_EACH(user, users)
        expect_refusal(daemon_start("tappd", .kubeconfig = kubeconfig_with(cluster, *user), .args = ARGS(LOUDEST)),
                       *user);

    const char *const clusters[] = {"server: 'https://user:" MARK "@127.0.0.1:1'",
                                    "server: 'https://127.0.0.1:1/?token=" MARK "'",
                                    arena_printf("%s, proxy-url: 'ftp://user:" MARK "@127.0.0.1:1'", cluster)};
    ARRAY_EACH(each, clusters)
        expect_refusal(daemon_start("tappd", .kubeconfig = kubeconfig_with(*each, "")), *each);

    const char *kubeconfig = kubeconfig_with(cluster, "");
    static const char *const environments[] = {"{KEY: [" MARK "]}",
                                               "[KEY=" MARK "]",
                                               "{KEY=" MARK "}",
                                               "{KEY:" MARK "}",
                                               "KEY=" MARK,
                                               "{KEY: '" MARK "}",
                                               "{KEY: " MARK ", KEY: " MARK "}"};
    ARRAY_EACH(environment, environments) {
        const char *config = test_file("config.yaml", "daemons: {cloudsyncd: {environment: %s}}", *environment);
        expect_refusal(daemon_start("watchbilld", .kubeconfig = kubeconfig, .args = ARGS("--config", config)),
                       *environment);
    }

    static const struct {
        const char *program, *variable;
    } variables[] = {{"cloudsyncd", CLOUD_URL "https://user:" MARK "@127.0.0.1:1"},
                     {"cloudsyncd", "CONTAINERSHIP_CLOUD_CLUSTER_API_KEY=" MARK "\n" MARK},
                     {"upgraded", "CONTAINERSHIP_CLOUD_PROVISION_BASE_URL=https://127.0.0.1:1?key=" MARK},
                     {"registryd", "AWS_ENDPOINT_URL=user:" MARK "@127.0.0.1:1"}};
    ARRAY_EACH(row, variables)
        expect_refusal(daemon_start(row->program, .kubeconfig = kubeconfig, .env = ARGS(row->variable)), row->variable);
}

Test(logins, the_supervisor_passes_one_on_without_showing_it) {
    Mock *server = mock_start_tls(echo, NULL);
    const char *config = test_file(
        "config.yaml", "daemons: {upgraded: {environment: {CONTAINERSHIP_CLOUD_CLUSTER_API_KEY: " MARKED("key") "}}}");
    Process *supervisor = daemon_start("watchbilld", .kubeconfig = kubeconfig_with(cluster_of(server), ""),
                                       .args = ARGS(LOUDEST, "--controllers=upgraded", "--config", config));
    process_await(supervisor, "started upgraded");
    search_daemon(supervisor);
}
