/* Trouble is reported, holds up nothing else, costs no writes while it lasts, and clears by itself. */
#include "scene.h"

REGISTRYD_SUITE(problems);

/* Waits for two more looks at the trouble in team-a, which must come with no write to a Secret or a status. */
static void expect_quiet_rechecks(void) {
    proxy_forget(proxy);
    EVENTUALLY(proxy_count(proxy, "GET", "*/team-a/secrets/pull") >= 2, "it does not look again");
    cr_expect_eq(count_writes(SECRETS) + count_writes("*/status"), 0, "%s",
                 exchanges_describe(proxy_requests(proxy, "WRITE", NULL)));
}

Test(problems, somebody_elses_secret_is_never_touched_and_is_reported_until_it_goes) {
    const char *foreign = "{apiVersion: v1, kind: Secret, metadata: {name: pull, namespace: team-a}, data: {a: eA==}}";
    const char *version = json_string(api_create("%s", foreign), "metadata.resourceVersion");
    apply_registry("pull", LOGIN("first"));
    start_registryd();
    await_ready("pull", "False/NameTaken");
    cr_expect(strstr(ready_message("pull"), "team-a/pull"), "%s", ready_message("pull"));
    EVENTUALLY(api_event("Registry", HOME "/pull", "NameTaken"), "no Event");
    await_password("team-b/pull", "first");
    await_entries("team-a/containership", "");
    int others = api_count("Namespace", NULL, NULL) - 1;
    EVENTUALLY(api_matches("Registry", HOME "/pull", "{status: {readyNamespaces: %d}}", others), "not all are counted");
    expect_quiet_rechecks();

    api_delete("Registry", HOME "/pull");
    await_no_secret("team-b/pull");
    apply_registry("pull", LOGIN("first"));
    await_ready("pull", "False/NameTaken");
    cr_expect(api_is("Secret", "team-a/pull", "metadata.resourceVersion", version));

    api_delete("Secret", "team-a/pull");
    await_ready("pull", "True/Synced");
    await_password("team-a/pull", "first");
    await_entries("team-a/containership", "pull");
}

Test(problems, a_quota_blocks_only_its_namespace_until_it_is_lifted) {
    api_create(
        "{apiVersion: v1, kind: ResourceQuota, metadata: {name: none, namespace: team-a}, spec: {hard: {secrets: 0}}}");
    api_patch_status("ResourceQuota", "team-a/none", "{hard: {secrets: 0}, used: {secrets: 0}}");
    const cJSON *probe = yaml("{metadata: {name: probe}}");
    EVENTUALLY(api_request("POST", "/api/v1/namespaces/team-a/secrets?dryRun=All", probe, NULL) == 403, "no quota");

    apply_registry("pull", LOGIN("first"));
    start_registryd();
    await_ready("pull", "False/WriteRefused");
    cr_expect(strstr(ready_message("pull"), "exceeded quota"), "%s", ready_message("pull"));
    int others = api_count("Namespace", NULL, NULL) - 1;
    EVENTUALLY(api_matches("Registry", HOME "/pull", "{status: {readyNamespaces: %d}}", others), "not all are served");
    expect_quiet_rechecks();

    api_delete("ResourceQuota", "team-a/none");
    await_ready("pull", "True/Synced");
    await_password("team-a/pull", "first");
}

Test(problems, a_lasting_server_error_is_reported_without_the_secret_that_it_quotes) {
    const char *quote = base64_encode("{\"auths\":{\"r.example\":", 21);
    Rule *failing =
        proxy_fault(proxy, .method = "POST", .path = "*/team-a/secrets", .status = 500,
                    .reply = arena_printf("{\"kind\":\"Status\",\"code\":500,\"message\":\"webhook: %s\"}", quote));
    apply_registry("pull", LOGIN("first"));
    Process *daemon = start_registryd();
    await_ready("pull", "False/WriteRefused");
    cr_expect(strstr(ready_message("pull"), "webhook: [redacted]"), "%s", ready_message("pull"));
    cr_expect_eq(process_logged(daemon, quote), 0);
    proxy_lift(failing);
    await_ready("pull", "True/Synced");
}

