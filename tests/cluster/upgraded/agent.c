/* The agent under its shipped role, with the shipped runner. The tests start the runner where systemd would. */
#include "nodes.h"
#include <stdatomic.h>
#include <sys/stat.h>

UPGRADED_SUITE(agent);

#define SCRIPT_NAME "upgrade-kubernetes-" NEW "-one.sh"
#define TURN_OF_W1 "status: {clusterStatus: InProgress, currentNode: w1, nodeStatuses: {w1: InProgress}}"

static Process *agent_start(const char *flag, const char *const *environment) {
    upgrades_grant_agent();
    return daemon_start("upgraded", .account = AGENT_ACCOUNT, .env = environment,
                        .args = ARGS("--agent", "--node-name=w1", "--agent-dir", test_path("host"), flag));
}

static const char *script_file(const char *name) {
    return test_path(arena_printf("host/scripts/upgrade%s%s", *name ? "/" : "", name));
}

static const char *content_of(const char *path) {
    char *text;
    return file_read(path, 1 << 20, &text, NULL, NULL) < 0 ? "(absent)" : text;
}

static unsigned mode_of(const char *path) {
    struct stat status;
    return stat(path, &status) < 0 ? 0 : status.st_mode & 0777;
}

static void await_trigger(bool present) {
    const char *wanted = present ? script_file(SCRIPT_NAME) : "(absent)";
    EVENTUALLY(text_equal(content_of(script_file("current")), wanted), "current is not %s", wanted);
}

static Process *runner_start(void) {
    return process_start(UPGRADE_RUNNER, ARGS(script_file("")), NULL);
}

static void script_apply(const char *text) {
    api_apply("%s", json_print(json_make("{'apiVersion': 'v1', 'kind': 'ConfigMap', 'data': {'any.sh': %s},"
                                         " 'metadata': {'name': 'script', 'namespace': %s}}",
                                         text, HOME_NAMESPACE)));
}

static void await_report(const char *reason) {
    EVENTUALLY(api_event("ClusterUpgrade", upgrade_key("up"), reason), "the agent did not report %s", reason);
}

Test(agent, a_failing_script_shows_at_once_and_a_new_upgrade_with_the_same_id_runs_anew) {
    node_create("w1", "");
    daemon_start("upgraded");
    agent_start(NULL, NULL);
    upgrade_create("up", NEW, "id: one, scriptRef: {name: script}");
    upgrade_await("up", "{status: {phase: InProgress, reason: ScriptMissing}}");

    script_apply(UTF8_BOM "#!/bin/sh\r\nseq 5000\r\necho \"no $TARGET_VERSION for $NODE_NAME\" >&2\r\nexit 7\r\n");
    await_trigger(true);
    cr_expect_eq(mode_of(script_file("")), 0700);
    cr_expect_eq(mode_of(script_file(SCRIPT_NAME)), 0700);
    cr_expect_eq(mode_of(script_file("current")), 0600);
    process_output(runner_start());
    const char *message = upgrade_await_end("up", "Failed", "NodesFailed");
    cr_expect(strstr(message, "exited with status 7") && text_ends_with(message, "5000\nno " NEW " for w1"), "%s",
              message);
    await_trigger(false);

    api_delete("ClusterUpgrade", upgrade_key("up"));
    script_apply("echo repaired\n");
    upgrade_create("up", NEW, "id: one, scriptRef: {name: script}");
    await_trigger(true);
    process_output(runner_start());
    await_report("ScriptSucceeded");
    node_report("w1", NEW, true);
    upgrade_await_end("up", "Success", "Upgraded");
}

Test(agent, the_script_runs_once_through_restarts_and_the_trigger_goes_with_the_upgrade) {
    script_apply(arena_printf("echo ran >>%s; exec sleep 600", test_path("runs")));
    upgrade_create("finished", OLD, "id: zero, status: {clusterStatus: Success, nodeStatuses: {w1: Success}}");
    upgrade_create("hostile", NEW, "id: ../../../outside, scriptRef: {name: script}, " TURN_OF_W1);
    upgrade_create("up", NEW, "id: one, scriptRef: {name: script}, " TURN_OF_W1);
    Process *agent = agent_start(NULL, NULL);
    await_trigger(true);
    process_await(agent, "hostile is ignored");

    process_kill(agent);
    cr_assert_eq(unlink(script_file("current")), 0); /* as if it had died between its two writes */
    agent = agent_start(NULL, NULL);
    await_trigger(true);
    Process *runner = runner_start();
    await_report("ScriptStarted");
    EVENTUALLY(text_equal(content_of(test_path("runs")), "ran\n"), "the script did not run");

    process_kill(agent);
    process_kill(runner); /* a reboot */
    agent_start(NULL, NULL);
    process_output(runner_start());
    await_report("ScriptInterrupted");
    await_trigger(true);
    cr_expect_str_eq(content_of(test_path("runs")), "ran\n");

    api_delete("ClusterUpgrade", upgrade_key("up"));
    await_trigger(false);
    cr_expect_eq(mode_of(script_file(SCRIPT_NAME)), 0700);
    cr_expect_eq(api_count("Lease", "watchbill-system", NULL), 0);
    cr_expect_eq(mode_of(test_path("host/home")), 0, "keys are kept only when asked for");
}

static MockReply serve_script(UNUSED const Exchange *request, UNUSED void *context) {
    return (MockReply){.body = "#!/bin/sh\r\nas it is"};
}

