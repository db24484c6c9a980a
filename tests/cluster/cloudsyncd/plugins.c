/* Applying, repairing, pruning and removing a plugin's objects. */
#include "bundles.h"

static void setup(void) {
    scene_setup();
    allow_plugins();
}

TestSuite(plugins, .init = setup, .fini = cluster_teardown);

#define WIDGET_CRD                                                                                                 \
    "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.plugin.test}," \
    " spec: {group: plugin.test, scope: Namespaced, names: {kind: Widget, plural: widgets}, versions: [{name: v1," \
    " served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}"

/* The last part of each matching request's path, in order. */
static const char *names_written(const char *method, const char *path) {
    Strings names = {0};
    Exchanges requests = proxy_requests(proxy, method, path);
    VEC_EACH(request, &requests)
        if (!strstr(request->path, "/watchbill-plugin-"))
            VEC_PUSH(&names, strrchr(request->path, '/') + 1);
    return strings_join(&names, " ");
}

Test(plugins, groups_go_in_order_and_come_out_in_reverse_after_a_delete_while_nothing_ran) {
    Strings groups = {0};
    for (int i = 0; i < 12; i++)
        VEC_PUSH(&groups, arena_printf("[" CONFIG("c%d") "]", i));
    VEC_PUSH(&groups, "[{apiVersion: plugin.test/v1, kind: Widget, metadata: {name: w, namespace: parts, finalizers:"
                      " [plugin.test/hold]}}, " WIDGET_CRD ", " NAMESPACE("parts") "]");
    publish("big", "1", arena_printf("{manifests: [%s]}", strings_join(&groups, ", ")));
    Process *daemon = start_on_cloud(NULL);
    await_plugin("big", "Ready", "True/Available");
    cr_assert_str_eq(names_written("PATCH", "*/configmaps/*"), "c0 c1 c2 c3 c4 c5 c6 c7 c8 c9 c10 c11");
    Exchanges checks = proxy_requests(proxy, "GET", "*/widgets.plugin.test");
    cr_assert(checks.count > 0 && checks.items[0].time < proxy_requests(proxy, "PATCH", "*/widgets/w").items[0].time);
    cr_assert_str_eq(mock_requests(cloud, "GET", PLUGINS "/big").items[0].query, "previous_version=");
    await_plugin_passes(daemon, 2);
    cr_assert_eq(proxy_count(proxy, "PATCH", "*/widgets/w"), 1, "a custom object seems to drift");
    process_stop(daemon);

    serve(PLUGINS, "[]");
    api_delete("Plugin", HOME "/big");
    daemon = start_on_cloud(NULL);
    EVENTUALLY(json_get(api_get("Widget", "parts/w"), "metadata.deletionTimestamp"), "the Widget was not deleted");
    await_plugin_passes(daemon, 2);
    cr_assert_eq(proxy_count(proxy, "DELETE", NULL), 1, "what the Widget's finalizer may need was deleted");
    api_patch("Widget", "parts/w", "{metadata: {finalizers: null}}");
    await_absent("ConfigMap", HOME "/watchbill-plugin-big");
    cr_assert_str_eq(names_written("DELETE", "*/configmaps/*"), "c11 c10 c9 c8 c7 c6 c5 c4 c3 c2 c1 c0");
    await_absent("CustomResourceDefinition", "widgets.plugin.test");
    cr_assert_not_null(json_get(api_get("Namespace", "parts"), "metadata.deletionTimestamp"));
}

