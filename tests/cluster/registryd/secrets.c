/* The copies of a pull Secret follow their Registry. */
#include "scene.h"

REGISTRYD_SUITE(secrets);

Test(secrets, the_example_serves_every_namespace_and_shows_in_kubectl) {
    start_registryd();
    api_apply_file("manifests/examples/registry.yaml");
    await_ready("example", "True/Synced");

    int namespaces = api_count("Namespace", NULL, NULL);
    cr_expect_eq(api_count("Secret", NULL, "containership.io/managed=true,controller=example"), namespaces);
    cr_expect_eq(api_count("ServiceAccount", NULL, "containership.io/managed=true"), namespaces);
    cr_expect(api_is("Secret", "team-a/example", "type", "kubernetes.io/dockerconfigjson"));
    const char *table = kubectl("get", "reg", "-n", HOME);
    cr_expect(strstr(table, arena_printf("registry.example.com   True    Synced   %-6d   %d", namespaces, namespaces)),
              "%s", table);
}

Test(secrets, a_new_password_is_written_in_place) {
    start_settled();
    const char *uid = api_field("Secret", "team-a/pull", "metadata.uid");
    apply_registry("pull", LOGIN("second"));
    await_ready("pull", "True/Synced");
    await_password("team-a/pull", "second");
    cr_expect(api_is("Secret", "team-a/pull", "metadata.uid", uid));
    cr_expect_eq(proxy_count(proxy, "DELETE", SECRETS), 0);
}

Test(secrets, an_altered_or_deleted_copy_is_repaired) {
    start_settled();
    api_patch("Secret", "team-a/pull",
              "{metadata: {labels: {theirs: kept}}, data: {.dockerconfigjson: e30=, x: eA==}}");
    await_password("team-a/pull", "first");
    cr_expect(api_is("Secret", "team-a/pull", "data.x", ""));
    cr_expect(api_is("Secret", "team-a/pull", "metadata.labels.theirs", "kept"));

    api_patch("Secret", "team-a/pull", "{metadata: {labels: null}}");
    EVENTUALLY(api_is("Secret", "team-a/pull", "metadata.labels.controller", "pull"), "the labels did not return");

    api_patch("Secret", "team-a/pull", "{immutable: true, data: {.dockerconfigjson: e30=}}");
    await_password("team-a/pull", "first");

    api_delete("Secret", "team-b/pull");
    await_password("team-b/pull", "first");
}

Test(secrets, a_google_key_replaces_the_copy_with_one_of_the_other_type) {
    start_settled();
    const char *key = "{type: service_account, private_key: \"-----\\nA\\\"<B>\\n\"}";
    apply_registry("pull", arena_printf("provider: google_registry, serveraddress: 'gcr.io/\"', credentials: %s", key));
    await_ready("pull", "True/Synced");

    cr_expect(api_is("Secret", "team-a/pull", "type", "kubernetes.io/dockercfg"));
    const cJSON *login = json_member(yaml("%s", config_of("team-a/pull")), "https://gcr.io/\"");
    cr_assert_not_null(login);
    cr_expect(json_equal(yaml("%s", json_string(login, "password")), yaml("%s", key)));
    cr_expect_str_eq(entries_of("team-a/containership"), "pull");
}

Test(secrets, a_copy_stays_until_the_server_would_accept_its_replacement) {
    if (api_request("GET", "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies", NULL, NULL) == 404)
        cr_skip_test("this server has no admission policies");
    start_settled();
    api_apply("{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: modern},"
              " spec: {validations: [{expression: \"object.type != 'kubernetes.io/dockercfg'\", message: too old}],"
              " matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE],"
              " resources: [secrets]}]}}}");
    api_apply("{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding,"
              " metadata: {name: modern}, spec: {policyName: modern, validationActions: [Deny],"
              " matchResources: {namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: team-a}}}}}");
    const char *path = "/api/v1/namespaces/team-a/secrets?dryRun=All";
    const cJSON *probe = yaml("{metadata: {name: probe}, type: kubernetes.io/dockercfg, data: {.dockercfg: e30=}}");
    EVENTUALLY(api_request("POST", path, probe, NULL) == 422, "the policy is not in force");

    const char *uid = api_field("Secret", "team-a/pull", "metadata.uid");
    apply_registry("pull", "provider: google_registry, serveraddress: gcr.io, credentials: {private_key: key}");
    await_ready("pull", "False/WriteRefused");
    cr_expect(strstr(ready_message("pull"), "too old"), "%s", ready_message("pull"));
    cr_expect(api_is("Secret", "team-a/pull", "metadata.uid", uid), "the working copy is gone");

    api_delete("ValidatingAdmissionPolicyBinding", "modern");
    await_ready("pull", "True/Synced");
    cr_expect(api_is("Secret", "team-a/pull", "type", "kubernetes.io/dockercfg"));
}

