/* Rotating files, and exec plugins played by shell scripts. */
#include "base/file.h"
#include "kube/credentials.h"
#include "samples.h"
#include <signal.h>
#include <stdio.h>

static KubeConfig config;
static Credentials *credentials;
static Identity identity;
static Error error;

static void teardown(void) {
    credentials_free(credentials);
    test_teardown();
}

TestSuite(credentials, .init = test_setup, .fini = teardown);

static void start(const char *cluster, const char *user) {
    credentials_free(credentials);
    config = sample_config(cluster, user);
    cr_assert_eq(credentials_new(&config, &credentials, &error), 0);
}

static int get(void) {
    return credentials_get(credentials, &identity, &error);
}

static int settle(void) {
    int r;
    EVENTUALLY((r = get()) != -EAGAIN, "the plugin did not end");
    return r;
}

static bool sends(const char *authorization) {
    return get() == 0 && text_equal(identity.authorization, authorization);
}

static const char *content(const char *name) {
    char *text = NULL;
    return file_read(test_path(name), 1 << 20, &text, NULL, NULL) == 0 ? text : "";
}

/* The script runs in the test's folder. `answer STATUS` prints an ExecCredential. */
static void start_plugin(const char *cluster, const char *settings, const char *script) {
    test_file("plugin",
              "#!/bin/bash\ncd \"${0%%/*}\"\necho >>runs\n"
              "answer() { printf '{\"apiVersion\": \"client.authentication.k8s.io/v1\", \"kind\": \"ExecCredential\","
              " \"status\": %%s}' \"$1\"; }\n"
              "token() { answer \"{\\\"token\\\": \\\"$1\\\"$2}\"; }\n%s\n",
              script);
    start(cluster, arena_printf("{exec: {command: ./plugin, apiVersion: client.authentication.k8s.io/v1,"
                                " interactiveMode: Never, %s}}",
                                text_or(settings, "args: null")));
}

/* As the kubelet updates a projected volume. */
static void project(const char *folder, const char *token, const char *ca) {
    cr_assert_eq(file_make_folder(test_path(folder), 0700, NULL), 0);
    test_file(arena_printf("%s/token", folder), "%s", token);
    test_file(arena_printf("%s/ca.crt", folder), "%s", ca);
    cr_assert_eq(symlink(folder, test_path("next")), 0);
    cr_assert_eq(rename(test_path("next"), test_path("data")), 0);
}

Test(credentials, a_swapped_token_and_ca_are_noticed) {
    const char *new_ca = sample_pair().certificate;
    project("first", "one\r\n", sample_pair().certificate);
    start("{server: a.test, certificate-authority: data/ca.crt}", "{token: stale, tokenFile: data/token}");
    cr_assert(sends("Bearer one"));
    uint64_t revision = identity.tls_revision;
    credentials_invalidate(credentials);
    cr_assert(sends("Bearer one"));
    cr_expect_eq(identity.tls_revision, revision);

    project("second", "two", new_ca);
    EVENTUALLY(sends("Bearer two"), "the new token is not used");
    EXPECT_TEXT(identity.ca, new_ca);
    cr_expect_neq(identity.tls_revision, revision);

    project("broken", "", "cut short");
    credentials_invalidate(credentials);
    cr_expect(sends("Bearer two"));
    EXPECT_TEXT(identity.ca, new_ca);
}

Test(credentials, a_certificate_is_replaced_only_together_with_its_key) {
    CertificatePair old = sample_pair(), new = sample_pair();
    test_file("tls.crt", "%s", old.certificate);
    test_file("tls.key", "%s", old.key);
    start(NULL, "{client-certificate: tls.crt, client-key: tls.key}");
    test_file("tls.crt", "%s", new.certificate);
    credentials_invalidate(credentials);
    cr_assert(sends(NULL));
    EXPECT_TEXT(identity.certificate, old.certificate);
    test_file("tls.key", "%s", new.key);
    credentials_invalidate(credentials);
    cr_assert(sends(NULL));
    EXPECT_TEXT(identity.certificate, new.certificate);
    EXPECT_TEXT(identity.key, new.key);
}

Test(credentials, static_logins_become_a_header_except_over_plain_http) {
    start(NULL, "{username: a, password: b}");
    cr_expect(sends("Basic YTpi"));
    start(NULL, "{token: a, tokenFile: absent}");
    cr_expect(sends("Bearer a"));
    start(NULL, "{token: a, exec: {command: ./absent, apiVersion: client.authentication.k8s.io/v1beta1}}");
    cr_expect(sends("Bearer a"));
    start("{server: 'http://127.0.0.1'}", "{token: a}");
    cr_expect(sends(NULL));
}

Test(credentials, a_slow_plugin_blocks_no_call_and_a_long_token_stays_whole) {
    start_plugin(NULL, NULL, "until [ -e go ]; do sleep 0.05; done; token \"$(printf %0300000d 0)\"");
    EVENTUALLY(get() == -EAGAIN && *content("runs"), "the plugin did not start");
    test_file("go", "\n");
    cr_assert_eq(settle(), 0);
    EXPECT_TEXT(identity.authorization, arena_printf("Bearer %0300000d", 0));
    cr_expect_eq(get(), 0);
    EXPECT_TEXT(content("runs"), "\n");
}

