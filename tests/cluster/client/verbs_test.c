/* Each verb, its preconditions, and what the real server's refusals turn into. */
#include "client.h"

CLUSTER_SUITE(verbs);

#define THE_MAP MAPS, .name = "map"

Test(verbs, an_object_is_created_read_updated_and_deleted) {
    Kube *kube = client_direct();
    ASSERT_RESULT(CALL(kube, CREATE_MAP("map")), 0);
    cr_assert_eq(reply.status, 201);

    cJSON *map;
    ASSERT_RESULT(kube_get(kube, &kind_config_map, "default", "map", &map, &err), 0);
    json_set_string(map, "data.value", "\"quoted\" \xc3\xa9\n");
    ASSERT_RESULT(CALL(kube, .verb = KUBE_UPDATE, THE_MAP, .body = map), 0);
    cr_assert_str_eq(api_field("ConfigMap", "map", "data.value"), "\"quoted\" \xc3\xa9\n");

    ASSERT_RESULT(CALL(kube, .verb = KUBE_DELETE, THE_MAP), 0);
    cr_assert_null(api_get("ConfigMap", "map"));
    ASSERT_RESULT(CALL(kube, .verb = KUBE_DELETE, THE_MAP), 0);
}

Test(verbs, each_patch_type_changes_only_what_it_names) {
    static const struct {
        KubeVerb verb;
        const char *patch, *finalizers;
    } rows[] = {
        {KUBE_MERGE_PATCH, "{metadata: {finalizers: [a.b/merge]}}", "[\"a.b/merge\"]"},
        {KUBE_JSON_PATCH, "[{op: add, path: /metadata/finalizers/-, value: a.b/json}]", "[\"a.b/merge\",\"a.b/json\"]"},
        {KUBE_STRATEGIC_PATCH, "{metadata: {$deleteFromPrimitiveList/finalizers: [a.b/merge]}}", "[\"a.b/json\"]"},
        {KUBE_APPLY, "{apiVersion: v1, kind: ConfigMap, metadata: {name: map, finalizers: [a.b/apply]}}",
         "[\"a.b/json\",\"a.b/apply\"]"},
    };
    Kube *kube = client_direct();
    put_map("map", "kept");
    ARRAY_EACH(row, rows) {
        ASSERT_RESULT(CALL(kube, .verb = row->verb, THE_MAP, .body = yaml("%s", row->patch)), 0);
        cr_assert_str_eq(api_field("ConfigMap", "map", "metadata.finalizers"), row->finalizers);
        cr_assert(api_is("ConfigMap", "map", "data.value", "kept"));
    }
}

Test(verbs, every_write_honours_both_preconditions) {
    static const char whole[] = "{apiVersion: v1, kind: ConfigMap, metadata: {name: map}, data: {other: x}}";
    static const struct {
        KubeVerb verb;
        const char *body;
    } rows[] = {
        {KUBE_UPDATE, whole},          {KUBE_MERGE_PATCH, whole},
        {KUBE_STRATEGIC_PATCH, whole}, {KUBE_JSON_PATCH, "[{op: add, path: /data/other, value: x}]"},
        {KUBE_APPLY, whole},           {KUBE_DELETE, "{}"},
    };
    Kube *kube = client_direct();
    ARRAY_EACH(row, rows) {
        const char *old = json_string(put_map("map", "old"), "metadata.resourceVersion");
        const cJSON *map = put_map("map", "new");
        KubeRequest request = {row->verb, THE_MAP, .body = yaml("%s", row->body), .version = old};
        cr_expect_eq(kube_call(kube, &request, NULL, &err), KUBE_CONFLICT, "verb %d: %s", row->verb, err.text);
        request.version = NULL;
        request.uid = "00000000-0000-0000-0000-000000000000";
        cr_expect_eq(kube_call(kube, &request, NULL, &err), KUBE_CONFLICT, "verb %d: %s", row->verb, err.text);
        cr_assert(json_equal(api_get("ConfigMap", "map"), map), "verb %d wrote", row->verb);

        request.uid = json_string(map, "metadata.uid");
        request.version = json_string(map, "metadata.resourceVersion");
        ASSERT_RESULT(kube_call(kube, &request, NULL, &err), 0);
    }
}