Test(secrets, what_a_deleted_registry_left_goes_at_the_next_start) {
    apply_registry("other", LOGIN("other"));
    Process *daemon = start_settled();
    await_ready("other", "True/Synced");
    cr_assert_eq(process_stop(daemon), 0);
    api_delete("Registry", HOME "/pull");
    api_delete("Secret", "team-b/pull");

    start_registryd();
    EVENTUALLY(api_count("Secret", NULL, "controller=pull") == 0, "copies are left");
    await_entries("team-a/containership", "other");
    await_entries("team-b/containership", "other");
    await_password("team-a/other", "other");
}

Test(secrets, copies_follow_the_selector_the_labels_and_the_opt_out) {
    api_patch("Namespace", "team-a", "{metadata: {labels: {tier: web}}}");
    apply_registry("pull", LOGIN("first") ", namespaceSelector: {matchLabels: {tier: web}}");
    start_registryd();
    await_ready("pull", "True/Synced");
    cr_expect_eq(api_count("Secret", NULL, "controller=pull"), 1);
    cr_expect(api_matches("Registry", HOME "/pull", "{status: {namespaces: 1, readyNamespaces: 1}}"));

    api_patch("Namespace", "team-b", "{metadata: {labels: {tier: web}}}");
    await_password("team-b/pull", "first");
    api_patch("Namespace", "team-a", "{metadata: {annotations: {" SKIP ": 'other, pull'}}}");
    await_no_secret("team-a/pull");
    await_entries("team-a/containership", "");

    apply_registry("pull",
                   LOGIN("first") ", namespaceSelector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}");
    await_no_secret("team-b/pull");
    await_password("default/pull", "first");
}

Test(secrets, copies_take_labels_only_from_the_template) {
    apply_registry("pull", LOGIN("first") ", secretTemplate: {labels: {team: x}, annotations: {note: 'a \"b\"'}}");
    api_patch("Registry", HOME "/pull",
              "{metadata: {labels: {app.kubernetes.io/instance: gitops}, annotations: {tracking-id: gitops}}}");
    start_registryd();
    await_ready("pull", "True/Synced");
    cr_expect(api_matches("Secret", "team-a/pull", "{metadata: {labels: {team: x}, annotations: {note: 'a \"b\"'}}}"));
    cr_expect_null(strstr(api_field("Secret", "team-a/pull", "metadata"), "gitops"));

    apply_registry("pull", LOGIN("first"));
    await_ready("pull", "True/Synced");
    const cJSON *metadata = json_get(api_get("Secret", "team-a/pull"), "metadata");
    cr_expect(!json_get(metadata, "labels.team") && !json_get(metadata, "annotations.note"));
}

Test(secrets, a_name_too_long_for_a_label_works) {
    const char *name = arena_printf("long%0249d", 0);
    apply_registry(name, LOGIN("first"));
    start_registryd();
    await_ready(name, "True/Synced");
    await_password(arena_printf("team-a/%s", name), "first");
    api_delete("Registry", arena_printf(HOME "/%s", name));
    await_no_secret(arena_printf("team-a/%s", name));
}

Test(secrets, referenced_credentials_show_nowhere_but_in_secrets) {
    apply_login("hunter2-first\n");
    apply_registry("pull", BY_REFERENCE);
    Process *daemon = start_registryd("-v=9");
    await_password("team-a/pull", "hunter2-first");
    apply_login("hunter2-second");
    await_password("team-a/pull", "hunter2-second");
    await_ready("pull", "True/Synced");

    const char *metrics;
    cr_assert_eq(daemon_get(daemon, "/metrics", &metrics), 200);
    const char *visible =
        arena_printf("%s %s %s %s", process_log(daemon), metrics, api_field("Registry", HOME "/pull", ""),
                     json_print(api_list("Event", NULL, NULL)));
    const char *const forms[] = {"hunter2", base64_encode("hunter2-f", 9), base64_encode("user:hunter2", 12),
                                 base64_encode("{\"auths\":", 9)};
    ARRAY_EACH(form, forms)
        cr_expect_null(strstr(visible, *form), "%s shows", *form);
}

Test(secrets, the_referenced_secret_may_have_the_registrys_name) {
    apply_login("first");
    apply_registry("login", BY_REFERENCE);
    start_registryd();
    await_ready("login", "True/Synced");
    await_password("team-a/login", "first");
    cr_expect(api_is("Secret", HOME "/login", "type", "Opaque"));
}