Test(credentials, a_plugin_runs_again_after_a_rejection_and_at_expiry) {
    start_plugin(
        NULL, NULL,
        "run=$(wc -l <runs)\n"
        "if [ $run = 2 ]; then token 2 ', \"expirationTimestamp\": \"2001-01-01T00:00:00Z\"'; else token $run; fi");
    EVENTUALLY(sends("Bearer 1"), "no first token");
    credentials_invalidate(credentials);
    cr_expect_eq(get(), -EAGAIN);
    EVENTUALLY(sends("Bearer 3"), "the expired token was not replaced");
}

Test(credentials, a_plugin_may_supply_a_certificate) {
    CertificatePair pair = sample_pair();
    test_file("status", "%s",
              json_print(json_make("{'clientCertificateData': %s, 'clientKeyData': %s}", pair.certificate, pair.key)));
    start_plugin(NULL, NULL, "answer \"$(cat status)\"");
    cr_assert_eq(settle(), 0);
    EXPECT_TEXT(identity.key, pair.key);
    cr_expect_null(identity.authorization);
    cr_expect_neq(identity.tls_revision, 0);
}

Test(credentials, a_plugin_gets_its_settings_and_nothing_of_the_supervisor) {
    setenv("NOTIFY_SOCKET", test_path("notify"), 1);
    setenv("WATCHDOG_USEC", "1", 1);
    setenv("WATCHBILL_SUPERVISOR_FD", "9", 1);
    setenv("KEPT", "ours", 1);
    setenv("REPLACED", "ours", 1);
    start_plugin("{server: a.test, insecure-skip-tls-verify: true,"
                 " extensions: [{name: client.authentication.k8s.io/exec, extension: {audience: b}}]}",
                 "args: ['$KEPT; a'], env: [{name: REPLACED, value: theirs}], provideClusterInfo: true",
                 "echo \"$KUBERNETES_EXEC_INFO\" >info\n"
                 "token \"$1|$KEPT|$REPLACED|$NOTIFY_SOCKET$WATCHDOG_USEC$WATCHBILL_SUPERVISOR_FD|\"");
    cr_assert_eq(settle(), 0);
    EXPECT_TEXT(identity.authorization, "Bearer $KEPT; a|ours|theirs||");
    cr_expect(json_equal(sample_tree(content("info")),
                         sample_tree("{apiVersion: client.authentication.k8s.io/v1, kind: ExecCredential, spec: {"
                                     "interactive: false, cluster: {server: 'https://a.test', config: {audience: b},"
                                     " insecure-skip-tls-verify: true}}}")));
}

Test(credentials, a_plugin_starts_with_default_signals) {
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    cr_assert(signal(SIGPIPE, SIG_IGN) != SIG_ERR);
    start_plugin(NULL, NULL, "kill -TERM $$; token deaf");
    expect_refusal(settle(), &error, "killed by signal 15");
    start_plugin(NULL, NULL, "kill -PIPE $$; token deaf");
    expect_refusal(settle(), &error, "killed by signal 13");
}

Test(credentials, a_plugin_whose_exit_status_was_taken_is_judged_by_its_output) {
    cr_assert(signal(SIGCHLD, SIG_IGN) != SIG_ERR); /* the kernel then reaps it */
    start_plugin(NULL, NULL, "token a");
    cr_expect_eq(settle(), 0);
    start_plugin(NULL, NULL, "exit 1");
    cr_expect_eq(settle(), -EKEYREJECTED);
    cr_assert(signal(SIGCHLD, SIG_DFL) != SIG_ERR);
}

Test(credentials, a_failing_plugin_is_explained_without_its_output) {
    static const char *const rows[][2] = {
        {"token hunter2; printf 'log in\\nfirst\\n' >&2; exit 3", "status 3; it said: log in first"},
        {"echo hunter2", "not an ExecCredential in JSON"},
        {"token hunter2 | sed s,/v1,/v1beta1,", "check exec.apiVersion"},
        {"answer {}", "neither a token nor"},
        {"answer '{\"clientKeyData\": \"hunter2\"}'", "clientCertificateData"},
        {"token 'hunter2\\nX: y'", "control character"},
        {"token hunter2 ', \"expirationTimestamp\": \"soon\"'", "RFC 3339"},
        {"yes hunter2", "printed more than"},
    };
    ARRAY_EACH(row, rows) {
        start_plugin(NULL, NULL, (*row)[0]);
        int r = settle();
        cr_expect_eq(r, -EKEYREJECTED);
        expect_refusal(r, &error, (*row)[1]);
        cr_expect_null(strstr(error.text, "hunter2"), "%s", error.text);
    }
}

Test(credentials, a_failed_plugin_is_tried_again) {
    start_plugin(NULL, NULL, "[ -e fixed ] && token a");
    cr_assert_eq(settle(), -EKEYREJECTED);
    test_file("fixed", "\n");
    EVENTUALLY(sends("Bearer a"), "%s", error.text);
}

Test(credentials, a_hung_plugin_is_ended_by_its_time_limit_and_by_freeing) {
    start_plugin(NULL, NULL, "exec sleep 600");
    config.exec.timeout = 100 * MSEC;
    expect_refusal(settle(), &error, "did not finish within 100ms");

    start_plugin(NULL, NULL, "printf $$ >pid; exec sleep 600");
    int64_t pid = 0;
    EVENTUALLY(get() == -EAGAIN && text_to_int(content("pid"), &pid), "the plugin did not start");
    credentials_free(credentials);
    credentials = NULL;
    cr_expect_neq(access(arena_printf("/proc/%d", (int)pid), F_OK), 0);
}
