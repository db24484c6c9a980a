/* Whether a CRD is created, updated or left alone. */
#include "kube/crd.h"
#include "samples.h"

PLAIN_SUITE(crd_plan);

static cJSON *ours(const char *revision) {
    return sample_tree(arena_printf("{metadata: {name: a.example.com, annotations: {" CRD_REVISION_ANNOTATION
                                    ": '%s'}},"
                                    " spec: {versions: [{name: v2, served: true, storage: true}]}}",
                                    revision));
}

Test(crd_plan, only_a_higher_revision_replaces_a_crd) {
    const cJSON *foreign = sample_tree("metadata: {name: a.example.com}");
    const struct {
        const char *why;
        const cJSON *existing;
        bool keep_foreign;
        CrdStep step;
    } rows[] = {
        {"absent", NULL, true, CRD_CREATE},
        {"older", ours("8"), true, CRD_UPDATE},
        {"equal", ours("9"), false, CRD_KEEP},
        {"newer, though it sorts first as text", ours("10"), false, CRD_KEEP},
        {"garbled", ours("x"), false, CRD_UPDATE},
        {"foreign", foreign, false, CRD_UPDATE},
        {"foreign and protected", foreign, true, CRD_KEEP},
    };
    ARRAY_EACH(row, rows) {
        cJSON *body;
        cr_expect_eq(crd_plan(ours("9"), row->existing, row->keep_foreign, &body), row->step, "%s", row->why);
        EXPECT_TEXT(object_annotation(body, CRD_REVISION_ANNOTATION), row->step == CRD_KEEP ? NULL : "9");
    }
}

Test(crd_plan, a_schemaless_crd_is_taken_over_with_its_stored_versions) {
    const cJSON *existing =
        sample_tree("metadata: {name: a.example.com, resourceVersion: '7', labels: {team: a}, annotations: {note: b}}\n"
                    "spec:\n"
                    "  preserveUnknownFields: true\n"
                    "  versions: [{name: v1, served: true, storage: true}, {name: v1beta1, served: false},\n"
                    "             {name: v1alpha1, served: true}]\n"
                    "status: {storedVersions: [v1beta1, v1]}\n");
    const cJSON *wanted = sample_tree(
        "apiVersion: apiextensions.k8s.io/v1\n"
        "kind: CustomResourceDefinition\n"
        "metadata: {name: a.example.com, resourceVersion: '7', labels: {team: a},\n"
        "           annotations: {note: b, " CRD_REVISION_ANNOTATION ": '1'}}\n"
        "spec:\n"
        "  preserveUnknownFields: false\n"
        "  versions:\n"
        "  - {name: v2, served: true, storage: true}\n"
        "  - {name: v1, served: true, storage: false,\n"
        "     schema: &open {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}\n"
        "  - {name: v1beta1, served: false, storage: false, schema: *open}\n");
    cJSON *body;
    cr_assert_eq(crd_plan(ours("1"), existing, false, &body), CRD_UPDATE);
    EXPECT_TEXT(json_print_sorted(body), json_print_sorted(wanted));
}

Test(crd_plan, a_crd_that_another_applied_over_ours_is_foreign) {
    cJSON *existing = ours("1"), *body;
    cr_assert_eq(crd_plan(ours("2"), existing, true, &body), CRD_UPDATE);
    json_set_string(existing, "spec.conversion.strategy", "Webhook");
    cr_expect_eq(crd_plan(ours("2"), existing, true, &body), CRD_KEEP);
}

Test(crd_plan, a_crd_is_established_once_its_condition_is_true) {
    cr_expect(crd_established(sample_tree("status: {conditions: [{type: Established, status: 'True'}]}")));
    cr_expect_not(crd_established(sample_tree("status: {conditions: [{type: NamesAccepted, status: 'True'}]}")));
}