Test(problems, a_terminating_namespace_is_left_out) {
    api_delete("Namespace", "team-a");
    start_settled();
    cr_expect_eq(count_writes("*/team-a/*"), 0);
    cr_expect(
        api_matches("Registry", HOME "/pull", "{status: {namespaces: %d}}", api_count("Namespace", NULL, NULL) - 1));
}

Test(problems, a_copy_that_vanishes_during_its_deletion_is_no_failure) {
    Process *daemon = start_settled();
    Rule *held = proxy_fault(proxy, .method = "DELETE", .path = "*/team-a/secrets/pull", .hold = true);
    api_delete("Registry", HOME "/pull");
    EVENTUALLY(proxy_hits(held) == 1, "the copy was not deleted");
    api_delete("Secret", "team-a/pull");
    proxy_lift(held);
    EVENTUALLY(api_count("Secret", NULL, "controller=pull") == 0, "copies are left");
    wait_until_idle(daemon);
    cr_expect_eq(daemon_metric(daemon, "controller_runtime_reconcile_errors_total"), 0);
}

Test(problems, a_registry_that_turns_bad_keeps_its_copies_and_holds_up_no_other) {
    Process *daemon = start_settled();
    static const struct {
        const char *spec, *ready;
    } rows[] = {
        {"serveraddress: r.example, credentials: {username: user}", "False/InvalidCredentials"},
        {LOGIN("second") ", namespaceSelector: {matchExpressions: [{key: a, operator: Near}]}", "False/InvalidSpec"},
        {BY_REFERENCE, "False/SecretMissing"},
    };
    settle(daemon);
    ARRAY_EACH(row, rows) {
        apply_registry("pull", row->spec);
        await_ready("pull", row->ready);
    }
    wait_until_idle(daemon);
    cr_expect_eq(count_writes(SECRETS) + count_writes("*/serviceaccounts*"), 0);

    apply_registry("other", LOGIN("other"));
    await_ready("other", "True/Synced");

    apply_login("third");
    await_ready("pull", "True/Synced");
    api_delete("Secret", HOME "/login");
    await_ready("pull", "False/SecretMissing");
    await_password("team-a/pull", "third");
    cr_expect_str_eq(entries_of("team-a/containership"), "pull,other");
}

Test(problems, silent_and_expired_watches_catch_up) {
    apply_registry("pull", LOGIN("first"));
    start_registryd("--watch-timeout=2s");
    await_ready("pull", "True/Synced");

    proxy_silence_watches(proxy, "*/registries");
    apply_registry("pull", LOGIN("second"));
    await_password("team-a/pull", "second");

    proxy_lag_watches(proxy, "/api/v1/secrets", NEVER);
    api_delete("Secret", "team-b/pull");
    proxy_fail_watches(proxy, "/api/v1/secrets", 410);
    await_password("team-b/pull", "second");
}

Test(problems, a_registry_outside_the_home_namespace_is_told_so) {
    api_create("{apiVersion: containership.io/v3, kind: Registry, metadata: {name: stray, namespace: team-a},"
               " spec: {" LOGIN("first") "}}");
    start_settled();
    EVENTUALLY(text_equal(api_condition("Registry", "team-a/stray", "Ready"), "False/WrongNamespace"), "no status");
    cr_expect_eq(api_count("Secret", NULL, "controller=stray"), 0);
}

Test(problems, a_watch_that_cannot_resume_shows_in_health) {
    apply_registry("pull", LOGIN("first"));
    Process *daemon = start_registryd("--cache-sync-timeout=1s");
    await_ready("pull", "True/Synced");
    Rule *failing = proxy_fault(proxy, .path = "/api/v1/secrets", .status = 500);
    proxy_cut_watches(proxy, "/api/v1/secrets");
    const char *why = "";
    EVENTUALLY(daemon_get(daemon, "/readyz", &why) == 500 && strstr(why, "secrets is stale"), "it says: %s", why);
    proxy_lift(failing);
    EVENTUALLY(daemon_get(daemon, "/readyz", &why) == 200, "it says: %s", why);
}
