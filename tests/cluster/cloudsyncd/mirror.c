/* The sync, from the cloud and from a folder. */
#include "scene.h"
#include <sys/stat.h>

SCENE_SUITE(mirror);

#define QUAY HOME "/quay"
#define QUAY_SECRET HOME "/watchbill-credentials-quay"

static void serve_quay(const char *password) {
    serve(REGISTRIES,
          "[{id: quay, provider: quay, serveraddress: quay.test, unknown: 1, authToken: {token: useless},"
          " credentials: {username: robot, password: %s}}]",
          password);
}

Test(mirror, objects_follow_the_cloud_in_place_and_an_unchanged_poll_writes_nothing) {
    serve_quay("first-password");
    serve(USERS, "[{id: a, name: A, ssh_keys: [{id: '1', key: k1}, {id: '2', key: k2}]}, {id: b, ssh_keys: null}]");
    api_create("{apiVersion: containership.io/v3, kind: User, metadata: {name: by-hand, namespace: " HOME "}}");
    Process *daemon = start_on_cloud(ARGS("-v=4"));
    await_field("Registry", QUAY, "spec.credentialsSecretRef.name", "watchbill-credentials-quay");
    cr_assert_str_eq(api_field("Secret", QUAY_SECRET, "data.password"), base64_encode("first-password", 14));
    cr_assert_null(strstr(json_print(api_get("Registry", QUAY)), "password"));
    const char *uid = api_field("Registry", QUAY, "metadata.uid");

    api_patch("Registry", QUAY, "{spec: {serveraddress: edited.test, serviceAccounts: [default]}}");
    serve_quay("other-password");
    await_field("Secret", QUAY_SECRET, "data.password", base64_encode("other-password", 14));
    await_field("Registry", QUAY, "spec.serveraddress", "quay.test");
    cr_assert(api_matches("Registry", QUAY, "{metadata: {uid: '%s'}, spec: {serviceAccounts: [default]}}", uid));

    EVENTUALLY(api_event("Registry", QUAY, "SyncUpdate") && api_event("Registry", QUAY, "SyncCreate") &&
                   api_event("User", HOME "/a", "SyncCreate") && api_event("User", HOME "/b", "SyncCreate") &&
                   api_event("User", HOME "/by-hand", "NotAtSource"),
               "an Event is missing");
    proxy_forget(proxy);
    serve(USERS, "[{id: b, name: ''}, {id: a, name: A, ssh_keys: [{id: '2', key: k2}, {id: '1', key: k1}]}]");
    await_polls(daemon, "User", 2);
    proxy_assert_no_writes(proxy);

    serve(USERS, "[{id: b}]");
    serve(REGISTRIES, "[]");
    await_absent("User", HOME "/a");
    await_absent("Secret", QUAY_SECRET);
    cr_assert_null(api_get("Registry", QUAY));
    cr_assert_not_null(api_get("User", HOME "/by-hand"));
    cr_assert_eq(process_logged(daemon, "-password") + process_logged(daemon, "cluster-key"), 0);
}

Test(mirror, a_cloud_that_is_down_malformed_or_suddenly_empty_deletes_nothing) {
    static const struct {
        int status;
        const char *body, *logged;
    } replies[] = {
        {200, "null", USERS ": the reply is not a JSON array"},
        {200, "<html>", USERS ": the reply is not JSON"},
        {503, "[]", USERS ": the cloud answered 503"},
        {200, "[]", "the source lists no users"},
        {200, "[{\"name\": \"A\"}, {\"id\": \"Not/Legal\"}, {\"id\": \"new\"}]", USERS ": item 0: it has no id"},
    };
    serve(USERS, "[{id: a}]");
    Process *daemon = start_on_cloud(ARGS("--empty-polls=10000"));
    await_present("User", HOME "/a");
    ARRAY_EACH(reply, replies) {
        serve_raw(USERS, reply->status, reply->body);
        process_await(daemon, reply->logged);
        await_polls(daemon, "User", 2);
    }
    cr_assert_eq(proxy_count(proxy, "DELETE", NULL), 0);
    cr_assert_eq(process_logged(daemon, "item 1: its id cannot name an object"), 1);
    await_present("User", HOME "/new");
    EVENTUALLY(api_event("Namespace", HOME, "SourceInvalid"), "the bad item has no Event");
}

