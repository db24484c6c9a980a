#include "support/kcpd/core.h"

#include "kube/conditions.h"
#include "kube/kind.h"

#define INFRASTRUCTURE "infrastructure.cluster.x-k8s.io"
#define MACHINES_CRD "machines.cluster.x-k8s.io"

static const struct {
    const char *plural, *group;
} crds[] = {
    {"machines", "cluster.x-k8s.io"},
    {"clusters", "cluster.x-k8s.io"},
    {"machinepools", "cluster.x-k8s.io"},
    {"kubeadmconfigs", "bootstrap.cluster.x-k8s.io"},
    {"dockermachines", INFRASTRUCTURE},
    {"dockermachinetemplates", INFRASTRUCTURE},
    {"kubeadmcontrolplanes", "controlplane.cluster.x-k8s.io"},
    {"kubeadmcontrolplanetemplates", "controlplane.cluster.x-k8s.io"},
};

static Provider provider;

static void install_upstream(void) {
    ARRAY_EACH(crd, crds) {
        const char *name = arena_printf("%s.%s", crd->plural, crd->group);
        if (api_get("CustomResourceDefinition", name))
            continue;
        api_apply_file(shared_path(arena_printf("data/cluster-api/crds/%s_%s.yaml", crd->group, crd->plural)));
        api_patch("CustomResourceDefinition", name, "{metadata: {labels: {cluster.x-k8s.io/v1beta2: v1beta2}}}");
    }
}

void core_use(Provider given) {
    provider = given;
}

void core_install(bool upstream, Provider given) {
    core_use(given);
    if (upstream)
        shared_path("data/cluster-api/crds");
    const cJSON *installed = api_get("CustomResourceDefinition", MACHINES_CRD);
    if (installed && upstream == (object_label(installed, "watchbill.dev/stand-in") != NULL))
        ARRAY_EACH(crd, crds)
            api_remove_crd(arena_printf("%s.%s", crd->plural, crd->group));
    if (upstream) {
        install_upstream();
    } else {
        api_apply_file("tests/support/kcpd/crds.yaml");
        api_apply_file("manifests/crds/kubeadmcontrolplanes.yaml");
        api_apply_file("manifests/crds/kubeadmcontrolplanetemplates.yaml");
    }
    api_namespace("capi");
}

void core_create_cluster(const char *host, int port) {
    api_apply("{apiVersion: " INFRASTRUCTURE
              "/v1beta2, kind: DockerMachineTemplate, metadata: {name: small, namespace: capi},"
              " spec: {template: {metadata: {labels: {size: small}}, spec: {customImage: small}}}}");
    api_apply("{apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster, metadata: {name: demo, namespace: capi},"
              " spec: {controlPlaneEndpoint: {host: '%s', port: %d},"
              " controlPlaneRef: {apiGroup: controlplane.cluster.x-k8s.io, kind: KubeadmControlPlane, name: demo}}}",
              host, port);
    api_patch_status(
        CLUSTER, "{initialization: {infrastructureProvisioned: true}, failureDomains: [{name: a, controlPlane: true},"
                 " {name: b, controlPlane: true}, {name: c, controlPlane: true}, {name: 0-workers}]}");
}

static cJSON *controller_reference(const cJSON *owner) {
    return json_make("{'apiVersion': %s, 'kind': %s, 'name': %s, 'uid': %s, 'controller': true}",
                     json_string(owner, "apiVersion"), json_string(owner, "kind"), json_string(owner, "metadata.name"),
                     json_string(owner, "metadata.uid"));
}

void core_create_control_plane(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    cJSON *spec = yaml("%s", arena_vprintf(format, arguments));
    va_end(arguments);
    json_set(spec, "machineTemplate.spec.infrastructureRef",
             yaml("{apiGroup: " INFRASTRUCTURE ", kind: DockerMachineTemplate, name: small}"));
    api_create("{apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: KubeadmControlPlane,"
               " metadata: {name: demo, namespace: capi, ownerReferences: [%s]}, spec: %s}",
               json_print(controller_reference(api_get(CLUSTER))), json_print(spec));
}

const char *core_key(const cJSON *object) {
    return arena_printf("capi/%s", json_string(object, "metadata.name"));
}

cJSON *core_machines(void) {
    return api_list("Machine", "capi", "cluster.x-k8s.io/control-plane");
}

void core_supply_kubeconfig(const char *cluster, const char *user) {
    const char *text = kubeconfig_text(cluster, user);
    api_apply("{apiVersion: v1, kind: Secret, metadata: {name: demo-kubeconfig, namespace: capi}, data: {value: %s}}",
              base64_encode(text, strlen(text)));
}

