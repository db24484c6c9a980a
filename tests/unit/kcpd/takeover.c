/* What a take-over makes of a CRD that another provider installed. */
#include "scene.h"

#include "kube/crd.h"
#include "takeover/takeover.h"

PLAIN_SUITE(takeover);

Test(takeover, a_crd_keeps_its_schema_and_gains_our_defaults_and_rules) {
    cJSON *crd = yaml("{metadata: {name: a}, status: {storedVersions: [v1beta2]}, spec: {conversion: {strategy: "
                      "Webhook, webhook: {}},"
                      " versions: [{name: v1beta1, served: true}, {name: v1beta2, served: true, schema: "
                      "{openAPIV3Schema: {properties:"
                      " {spec: {properties: {replicas: {type: integer}, theirs: {type: string}}}}}}}]}}"),
          *once, *twice;
    const cJSON *ours = yaml("%s", control_plane_crd);
    cr_assert(takeover_is_due(crd) && !takeover_is_due(ours));
    cr_assert_eq(takeover_crd(crd, ours, &once, NULL), 0);
    cr_expect(json_contains(
        once,
        yaml(
            "{spec: {conversion: {strategy: None}, versions: [{served: false}, {served: true, schema: {openAPIV3Schema:"
            " {properties: {spec: {properties: {replicas: {default: 1}, theirs: {type: string}}}}}}}]}}")));
    cr_expect(strstr(json_print(once), "replicas must be odd") && !json_get(once, "spec.conversion.webhook") &&
              !takeover_is_due(once));
    cr_assert_eq(takeover_crd(once, ours, &twice, NULL), 0);
    cr_expect(json_equal(once, twice));

    json_set(crd, "status.storedVersions", yaml("[v1beta1, v1beta2]"));
    cr_expect_eq(takeover_crd(crd, ours, &once, NULL), -EINVAL);
}

Test(takeover, a_crd_that_was_installed_over_ours_is_taken_over_too) {
    const cJSON *ours = yaml("%s", control_plane_crd);
    cJSON *crd = json_copy(ours), *taken;
    json_merge(crd, yaml("{spec: {conversion: {strategy: Webhook}}, status: {storedVersions: [v1beta2]}}"));
    cr_assert(takeover_is_due(crd));
    cr_assert_eq(takeover_crd(crd, ours, &taken, NULL), 0);
    cr_expect_not(takeover_is_due(taken));
    cr_expect_null(object_annotation(taken, CRD_REVISION_ANNOTATION), "a later release would replace its schema");
}
