/* `kcpd take-over`, on upstream's CRDs with the webhooks that its packaging adds. */
#include "../kcpd/scene.h"

#define CRD_NAME "kubeadmcontrolplanes.controlplane.cluster.x-k8s.io"
#define CRD "CustomResourceDefinition", CRD_NAME
#define WEBHOOKS "ValidatingWebhookConfiguration", "capi-kubeadm-control-plane-validating-webhook-configuration"
#define ORIGINAL "Deployment", "capi-kubeadm-control-plane-system/capi-kubeadm-control-plane-controller-manager"

KCPD_SUITE(takeover);

static Process *take_over(const char *flag) {
    return process_start("kcpd", ARGS("take-over", "--kubeconfig", cluster_kubeconfig(), flag), NULL);
}

static void remove_changed_crds(UNUSED void *context) {
    api_remove_crd(CRD_NAME);
    api_remove_crd("kubeadmcontrolplanetemplates.controlplane.cluster.x-k8s.io");
}

Test(takeover, upstreams_crds_change_only_when_asked) {
    test_at_end(END_FAULTS, remove_changed_crds, NULL);
    api_patch(CRD, "{spec: {conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: "
                   "{url: 'https://127.0.0.1:1/'}}}}}");
    api_create("{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingWebhookConfiguration, metadata: {name: "
               "capi-kubeadm-control-plane-validating-webhook-configuration}}");
    api_namespace("capi-kubeadm-control-plane-system");
    api_create("{apiVersion: apps/v1, kind: Deployment, metadata: {name: "
               "capi-kubeadm-control-plane-controller-manager, namespace: capi-kubeadm-control-plane-system,"
               " labels: {cluster.x-k8s.io/provider: control-plane-kubeadm}},"
               " spec: {replicas: 0, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: "
               "{containers: [{name: a, image: a}]}}}}");
    const char *generation = api_field(CRD, "metadata.generation");
    Process *daemon = start_kcpd(NULL);
    process_await(daemon, "run `kcpd take-over`");
    wait_until_idle(daemon);
    process_stop(daemon);
    process_output(take_over("--dry-run"));

    Process *misplaced = take_over("--original-namespace=capi");
    cr_assert_eq(process_wait(misplaced), 1);
    cr_assert(process_logged(misplaced, "is deployed as capi-kubeadm-control-plane-system/"));

    api_patch_status(CRD, "{storedVersions: [v1beta1, v1beta2]}");
    Process *refused = take_over(NULL);
    cr_assert_eq(process_wait(refused), 1);
    cr_assert(process_logged(refused, "status.storedVersions"));
    cr_assert(api_is(CRD, "metadata.generation", generation) && api_get(WEBHOOKS));

    api_patch_status(CRD, "{storedVersions: [v1beta2]}");
    process_output(take_over(NULL));
    cr_assert(api_matches(
        CRD, "{spec: {conversion: {strategy: None}, versions: [{name: v1beta1, served: false}, {served: true}]}}"));
    cr_assert(!api_get(WEBHOOKS) && !api_is(ORIGINAL, "metadata.deletionTimestamp", ""));
    cr_assert(strstr(process_output(take_over(NULL)), "nothing to take over"));
    check_admission_rules();
}