Test(verbs, an_apply_takes_another_managers_field_only_by_force) {
    Kube *kube = client_direct();
    put_map("map", "theirs");
    const cJSON *ours = yaml("{apiVersion: v1, kind: ConfigMap, metadata: {name: map}, data: {value: ours}}");
    ASSERT_RESULT(CALL(kube, .verb = KUBE_APPLY, THE_MAP, .body = ours), KUBE_CONFLICT);
    ASSERT_RESULT(CALL(kube, .verb = KUBE_APPLY, THE_MAP, .body = ours, .force = true), 0);
    cr_assert(
        api_matches("ConfigMap", "map", "{data: {value: ours}, metadata: {managedFields: [{manager: client-test}]}}"));
}

Test(verbs, a_delete_names_its_propagation_policy) {
    Kube *kube = client_direct();
    api_apply("{apiVersion: batch/v1, kind: Job, metadata: {name: job},"
              " spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}}");
    ASSERT_RESULT(CALL(kube, .verb = KUBE_DELETE, .kind = &kind_job, .namespace = "default", .name = "job"), 0);
    cr_assert_null(api_get("Job", "job"), "the Job waits to orphan its pods");

    put_map("map", "");
    ASSERT_RESULT(CALL(kube, .verb = KUBE_DELETE, THE_MAP, .propagation = "Foreground"), 0);
    cr_assert(api_matches("ConfigMap", "map", "{metadata: {finalizers: [foregroundDeletion]}}"));
}

Test(verbs, subresources_are_written_apart_from_their_object) {
    Kube *kube = client_direct();
    api_apply("{apiVersion: v1, kind: Pod, metadata: {name: pod}, spec: {containers: [{name: c, image: i}]}}");
    KubeRequest request = {KUBE_MERGE_PATCH, &kind_pod, "default", "pod", "status"};
    request.body = yaml("{status: {message: hello}}");
    ASSERT_RESULT(kube_call(kube, &request, NULL, &err), 0);
    cr_assert(api_is("Pod", "pod", "status.message", "hello"));

    request = (KubeRequest){KUBE_CREATE, &kind_pod, "default", "pod", "eviction"};
    request.body = yaml("{apiVersion: policy/v1, kind: Eviction, metadata: {name: pod}}");
    ASSERT_RESULT(kube_call(kube, &request, NULL, &err), 0);
    cr_assert_null(api_get("Pod", "pod"));
}

Test(verbs, a_server_side_dry_run_stores_nothing) {
    Kube *kube = client_direct();
    put_map("map", "");
    ASSERT_RESULT(CALL(kube, CREATE_MAP("new"), .server_dry_run = true), 0);
    ASSERT_RESULT(CALL(kube, .verb = KUBE_DELETE, THE_MAP, .server_dry_run = true), 0);
    cr_assert_null(api_get("ConfigMap", "new"));
    cr_assert_not_null(api_get("ConfigMap", "map"));
}

Test(verbs, an_odd_name_stays_one_path_segment) {
    Kube *kube = client_direct();
    const char *name = "a:b c?d#e";
    ASSERT_RESULT(
        CALL(kube, .verb = KUBE_CREATE, .kind = &kind_cluster_role, .body = object_new(&kind_cluster_role, NULL, name)),
        0);
    ASSERT_RESULT(CALL(kube, .kind = &kind_cluster_role, .name = name), 0);
    cr_assert(scan_is(scan_path(reply.body, "metadata.name"), name));
}

Test(verbs, a_delete_with_no_name_never_reaches_the_collection) {
    static const char *const names[] = {NULL, "", ".", "..", "a/b"};
    Proxy *proxy = proxy_start();
    Kube *kube = client_through(proxy);
    ARRAY_EACH(name, names)
        ASSERT_RESULT(CALL(kube, .verb = KUBE_DELETE, MAPS, .name = *name), KUBE_INVALID);
    cr_assert_eq(proxy_count(proxy, NULL, NULL), 0);
}

