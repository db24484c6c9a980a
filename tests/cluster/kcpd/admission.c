/* The defaults and rules that both our CRDs and upstream's, once taken over, must have. */
#include "scene.h"

static bool refuses(const char *path, const char *patch) {
    return api_request("PATCH", arena_printf("%s?dryRun=All", path), yaml("%s", patch), NULL) == 422;
}

void check_admission_rules(void) {
    static const char *const refused[] = {
        "{replicas: 2}",
        "{replicas: 0}",
        "{version: v1.35.0}",
        "{version: '1.34'}",
        "{rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 0}}}}",
        "{rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: '0'}}}}",
        "{rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2}}}}",
        "{rollout: {before: {certificatesExpiryDays: 400}}}",
        "{machineNaming: {template: fixed}}",
        "{kubeadmConfigSpec: {clusterConfiguration: {certificatesDir: /pki}}}",
        "{kubeadmConfigSpec: {clusterConfiguration: {dns: {imageTag: latest}}}}",
        ("{kubeadmConfigSpec: {clusterConfiguration: {etcd: {external: {endpoints: [a], caFile: a, certFile: a, "
         "keyFile: a}}}}}"),
    };
    core_create_control_plane("{version: " VERSION "}");
    const char *path = api_path(KCP);
    EVENTUALLY(api_is(KCP, "spec.replicas", "1"), "replicas has no default");
    ARRAY_EACH(spec, refused)
        EVENTUALLY(refuses(path, arena_printf("{spec: %s}", *spec)), "%s is allowed", *spec);
    cr_log_info("an even count through /scale is %s",
                refuses(arena_printf("%s/scale", path), "{spec: {replicas: 2}}") ? "refused" : "allowed");
    api_patch(KCP, "{spec: {version: " NEXT_VERSION
                   ", replicas: 3, rollout: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: '0'}}}}}");

    api_create("{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlaneTemplate, metadata: "
               "{name: a, namespace: capi},"
               " spec: {template: {spec: {remediation: {maxRetry: 1}}}}}");
    path = api_path("KubeadmControlPlaneTemplate", "capi/a");
    EVENTUALLY(refuses(path, "{spec: {template: {spec: {remediation: {maxRetry: 2}}}}}"), "a template can change");
    cr_assert_not(refuses(path, "{spec: {template: {metadata: {labels: {a: b}}}}}"));
}
