/* Finding kinds, and installing and updating CRDs. */
#include "client.h"

#include "kube/crd.h"
#include "kube/discovery.h"

static Kube *kube;
static Discovery *discovery;

static void end_discovery(UNUSED void *context) {
    discovery_free(discovery);
}

static void setup(void) {
    cluster_setup();
    kube = client_direct();
    discovery = discovery_new(kube);
    test_at_end(END_PROCESSES, end_discovery, NULL);
    api_remove_crd("geese.client.watchbill.dev");
}

TestSuite(discovery, .init = setup, .fini = cluster_teardown);

static cJSON *goose_crd(int revision, const char *version) {
    return yaml("{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,"
                " metadata: {name: geese.client.watchbill.dev, annotations: {" CRD_REVISION_ANNOTATION ": '%d'}},"
                " spec: {group: client.watchbill.dev, scope: Cluster, names: {kind: Goose, plural: geese},"
                "  versions: [{name: %s, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}",
                revision, version);
}

Test(discovery, built_in_kinds_are_described) {
    const Resource *pods;
    ASSERT_RESULT(discovery_find(discovery, "v1", "Pod", &pods, &err), 0);
    cr_assert_str_eq(pods->kind.plural, "pods");
    cr_assert(pods->kind.namespaced && strings_contain(&pods->verbs, "watch") &&
              strings_contain(&pods->subresources, "eviction"));

    const char *preferred;
    ASSERT_RESULT(discovery_preferred_version(discovery, "autoscaling", &preferred, &err), 0);
    cr_assert_str_eq(preferred, "autoscaling/v2");
    ServerVersion version;
    ASSERT_RESULT(discovery_server_version(discovery, &version, &err), 0);
    cr_assert(version.major == 1 && version.minor >= 29, "%s", version.text);
}

Test(discovery, a_later_crd_is_found_while_an_aggregated_api_is_down) {
    api_apply("{apiVersion: apiregistration.k8s.io/v1, kind: APIService, metadata: {name: v1.down.watchbill.dev},"
              " spec: {group: down.watchbill.dev, version: v1, groupPriorityMinimum: 1, versionPriority: 1,"
              "        service: {namespace: default, name: absent}}}");
    EVENTUALLY(api_request("GET", "/apis/down.watchbill.dev/v1", NULL, NULL) == 503, "the API is not down");
    const Kind *kind;
    ASSERT_RESULT(discovery_kind(discovery, "apps/v1", "Deployment", &kind, &err), 0);
    ASSERT_RESULT(discovery_kind(discovery, "client.watchbill.dev/v1", "Goose", &kind, &err), KUBE_NOT_SERVED);

    api_apply("%s", json_print(goose_crd(1, "v1")));
    ASSERT_RESULT(discovery_kind(discovery, "client.watchbill.dev/v1", "Goose", &kind, &err), 0);
    cr_assert_str_eq(kind->plural, "geese");
    cr_assert_not(kind->namespaced);
}

Test(discovery, the_server_accepts_a_planned_install_and_an_update_that_drops_a_stored_version) {
    static const char name[] = "geese.client.watchbill.dev";
    cJSON *body;
    cr_assert_eq(crd_plan(goose_crd(1, "v1"), NULL, false, &body), CRD_CREATE);
    ASSERT_RESULT(CALL(kube, .verb = KUBE_CREATE, .kind = &kind_crd, .body = body), 0);
    EVENTUALLY(crd_established(api_get("CustomResourceDefinition", name)), "the CRD was not established");
    const cJSON *stored = api_patch("CustomResourceDefinition", name, "{metadata: {labels: {theirs: kept}}}");
    cr_assert_eq(crd_plan(goose_crd(1, "v1"), stored, false, &body), CRD_KEEP);

    cr_assert_eq(crd_plan(goose_crd(2, "v2"), stored, false, &body), CRD_UPDATE);
    ASSERT_RESULT(CALL(kube, .verb = KUBE_UPDATE, .kind = &kind_crd, .name = name, .body = body), 0);
    cr_assert(api_matches("CustomResourceDefinition", name,
                          "{metadata: {labels: {theirs: kept}}, status: {storedVersions: [v1, v2]}}"));
    cr_assert_eq(crd_plan(goose_crd(1, "v1"), json_from(reply.body), false, &body), CRD_KEEP);
}