Test(agent, the_script_comes_from_the_cloud_and_with_no_source_only_the_agent_complains) {
    node_create("w1", "containership.io/node-id: id-1");
    daemon_start("upgraded");
    Process *agent = agent_start(NULL, NULL);
    upgrade_create("up", NEW, "id: one");
    upgrade_await("up", "{status: {phase: InProgress, reason: ScriptMissing}}");
    cr_expect(strstr(upgrade_field("up", "status.message"), "spec.scriptRef"));
    cr_expect_eq(process_stop(agent), 0);

    Mock *cloud = mock_start(serve_script, NULL);
    agent_start(NULL, cloud_environment(cloud));
    await_trigger(true);
    cr_expect_str_eq(content_of(script_file(SCRIPT_NAME)), "#!/bin/sh\r\nas it is");
    Exchanges asked = mock_requests(cloud, "GET", CLOUD_NODES "/id-1/upgrade/kubernetes");
    cr_assert_eq(asked.count, 1);
    cr_expect_str_eq(asked.items->query, "version=1.34.3");
}

static MockReply serve_prepared(UNUSED const Exchange *request, void *reply) {
    return *(MockReply *)reply;
}

static void prepare_reply(Mock *cloud, MockReply *slot, MockReply reply) {
    LOCK(mock_mutex(cloud));
    *slot = reply;
}

Test(agent, a_bad_answer_of_the_cloud_is_reported_and_never_becomes_the_script) {
    static char oversized[(1 << 20) + 2];
    static const struct {
        MockReply reply;
        const char *says;
    } rows[] = {
        {{.status = 503, .body = "<html>"}, "the cloud answered 503"},
        {{.status = 401}, "check CONTAINERSHIP_CLOUD_CLUSTER_API_KEY"},
        {{.status = 302, .headers = "Location: /elsewhere"}, "redirects are not followed"},
        {{.status = 204}, "an empty script"},
        {{.body = oversized}, "the limit of 1048576 bytes"},
        {{.drop = true}, "no answer"},
    };
    static MockReply reply;
    memset(oversized, '#', sizeof oversized - 1);
    Mock *cloud = mock_start(serve_prepared, &reply);
    node_create("w1", "");
    upgrade_create("up", NEW, "id: one, " TURN_OF_W1);
    ARRAY_EACH(row, rows) { /* an agent of its own for each, so that no back-off builds up */
        prepare_reply(cloud, &reply, row->reply);
        Process *agent = agent_start(NULL, cloud_environment(cloud));
        EVENTUALLY(strstr(json_print(api_events("ClusterUpgrade", upgrade_key("up"), "ScriptMissing")), row->says),
                   "no report says \"%s\"", row->says);
        cr_expect_eq(mode_of(script_file(SCRIPT_NAME)) | mode_of(script_file("current")), 0, "%s", row->says);
        cr_expect_eq(process_logged(agent, CLOUD_KEY), 0);
        if (row + 1 < rows + COUNT(rows))
            cr_assert_eq(process_stop(agent), 0);
    }

    prepare_reply(cloud, &reply, (MockReply){.body = oversized + 1});
    await_trigger(true);
    cr_expect(text_equal(content_of(script_file(SCRIPT_NAME)), oversized + 1), "a script at the limit is taken whole");
    Exchanges asked = mock_requests(cloud, NULL, "*");
    VEC_EACH(request, &asked) {
        cr_expect_str_eq(request->path, CLOUD_NODES "/w1/upgrade/kubernetes");
        cr_expect_str_eq(exchange_header(request, "Authorization"), "JWT " CLOUD_KEY);
    }
}

static atomic_bool script_asked_for, script_released;

static MockReply serve_when_released(UNUSED const Exchange *request, UNUSED void *context) {
    script_asked_for = true;
    for (Waiting waiting = waiting_begin(PATIENCE); !script_released && waiting_pause(&waiting);) {
    }
    return (MockReply){.body = "true"};
}

Test(agent, a_script_that_arrives_after_the_turn_has_ended_is_not_triggered) {
    node_create("w1", "");
    upgrade_create("up", NEW, "id: one, " TURN_OF_W1);
    Process *agent = agent_start(NULL, cloud_environment(mock_start(serve_when_released, NULL)));
    EVENTUALLY(script_asked_for, "the agent did not ask the cloud");
    double wakes = daemon_metric(agent, "workqueue_adds_total");
    api_delete("ClusterUpgrade", upgrade_key("up"));
    EVENTUALLY(daemon_metric(agent, "workqueue_adds_total") > wakes, "the agent did not see the deletion");
    script_released = true;
    wait_until_idle(agent);
    cr_expect_eq(process_logged(agent, "the host may now run"), 0);
}

Test(agent, authorized_keys_follow_the_users_once_their_crd_exists) {
    api_remove_crd("users.containership.io");
    const char *path = test_path("host/home/.ssh/authorized_keys");
    agent_start("--authorized-keys", NULL);
    script_apply("true");
    upgrade_create("up", NEW, "id: one, scriptRef: {name: script}, " TURN_OF_W1);
    await_trigger(true);
    cr_expect_str_eq(content_of(path), "(absent)");

    api_apply("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,"
              " metadata: {name: users.containership.io},"
              " spec: {group: containership.io, scope: Namespaced, names: {kind: User, plural: users},"
              "  versions: [{name: v3, served: true, storage: true,"
              "   schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}");
    api_create("{apiVersion: containership.io/v3, kind: User, metadata: {name: a-1, namespace: " HOME_NAMESPACE "},"
               " spec: {id: a-1, ssh_keys: [{key: ssh-ed25519 AAAA laptop}]}}");
    const char *line =
        arena_printf("command=\"%s a1\" ssh-ed25519 AAAA laptop\n", test_path("host/scripts/containership_login.sh"));
    EVENTUALLY(text_equal(content_of(path), line), "the keys are: %s", content_of(path));
    cr_expect_eq(mode_of(path), 0600);
    api_remove_crd("users.containership.io");
    EVENTUALLY(text_empty(content_of(path)), "the keys stayed: %s", content_of(path));
}