const char *core_secret(const char *name, const char *key) {
    const cJSON *secret = api_get("Secret", arena_printf("capi/%s", name));
    return base64_decode(text_or(json_member_string(json_member(secret, "data"), key), ""), NULL);
}

/* Returns false if the Machine has changed since it was read. */
static bool set_conditions(const cJSON *machine, const Condition *conditions) {
    cJSON *status = json_make("{'conditions': %p}", json_get(machine, "status.conditions"));
    bool changed = false;
    for (; conditions->type; conditions++)
        changed |= condition_set(status, *conditions, 0, clock_wall());
    const cJSON *patch = json_make("{'metadata': {'resourceVersion': %s}, 'status': %p}",
                                   json_string(machine, "metadata.resourceVersion"), status);
    return !changed ||
           api_request("PATCH", arena_printf("%s/status", api_path("Machine", core_key(machine))), patch, NULL) == 200;
}

void core_mark_unhealthy(const char *key) {
    static const Condition marks[] = {{"HealthCheckSucceeded", TRUTH_FALSE, "UnhealthyNode"},
                                      {"OwnerRemediated", TRUTH_FALSE, "WaitingForRemediation"},
                                      {0}};
    EVENTUALLY(set_conditions(api_get("Machine", key), marks), "%s cannot be marked", key);
}

static const char *const part_kinds[] = {"KubeadmConfig", "DockerMachine"};

static void step_new(const cJSON *machine) {
    const char *key = core_key(machine);
    if (!json_get(machine, "metadata.finalizers")) {
        ARRAY_EACH(kind, part_kinds)
            api_patch(*kind, key, "{metadata: {ownerReferences: [%s]}}", json_print(controller_reference(machine)));
        const cJSON *patch = yaml("{metadata: {finalizers: [cluster.x-k8s.io/machine]}}");
        if (api_request("PATCH", api_path("Machine", key), patch, NULL) != 200)
            return; /* it was deleted meanwhile */
    }
    const char *node = provider.boot(machine, api_get("KubeadmConfig", key));
    if (!node)
        return;
    api_patch("Machine", key, "{spec: {providerID: 'test://%s'}}", node);
    api_patch_status("Machine", key, "{nodeRef: {name: %s}}", node);
}

static void step_running(const cJSON *machine) {
    bool ready = true;
    JSON_EACH(gate, json_get(machine, "spec.readinessGates"))
        ready &= condition_truth(json_member(machine, "status"), json_string(gate, "conditionType")) == TRUTH_TRUE;
    set_conditions(machine, (Condition[]){{"Ready", ready, "Gates"}, {"Available", ready, "Gates"}, {0}});
}

static void step_deleted(const cJSON *machine) {
    JSON_EACH(annotation, json_get(machine, "metadata.annotations"))
        if (text_after(annotation->string, "pre-terminate.delete.hook.machine.cluster.x-k8s.io")) {
            set_conditions(machine, (Condition[]){{"Deleting", TRUTH_TRUE, "WaitingForPreTerminateHook"}, {0}});
            return;
        }
    provider.terminate(machine);
    ARRAY_EACH(kind, part_kinds)
        api_delete(*kind, core_key(machine));
    api_patch("Machine", core_key(machine), "{metadata: {finalizers: null}}");
}

bool core_step(void) {
    ARENA_SCOPE(scratch);
    JSON_EACH(machine, core_machines()) {
        if (json_get(machine, "metadata.deletionTimestamp"))
            step_deleted(machine);
        else if (json_get(machine, "status.nodeRef"))
            step_running(machine);
        else
            step_new(machine);
    }
    return true;
}

bool core_settled(int replicas) {
    const cJSON *object = api_get(KCP), *status = json_member(object, "status");
    const cJSON *wanted =
        json_make("{'replicas': %d, 'readyReplicas': %d, 'upToDateReplicas': %d, 'observedGeneration': %p}", replicas,
                  replicas, replicas, json_get(object, "metadata.generation"));
    const cJSON *machines = core_machines();
    JSON_EACH(machine, machines)
        if (json_get(machine, "metadata.deletionTimestamp") ||
            condition_truth(json_member(machine, "status"), "Ready") != TRUTH_TRUE ||
            condition_find(json_member(machine, "status"), "OwnerRemediated"))
            return false;
    return cJSON_GetArraySize(machines) == replicas && json_contains(status, wanted) &&
           condition_truth(status, "Available") == TRUTH_TRUE && condition_truth(status, "Blocked") == TRUTH_FALSE;
}
