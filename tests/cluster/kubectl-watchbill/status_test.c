#include "plugin.h"

CLUSTER_SUITE(status);

static const cJSON *shards_of(const char *daemon) {
    return json_member(json_find(json_member(plugin_json("status"), "daemons"), "name", daemon), "shards");
}

static int count_shards(const char *daemon, const char *state) {
    int count = 0;
    JSON_EACH(shard, shards_of(daemon))
        count += text_equal(json_string(shard, "state"), state);
    return count;
}

Test(status, shows_the_leaders_and_what_is_not_ready) {
    tapp_create("default", "fine", 0, "");
    tapp_create("team-a", "broken", 1, "defaultTemplateName: missing");
    Process *tappd = daemon_start("tappd", .args = ARGS("--shards=2", LONG_LEASE));
    daemon_start("registryd", .args = ARGS(LONG_LEASE));
    api_namespace("containership-core");
    api_apply_file("manifests/crds/registries.yaml");
    api_create(
        "{apiVersion: containership.io/v3, kind: Registry, metadata: {name: pull, namespace: containership-core},"
        " spec: {provider: private, serveraddress: r.test, credentialsSecretRef: {name: absent}}}");
    EVENTUALLY(*api_condition("TApp", "team-a/broken", "Stalled") && *api_condition("TApp", "fine", "Ready") &&
                   text_equal(api_condition("Registry", "containership-core/pull", "Ready"), "False/SecretMissing"),
               "the objects were not served");

    const cJSON *shard = json_first(shards_of("tappd"));
    const cJSON *lease = api_get("Lease", "watchbill-system/watchbill-tappd-0-of-2");
    cr_expect_eq(count_shards("tappd", "Leading"), 2);
    cr_expect_str_eq(json_string(shard, "holder"), json_string(lease, "spec.holderIdentity"));
    cr_expect_eq(time_parse(json_string(shard, "since")), time_parse(json_string(lease, "spec.acquireTime")));

    const char *table = plugin_expect("status", 0, "1 of 2 objects in containership-core and default are Ready");
    cr_expect(strstr(table, "registry/pull   SecretMissing") && strstr(table, "1/2") && strstr(table, "NoLease"), "%s",
              table);
    plugin_expect("status -n team-a", 0, "tapp/broken   TemplateMissing");
    plugin_expect("status -A -l app=fine", 0, "1 of 1 objects in all namespaces");
    const cJSON *unready = json_member(plugin_json("status -A"), "notReady");
    cr_expect(json_contains(unready, yaml("[{kind: Registry, reason: SecretMissing, daemon: registryd},"
                                          " {namespace: team-a, name: broken, reason: TemplateMissing}]")),
              "%s", json_print(unready));

    process_stop(tappd);
    cr_expect_eq(count_shards("tappd", "Vacant"), 2);
}

static const char *kubeconfig_with_context(const char *name, const char *namespace) {
    cJSON *documents = NULL;
    cr_assert_eq(yaml_read_file(cluster_kubeconfig(), &documents, NULL), 0);
    cJSON *contexts = json_member(json_first(documents), "contexts"), *context = json_copy(json_first(contexts));
    json_merge(context, json_make("{'name': %s, 'context': {'namespace': %s}}", name, namespace));
    cJSON_AddItemToArray(contexts, context);
    return test_file("contexts", "%s", yaml_print(json_first(documents)));
}

Test(status, uses_the_chosen_context_and_shows_what_its_user_may_read) {
    tapp_create("team-a", "web", 1, "");
    plugin_expect(arena_printf("status --kubeconfig %s --context=a", kubeconfig_with_context("a", "team-a")), 0,
                  "tapp/web    NotObserved");
    plugin_expect("status --context=absent", 1, "absent");

    const char *token = cluster_account_token("team-a/reader");
    cluster_grant(
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: read, namespace: team-a},"
        " rules: [{apiGroups: [apps.tkestack.io], resources: [tapps], verbs: [get, list]}]}\n---\n"
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: read, namespace: team-a},"
        " roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: read},"
        " subjects: [{kind: ServiceAccount, name: reader, namespace: team-a}]}");
    const char *as_reader = arena_printf("-n team-a --kubeconfig=%s", cluster_kubeconfig_for(NULL, NULL, token));
    const char *output = plugin_expect(arena_printf("status %s", as_reader), 1, "tapp/web");
    cr_expect(strstr(output, "error: list leases") && !strstr(output, "NoLease"), "%s", output);
    plugin_expect(arena_printf("rollout pause tapp/web %s", as_reader), 1, "cannot patch");
    plugin_expect(arena_printf("rollout status tapp/web %s", as_reader), 1, "cannot watch");
}

static const char *shell(const char *script) {
    return process_output(process_start("bash", ARGS("-c", script), plugin_environment()));
}

Test(status, kubectl_and_bash_complete_commands_flags_and_names) {
    tapp_create("team-a", "web", 0, "");
    static const char *const rows[][2] = {
        {"ro", "rollout\t"},
        {"rollout un", "undo\t"},
        {"rollout undo --to", "--to-revision\t"},
        {"rollout undo ''", "tapp/\n:6"},
        {"status -n team", "team-a\n:4"},
        {"rollout status -n team-a tapp/", "tapp/web\n:4"},
        {"rollout status --namespace=team-a tapp w", "web\n:4"},
        {"rollout status --context=absent tapp ''", ":4"},
    };
    ARRAY_EACH(row, rows) {
        const char *output = shell(arena_printf("kubectl __complete watchbill %s 2>/dev/null", (*row)[0]));
        cr_expect(text_after(output, (*row)[1]), "%s: %s", (*row)[0], output);
    }
    cr_expect_str_eq(shell(". '" SOURCE_DIR "/cmd/kubectl-watchbill/completion.sh';"
                           " COMP_LINE='kubectl-watchbill status --output=j' COMP_POINT=35;"
                           " _kubectl_watchbill kubectl-watchbill; echo \"${COMPREPLY[*]}\""),
                     "json\n");
}