Test(plugins, a_new_version_prunes_only_what_is_recorded_and_no_longer_wanted) {
    const char *inside = "{apiVersion: v1, kind: ConfigMap, metadata: {name: inside, namespace: parts}}";
    publish("p", "1",
            arena_printf("{manifests: [[" NAMESPACE("parts") ", %s, " CONFIG("dropped") ", " CONFIG("moved") "]]}",
                         inside));
    Process *daemon = start_on_cloud(NULL);
    await_version("p", "1");
    const char *uid = api_field("ConfigMap", HOME "/moved", "metadata.uid");
    api_create("{apiVersion: v1, kind: ConfigMap, metadata: {name: copy, namespace: " HOME ", labels:"
               " {containership.io/plugin-id: p}, annotations: %s}}",
               api_field("ConfigMap", HOME "/dropped", "metadata.annotations"));

    publish("p", "2", "{}");
    cr_assert(strstr(await_plugin("p", "Applied", "False/InvalidContent"), "no objects"));
    publish("p", "3", "{manifests: [[{apiVersion: v1, kind: ConfigMap, metadata: {name: Not_Legal}}]]}");
    cr_assert(strstr(await_plugin("p", "Ready", "False/ApplyError"), "Not_Legal"));
    await_plugin_passes(daemon, 2);
    cr_assert(api_is("Plugin", HOME "/p", "status.appliedVersion", "1"));
    cr_assert_eq(proxy_count(proxy, "DELETE", NULL), 0);

    serve_raw(PLUGINS "/q", 503, "");
    serve(PLUGINS "/p", "{manifests: [[%s]]}", inside);
    serve(PLUGINS, "[{id: p, version: '3'}, {id: q, version: '1'}]");
    await_plugin("q", "Ready", "False/SourceUnavailable");
    serve(PLUGINS, "[{id: p, version: '4'}, {id: q, version: '1'}]");
    cr_assert(strstr(await_plugin("p", "Applied", "False/Pruning"), "the Plugin q"));
    serve(PLUGINS "/q", "{manifests: [[" CONFIG("moved") "]]}");
    await_version("p", "4");
    await_version("q", "1");
    cr_assert_str_eq(names_written("DELETE", NULL), "dropped");
    cr_assert(api_is("ConfigMap", HOME "/moved", "metadata.uid", uid));
    Exchanges fetches = mock_requests(cloud, "GET", PLUGINS "/p");
    cr_assert_str_eq(fetches.items[fetches.count - 1].query, "previous_version=3");
}

Test(plugins, what_the_source_still_wants_outlasts_a_deleted_plugin_and_a_broken_file) {
    const char *source = "kind: Plugin\nspec: {id: %s, version: %d, manifests: [%s]}\n";
    put_source("p.yaml", source, "p", 1, CONFIG("stays") ", " CONFIG("moved") ", " CONFIG("dropped"));
    Process *daemon = start_on_folder(NULL);
    await_version("p", "1");

    Rule *refusal = proxy_fault(proxy, .method = "POST", .path = "*/plugins", .status = 500);
    api_delete("Plugin", HOME "/p");
    process_await(daemon, "waiting for the sync of the Plugin p");
    proxy_lift(refusal);
    await_version("p", "1");

    put_source("q.yaml", source, "q", 1, "{");
    put_source("p.yaml", source, "p", 2, CONFIG("stays"));
    cr_assert(strstr(await_plugin("p", "Applied", "False/Pruning"), "/q.yaml:"));
    cr_assert_eq(proxy_count(proxy, "DELETE", NULL), 0);
    put_source("q.yaml", source, "q", 1, CONFIG("moved"));
    await_version("p", "2");
    cr_assert_str_eq(names_written("DELETE", NULL), "dropped");
}

Test(plugins, drift_is_repaired_while_the_cloud_is_down_unless_suspended) {
    Strings many = {0};
    for (int i = 0; i < 20; i++)
        VEC_PUSH(&many, arena_printf(CONFIG("c%d"), i));
    publish("p", "1",
            arena_printf("{manifests: [[" DEPLOYMENT("web") ", %s, {apiVersion: v1, kind: Secret, metadata: {name: s},"
                                                            " stringData: {k: v}}]]}",
                         strings_join(&many, ", ")));
    Process *daemon = start_on_cloud(NULL);
    cr_assert(strstr(await_plugin("p", "Ready", "False/WorkloadUnavailable"), "Deployment.apps " HOME "/web"));
    const char *available =
        "{observedGeneration: %s, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1}";
    api_patch_status("Deployment", HOME "/web", available, "1");
    await_plugin("p", "Ready", "True/Available");
    EVENTUALLY(api_event("Plugin", HOME "/p", "Apply") && api_event("Plugin", HOME "/p", "SyncCreate"), "no Event");
    proxy_forget(proxy);
    api_patch("ConfigMap", HOME "/c3", "{data: {theirs: stays}}");
    await_plugin_passes(daemon, 3);
    proxy_assert_no_writes(proxy);

    serve_raw(PLUGINS, 503, "");
    serve_raw(PLUGINS "/p", 503, "");
    api_patch("ConfigMap", HOME "/c3", "{data: {a: null}}");
    api_delete("ConfigMap", HOME "/c4");
    api_patch("Secret", HOME "/s", "{data: {k: eA==}}");
    api_patch("Deployment", HOME "/web", "[{op: replace, path: /spec/template/spec/containers/0/image, value: two}]");
    await_field("ConfigMap", HOME "/c3", "data", "{\"a\":\"b\",\"theirs\":\"stays\"}");
    await_present("ConfigMap", HOME "/c4");
    await_field("Secret", HOME "/s", "data.k", "dg==");
    EVENTUALLY(strstr(api_field("Deployment", HOME "/web", "spec.template"), "\"one\""), "the image was not restored");
    api_patch_status("Deployment", HOME "/web", available, api_field("Deployment", HOME "/web", "metadata.generation"));

    api_patch("Plugin", HOME "/p", "{spec: {suspend: true}}");
    await_plugin("p", "Applied", "False/Suspended");
    api_delete("ConfigMap", HOME "/c4");
    await_plugin_passes(daemon, 2);
    cr_assert_null(api_get("ConfigMap", HOME "/c4"));

    process_stop(daemon);
    api_patch("Plugin", HOME "/p", "{spec: {suspend: null}}");
    start_on_cloud(NULL);
    cr_assert(strstr(await_plugin("p", "Applied", "False/SourceUnavailable"), "answered 503"));
    await_plugin("p", "Ready", "True/Available");
    cr_assert(api_is("Plugin", HOME "/p", "status.appliedVersion", "1"));
    publish("p", "1", "{manifests: [[" CONFIG("c4") "]]}");
    await_present("ConfigMap", HOME "/c4");
}

