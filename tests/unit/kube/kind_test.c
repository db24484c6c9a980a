/* Kinds and the metadata of objects. */
#include "kube/kind.h"
#include "samples.h"

PLAIN_SUITE(kind);

Test(kind, matches_any_version_of_its_own_group) {
    cr_expect(kind_is(&kind_deployment, "apps/v1beta2", "Deployment"));
    cr_expect(kind_is(&kind_pod, "v2", "Pod"));
    cr_expect_not(kind_is(&kind_deployment, "apps.example.com/v1", "Deployment"));
    cr_expect_not(kind_is(&kind_pod, "apps/v1", "Pod"));
    cr_expect_not(kind_is(&kind_pod, NULL, "Pod"));
}

Test(kind, a_cluster_scoped_object_has_no_namespace) {
    cr_expect_null(json_get(object_new(&kind_node, "team", "a"), "metadata.namespace"));
    EXPECT_TEXT(object_ref(&kind_pod, object_new(&kind_pod, "team", "a")).namespace, "team");
}

Test(kind, finds_the_controller_among_owners_and_labels_with_dots) {
    cJSON *pod = sample_tree("metadata: {labels: {a.b/c: d}, ownerReferences: [{uid: other, controller: false}]}");
    cr_expect_null(object_controller(pod));
    cJSON_AddItemToArray(json_get(pod, "metadata.ownerReferences"),
                         owner_reference((ObjectRef){&kind_job, "team", "job", "ours"}, true));
    cr_expect(json_equal(object_controller(pod), sample_tree("{apiVersion: batch/v1, kind: Job, name: job, uid: ours,"
                                                             " controller: true, blockOwnerDeletion: true}")));
    EXPECT_TEXT(object_label(pod, "a.b/c"), "d");
}
