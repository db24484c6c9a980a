/* Claims, and what happens when a TApp is deleted. */
#include "scene.h"

TAPPD_SUITE(ownership);

#define CLAIM "PersistentVolumeClaim"
#define CLASSED_CLAIM(size)                                                                                       \
    "volumeClaimTemplates: [{metadata: {name: data}, spec: {storageClassName: big, accessModes: [ReadWriteOnce]," \
    " resources: {requests: {storage: " size "}}}}]"

static const char *owner_of(const char *kind, const char *name) {
    return text_or(json_string(json_first(json_get(api_get(kind, name), "metadata.ownerReferences")), "uid"), "");
}

Test(ownership, claims_grow_and_follow_the_retention_policy) {
    api_create(
        "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: big}, provisioner: example.test/none,"
        " allowVolumeExpansion: true}");
    start_web(2, WEB ", " CLASSED_CLAIM("1Gi"));
    api_patch_status(CLAIM, "data-web-0", "{phase: Bound, capacity: {storage: 1Gi}}");
    edit_web("replicas: 1, " CLASSED_CLAIM("2048Mi"));
    EVENTUALLY(api_is(CLAIM, "data-web-0", "spec.resources.requests.storage", "2Gi"), "the claim did not grow");
    cr_expect_eq(count_writes("WRITE", "*/data-web-1") + count_writes("WRITE", "*/pods/web-0*"), 0);

    edit_web("persistentVolumeClaimRetentionPolicy: {whenDeleted: Retain}");
    cr_expect_str_empty(owner_of(CLAIM, "data-web-0"));
    edit_web("persistentVolumeClaimRetentionPolicy: {whenDeleted: null, whenScaled: Delete}");
    cr_expect_str_eq(owner_of(CLAIM, "data-web-0"), api_field("TApp", "web", "metadata.uid"));
    cr_expect_str_not_empty(api_field(CLAIM, "data-web-1", "metadata.deletionTimestamp"));
    cr_expect_str_empty(api_field(CLAIM, "data-web-0", "metadata.deletionTimestamp"));

    edit_web("replicas: 2");
    cr_expect(strstr(await_condition("web", "Stalled", "True/ClaimUnusable"), "data-web-1 is being deleted"));
    cr_expect_null(api_get("Pod", "web-1"));
    api_patch(CLAIM, "data-web-1", "{metadata: {finalizers: null}}");
    await_states("web", "Running Pending");
    cr_expect(api_is(CLAIM, "data-web-1", "spec.resources.requests.storage", "2Gi"));
}

Test(ownership, a_dying_tapp_creates_nothing_and_its_successor_adopts_the_orphans) {
    const char *spec = WEB ", volumeClaimTemplates: [" DATA_CLAIM("1Gi") "]";
    start_web(2, spec);
    const char *uid = uid_of("web-0"), *revision = api_field("TApp", "web", "status.updateRevision");
    double passes = daemon_metric(tappd, "controller_runtime_reconcile_total");
    cr_assert_eq(api_request("DELETE", api_path("TApp", "web"), yaml("{propagationPolicy: Orphan}"), NULL), 200);
    EVENTUALLY(daemon_metric(tappd, "controller_runtime_reconcile_total") > passes, "the deletion was not seen");
    api_delete("Pod", "web-1");
    cluster_run_controllers("garbagecollector");
    EVENTUALLY(!api_get("TApp", "web"), "the TApp stays");
    wait_until_idle(tappd);
    cr_expect_eq(count_writes("POST", "*/pods"), 0);
    cr_expect_str_empty(owner_of("Pod", "web-0"));

    create_tapp("web", arena_printf("replicas: 2, %s", spec));
    await_states("web", "Running Pending");
    const char *tapp = api_field("TApp", "web", "metadata.uid");
    cr_expect_str_eq(uid_of("web-0"), uid);
    cr_expect_str_eq(owner_of("Pod", "web-0"), tapp);
    cr_expect_str_eq(owner_of(CLAIM, "data-web-1"), tapp);
    cr_expect_str_eq(owner_of("ControllerRevision", revision), tapp);
    cr_expect_eq(count_writes("DELETE", "*"), 0);
}

Test(ownership, a_claim_that_was_there_before_is_used_and_does_not_go_with_the_tapp) {
    api_create("{apiVersion: v1, kind: " CLAIM ", metadata: {name: data-web-0, namespace: default, labels: {app: web}},"
               " spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}");
    start_web(1, WEB ", volumeClaimTemplates: [" DATA_CLAIM("1Gi") "]");
    cr_expect(api_matches("Pod", "web-0", "{spec: {volumes: [{persistentVolumeClaim: {claimName: data-web-0}}]}}"));
    cr_expect_str_empty(owner_of(CLAIM, "data-web-0"));
}

Test(ownership, a_tapp_that_only_the_cache_still_shows_gets_no_new_pod) {
    start_web(1, WEB);
    proxy_lag_watches(proxy, "*/tapps", NEVER);
    api_delete("TApp", "web");
    api_delete("Pod", "web-0");
    EVENTUALLY(proxy_count(proxy, "GET", "*/tapps/web") > 0, "tappd did not ask for the TApp");
    proxy_lag_watches(proxy, "*/tapps", 0);
    wait_until_idle(tappd);
    cr_expect_eq(proxy_count(proxy, "POST", "*/pods"), 0);
}
