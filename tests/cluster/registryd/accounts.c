/* ServiceAccounts name the pull Secrets, and keep what users gave them. */
#include "scene.h"

REGISTRYD_SUITE(accounts);

static void create_account(const char *name, const char *entries) {
    api_create(
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: %s, namespace: team-a}, imagePullSecrets: [%s]}", name,
        entries);
}

Test(accounts, a_users_entries_stay_while_ours_come_and_go) {
    start_settled();
    api_patch("ServiceAccount", "team-a/containership", "{imagePullSecrets: [{name: mine}]}");
    await_entries("team-a/containership", "mine,pull");
    api_patch("ServiceAccount", "team-a/containership",
              "{imagePullSecrets: [{name: pull}, {name: mine}, {name: pull}]}");
    await_entries("team-a/containership", "pull,mine");
    api_delete("Registry", HOME "/pull");
    await_entries("team-a/containership", "mine");
    await_no_secret("team-a/pull");
}

Test(accounts, an_entry_added_during_our_write_is_not_lost) {
    start_settled();
    Rule *held = proxy_fault(proxy, .method = "PATCH", .path = "*/team-a/serviceaccounts/*", .nth = 1, .hold = true);
    apply_registry("second", LOGIN("second"));
    EVENTUALLY(proxy_hits(held) == 1, "the account was not patched");
    api_patch("ServiceAccount", "team-a/containership", "{imagePullSecrets: [{name: pull}, {name: mine}]}");
    proxy_lift(held);
    await_entries("team-a/containership", "pull,mine,second");
}

Test(accounts, the_shared_account_returns_with_its_entries) {
    start_settled();
    api_delete("ServiceAccount", "team-a/containership");
    await_entries("team-a/containership", "pull");
    cr_expect_eq(count_writes("*/team-a/serviceaccounts/*"), 0, "it was created without them");
}

Test(accounts, others_are_changed_only_when_the_registry_names_them) {
    create_account("default", "");
    create_account("by-hand", "{name: pull}");
    start_settled();
    cr_expect_str_eq(entries_of("team-a/default"), "");

    apply_registry("pull", LOGIN("first") ", serviceAccounts: [default]");
    await_entries("team-a/default", "pull");

    apply_registry("pull", LOGIN("first") ", serviceAccounts: ['*']");
    await_ready("pull", "True/Synced");
    create_account("chart", "{name: mine}");
    await_entries("team-a/chart", "mine,pull");
    api_patch("ServiceAccount", "team-a/chart", "{metadata: {annotations: {" SKIP ": '*'}}}");
    await_entries("team-a/chart", "mine");

    api_delete("Registry", HOME "/pull");
    await_entries("team-a/default", "");
    cr_expect_eq(count_writes("*/by-hand"), 0);
}