Test(verbs, refusals_are_told_apart_and_keep_the_servers_words) {
    static const Kind unserved = {"nowhere.example/v1", "Thing", "things", true};
    put_map("map", "");
    api_namespace("ending");
    api_delete("Namespace", "ending");
    Kube *admin = client_direct();
    Kube *nobody = client_of(config_from(cluster_kubeconfig_for(NULL, NULL, cluster_account_token("default/nobody"))),
                             (KubeOptions){0});
    Kube *stranger = client_of(config_from(cluster_kubeconfig_for(NULL, NULL, "wrong")), (KubeOptions){0});
    const struct {
        Kube *kube;
        KubeRequest request;
        int result;
        const char *words;
    } rows[] = {
        {admin, {MAPS, .name = "absent"}, KUBE_NOT_FOUND, "get ConfigMap default/absent: configmaps \"absent\" not"},
        {admin, {.kind = &unserved}, KUBE_NOT_SERVED, "CRD"},
        {admin, {KUBE_DELETE, &unserved, "default", "thing"}, KUBE_NOT_SERVED, "CRD"},
        {admin, {CREATE_MAP("map")}, KUBE_EXISTS, "already exists"},
        {admin, {CREATE_MAP("Not_A_Name")}, KUBE_INVALID, "RFC 1123"},
        {admin,
         {KUBE_JSON_PATCH, THE_MAP, .body = yaml("[{op: test, path: /data/value, value: other}]")},
         KUBE_INVALID,
         "422"},
        {admin,
         {KUBE_CREATE, &kind_config_map, "ending", .body = object_new(&kind_config_map, "ending", "map")},
         KUBE_NAMESPACE_TERMINATING,
         "being terminated"},
        {nobody, {THE_MAP}, KUBE_FORBIDDEN, "system:serviceaccount:default:nobody"},
        {stranger, {THE_MAP}, KUBE_UNAUTHORIZED, "Unauthorized"},
    };
    ARRAY_EACH(row, rows) {
        cr_expect_eq(kube_call(row->kube, &row->request, &reply, &err), row->result, "%s", err.text);
        cr_expect_not_null(strstr(err.text, row->words), "no \"%s\" in: %s", row->words, err.text);
        cr_expect_not(reply.unknown, "%s", err.text);
    }
}

Test(verbs, a_list_reads_every_page_and_applies_selectors) {
    Proxy *proxy = proxy_start();
    Kube *kube = client_through(proxy);
    put_many_maps(510, 0);
    api_patch("ConfigMap", "map-7", "{metadata: {labels: {a.b/tier: gold}}}");

    cJSON *items;
    ASSERT_RESULT(kube_list(kube, &(KubeRequest){MAPS, .metadata_only = true}, &items, &err), 0);
    cr_assert_eq(cJSON_GetArraySize(items), 510);
    cr_assert_null(json_get(json_first(items), "data"));
    cr_assert_eq(proxy_count(proxy, "GET", NULL), 2);

    ASSERT_RESULT(kube_list(kube, &(KubeRequest){MAPS, .label_selector = "a.b/tier in (gold,tin)"}, &items, &err), 0);
    cr_assert_eq(cJSON_GetArraySize(items), 1);
    ASSERT_RESULT(kube_list(kube, &(KubeRequest){MAPS, .field_selector = "metadata.name=map-9"}, &items, &err), 0);
    cr_assert_str_eq(json_string(json_first(items), "metadata.name"), "map-9");
}

Test(verbs, a_large_batch_shares_one_connection_and_returns_each_tag) {
    enum { SIZE = 150 };
    Relay *relay = relay_start();
    KubeBatch batch = {client_of(config_from(cluster_kubeconfig_for(relay_url(relay), NULL, NULL)), (KubeOptions){0})};
    for (int i = 0; i < SIZE; i++) {
        char *name = arena_printf("map-%d", i);
        kube_batch_send(&batch, &(KubeRequest){CREATE_MAP(name)}, name);
    }
    for (int i = 0; i < SIZE; i++) {
        void *name;
        ASSERT_RESULT(kube_batch_collect(&batch, &name, &reply, &err), 0);
        cr_assert(scan_is(scan_path(reply.body, "metadata.name"), name));
    }
    cr_assert_eq(api_count("ConfigMap", "default", NULL), SIZE);
    cr_assert_eq(relay_connections(relay), 1);
}