Test(plugins, an_installed_one_is_taken_over_without_its_jobs_and_loses_the_fields_that_it_drops) {
    kubectl("apply", "--validate=false", "--namespace", HOME, "-f",
            test_file("old.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {a: b, old: x}"));
    api_create("{apiVersion: containership.io/v3, kind: Plugin, metadata: {name: p, namespace: " HOME "},"
               " spec: {id: p, version: '1', description: ''}}");
    const char *uid = api_field("ConfigMap", HOME "/c", "metadata.uid");
    publish("p", "1",
            "{manifests: [[{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {a: b, old: x}}, " JOB(
                "expired") "]],"
                           " jobs: {pre_apply: [" JOB("before") "], post_apply: [" JOB("after") "]}}");
    start_on_cloud(NULL);
    await_version("p", "1");
    cr_assert(strstr(api_field("ConfigMap", HOME "/watchbill-plugin-p", "data.objects"), uid));
    cr_assert_eq(proxy_count(proxy, "WRITE", "*/jobs*"), 0);

    publish("p", "2", "{manifests: [[" CONFIG("c") "]]}");
    await_version("p", "2");
    cr_assert_str_eq(api_field("ConfigMap", HOME "/c", "data"), "{\"a\":\"b\"}");
}

Test(plugins, an_edit_in_the_folder_is_applied_without_a_new_version) {
    const char *source = "kind: Plugin\nspec: {id: p, version: 1.10, manifests: [%s]}\n";
    put_source("p.yaml", source, CONFIG("first"));
    start_on_folder(NULL);
    await_version("p", "1.10");
    put_source("p.yaml", source, CONFIG("second") ", {apiVersion: none.test/v1, kind: Gadget, metadata: {name: g}}");
    cr_assert(strstr(await_plugin("p", "Ready", "False/ApplyError"), "no such kind in none.test/v1"));
    cr_assert(api_get("ConfigMap", HOME "/first") && api_get("ConfigMap", HOME "/second"));
    put_source("p.yaml", source, CONFIG("second"));
    await_absent("ConfigMap", HOME "/first");
    put_source("p.yaml", "[]");
    await_absent("ConfigMap", HOME "/second");
}

Test(plugins, one_may_grant_any_right_unless_its_type_is_switched_off) {
    serve(PLUGINS "/p", "{manifests: [[{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata:"
                        " {name: p}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: p}},"
                        " {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: p},"
                        " rules: [{nonResourceURLs: ['*'], verbs: ['*']}]}]]}");
    serve(PLUGINS, "[{id: p, version: '1', type: cluster_management}]");
    cr_assert_eq(setenv("DISABLE_CLUSTER_MANAGEMENT_PLUGIN_SYNC", "true", 1), 0);
    start_on_cloud(NULL);
    await_plugin("p", "Applied", "False/Suspended");
    cr_assert_eq(mock_count(cloud, "GET", PLUGINS "/p"), 0);

    serve(PLUGINS, "[{id: p, version: '1', type: logs}]");
    await_version("p", "1");
    cr_assert(api_get("ClusterRole", "p") && api_get("ClusterRoleBinding", "p"));
}