Test(mirror, a_folder_is_mirrored_and_a_broken_file_is_named_and_deletes_nothing) {
    put_source("a.yaml", "kind: User\nmetadata: {name: a}\nspec: {name: 007}\n");
    put_source("b.json", "{\"kind\": \"User\", \"spec\": {\"id\": \"b\"}}");
    Process *daemon = start_on_folder(NULL);
    await_field("User", HOME "/a", "spec.name", "007");
    await_present("User", HOME "/b");

    put_source("a.yaml", "kind: User\nspec:\n\tid: a\n");
    put_source("b.json", "{\"kind\": \"User\", \"spec\": {\"id\": \"b\", \"name\": \"B\"}}");
    process_await(daemon, "/source/a.yaml:3: ");
    await_field("User", HOME "/b", "spec.name", "B");
    await_polls(daemon, "User", 2);

    cr_assert_eq(rename(test_path("source"), test_path("away")), 0);
    process_await(daemon, "/source: No such file");
    cr_assert_eq(mkdir(test_path("source"), 0700), 0);
    process_await(daemon, "holds no YAML or JSON document");
    await_polls(daemon, "User", 5);
    cr_assert_eq(proxy_count(proxy, "DELETE", NULL), 0);

    put_source("none.yaml", "[]");
    EVENTUALLY(api_count("User", HOME, NULL) == 0, "a folder that wants nothing keeps its Users");
}

Test(mirror, the_originals_registry_is_adopted_once_it_has_stopped) {
    serve_quay("first-password");
    api_create("{apiVersion: containership.io/v3, kind: Registry, metadata: {name: quay, namespace: " HOME "}, spec:"
               " {id: quay, provider: quay, serveraddress: quay.test, email: '', authToken: {token: dG9rZW4=},"
               " credentials: {username: robot, password: first-password}}}");
    api_create("{apiVersion: apps/v1, kind: Deployment, metadata: {name: cloud-coordinator, namespace: " HOME "}, spec:"
               " {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}},"
               " spec: {containers: [{name: c, image: i}]}}}}");
    const char *uid = api_field("Registry", QUAY, "metadata.uid");
    Process *trial = start_on_cloud(ARGS("--dry-run"));
    process_await(trial, "dry run: would update Registry " QUAY);
    process_await(start_on_cloud(NULL), "scale it to 0");
    proxy_assert_no_writes(proxy);

    Rule *refusal = proxy_fault(proxy, .method = "POST", .path = "*/secrets", .status = 500);
    api_patch("Deployment", HOME "/cloud-coordinator", "{spec: {replicas: 0}}");
    EVENTUALLY(proxy_hits(refusal) >= 2, "the Secret is not tried again");
    cr_assert(api_is("Registry", QUAY, "spec.credentials.password", "first-password"), "it lost its only credentials");
    proxy_lift(refusal);
    await_field("Registry", QUAY, "spec.credentials", "");
    cr_assert(
        api_matches("Registry", QUAY, "{metadata: {uid: '%s', annotations: {watchbill.dev/synced: adopted}}}", uid));
    cr_assert_not_null(api_get("Secret", QUAY_SECRET));
}

Test(mirror, only_the_leader_polls_and_a_bare_interval_is_seconds) {
    Process *leader = start_on_cloud(ARGS("--leader-elect", LONG_LEASE));
    await_polls(leader, "User", 1);
    Process *standby = start_on_cloud(ARGS("--leader-elect", LONG_LEASE, "--sync-interval=15", "--empty-polls=3"));
    process_await(standby, "standing by");
    serve(USERS, "[{id: a}]");
    await_present("User", HOME "/a");
    cr_assert_eq(daemon_metric(standby, "watchbill_sync_polls_total"), 0);

    process_signal(leader, SIGTERM);
    cr_assert_eq(process_wait(leader), 0);
    EVENTUALLY(daemon_metric(standby, "watchbill_sync_polls_total{kind=\"User\"}") > 0,
               "the standby did not take over");
    process_stop(standby);
    serve(USERS, "[]");
    process_await(start_on_cloud(ARGS("--sync-interval=15", "--empty-polls=3")), "if that lasts for 30s");
}

Test(mirror, with_no_source_it_idles_and_says_so) {
    Process *daemon = daemon_start("cloudsyncd", .proxy = proxy, .env = ARGS("CONTAINERSHIP_CLOUD_API_BASE_URL"));
    process_await(daemon, "no source is set; give --source-dir");
    cr_assert_eq(daemon_get(daemon, "/readyz", NULL), 200);
    cr_assert_eq(proxy_count(proxy, "WRITE", NULL), 0);
    cr_assert_null(api_get("Lease", "watchbill-system/watchbill-cloudsyncd"));
}
