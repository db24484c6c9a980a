/* One cluster's way through every kind of installation, with the commands of docs/installing.md.
 * Each move comes in the middle of a rollout: a lowered partition starts an instance's update just before it. */
#include "audit.h"
#include "runtime/grants.h"
#include "scene.h"

CLUSTER_SUITE(ways);

#define SYSTEM "watchbill-system"
#define REGISTRY "containership-core/shipped"

/* A replica of three holds two of the six shards, so no one of them can serve all three TApps. */
enum { SHARDS = 6, TAPPS = 3, INSTANCES = 3 };

static const char *namespaces[TAPPS];

static void make_namespaces_in_different_shards(void) {
    ShardSet used = 0;
    for (size_t made = 0; made < TAPPS;) {
        const char *name = lab_namespace("ways");
        ShardSet shard = shard_bit(shard_of(name, SHARDS));
        if (!(used & shard))
            namespaces[made++] = name;
        used |= shard;
    }
}

static const char *key(const char *namespace, const char *name) {
    return arena_printf("%s/%s", namespace, name);
}

static void await_crd(const char *name) {
    AWAIT(text_after(api_condition("CustomResourceDefinition", name, "Established"), "True"), "no CRD %s", name);
}

static void delete_registry(UNUSED void *context) {
    api_delete("Registry", REGISTRY);
}

static void create_registry(void) {
    await_crd("registries.containership.io");
    api_create("{apiVersion: containership.io/v3, kind: Registry, metadata: {name: shipped,"
               " namespace: containership-core}, spec: {serveraddress: '" LAB_REGISTRY "',"
               " credentials: {username: " LAB_REGISTRY_USER ", password: " LAB_REGISTRY_PASSWORD "}}}");
    test_at_end(END_SERVERS, delete_registry, NULL);
}

static void expect_registry_served(int shards) {
    const char *secret = key(lab_namespace("new"), "shipped");
    AWAIT(api_get("Secret", secret) && text_equal(api_condition("Registry", REGISTRY, "Ready"), "True/Synced") &&
              cJSON_GetArraySize(json_get(api_get("Registry", REGISTRY), "status.shards")) == shards,
          "the Registry is not served: %s", api_field("Registry", REGISTRY, "status"));
}

static bool is_settled(const char *namespace) {
    const cJSON *tapp = api_get("TApp", key(namespace, "web"));
    const cJSON *ready = json_find(json_get(tapp, "status.conditions"), "type", "Ready");
    return text_equal(json_string(ready, "status"), "True") &&
           json_int(ready, "observedGeneration", -1) == json_int(tapp, "metadata.generation", 0);
}

static void await_tapps(void) {
    ARRAY_EACH(namespace, namespaces)
        AWAIT(is_settled(*namespace), "%s", api_field("TApp", key(*namespace, "web"), "status"));
}

static void create_tapps(void) {
    await_crd("tapps.apps.tkestack.io");
    ARRAY_EACH(namespace, namespaces)
        api_create("{apiVersion: apps.tkestack.io/v1, kind: TApp, metadata: {name: web, namespace: %s}, spec: {"
                   " replicas: %d, template: {metadata: {labels: {app: web}}, spec: {"
                   " terminationGracePeriodSeconds: 1, containers: [{name: app, image: '" LAB_IMAGE "'}]}}}}",
                   *namespace, INSTANCES);
    await_tapps();
}

/* Returns once the update of instance `partition` has begun in some TApp. */
static void roll(const char *image, int partition) {
    ARRAY_EACH(namespace, namespaces)
        api_patch("TApp", key(*namespace, "web"),
                  "{spec: {updateStrategy: {partition: %d},"
                  " template: {spec: {containers: [{name: app, image: '%s'}]}}}}",
                  partition, image);
    const char *pod = key(namespaces[0], arena_printf("web-%d", partition));
    AWAIT(strstr(api_field("Pod", pod, "spec.containers"), image), "%s is not updated", pod);
}

/* Every pod's UID, with its container's ID if `containers`. */
static const char *identities(bool containers) {
    Strings all = {0};
    ARRAY_EACH(namespace, namespaces) {
        JSON_EACH(pod, api_list("Pod", *namespace, NULL)) {
            VEC_PUSH(&all, json_string(pod, "metadata.uid"));
            if (containers)
                VEC_PUSH(&all, json_string(json_first(json_get(pod, "status.containerStatuses")), "containerID"));
        }
    }
    return strings_join(&all, " ");
}

static void expect_running(const char *image, int restarts) {
    ARRAY_EACH(namespace, namespaces) {
        for (int id = 0; id < INSTANCES; id++) {
            const char *pod = key(*namespace, arena_printf("web-%d", id));
            cr_expect(api_matches("Pod", pod,
                                  "{spec: {containers: [{image: '%s'}]},"
                                  " status: {containerStatuses: [{ready: true, restartCount: %d}]}}",
                                  image, restarts),
                      "%s: %s", pod, api_field("Pod", pod, "status"));
            cr_expect(text_after(api_condition("Pod", pod, "Ready"), "True"), "%s is not Ready", pod);
        }
    }
}

static cJSON *tappd_leases(const char *role) {
    return api_list(
        "Lease", SYSTEM,
        arena_printf("watchbill.dev/daemon=tappd,watchbill.dev/shards=%d,watchbill.dev/role=%s", SHARDS, role));
}

static bool is_divided_among(size_t replicas) {
    const cJSON *leases = tappd_leases("shard");
    JSON_EACH(lease, leases) {
        const char *holder = json_string(lease, "spec.holderIdentity");
        size_t share = 0;
        JSON_EACH(other, leases)
            share += text_equal(json_string(other, "spec.holderIdentity"), holder);
        if (text_empty(holder) || share != SHARDS / replicas)
            return false;
    }
    return cJSON_GetArraySize(leases) == SHARDS;
}

static void await_division(size_t replicas) {
    AWAIT(is_divided_among(replicas), "%s", kubectl("-n", SYSTEM, "get", "leases,pods"));
}

static void move_to_separate_during_a_rollout(void) {
    install("separate", SYSTEM);
    expect_no_restarts(SYSTEM);
    roll(LAB_IMAGE_V2, 2);
    lab_output(kubectl_start(
        ARGS("-n", SYSTEM, "delete", "deployments", "--cascade=foreground", "-l", "watchbill.dev/way=supervised")));
    kubectl("delete", "serviceaccounts,poddisruptionbudgets,clusterrolebindings,rolebindings", "-A", "-l",
            "watchbill.dev/way=supervised");
    await_division(1);
    roll(LAB_IMAGE_V2, 0);
    await_tapps();
}

static void scale_out_and_in_during_a_rollout(void) {
    kubectl("-n", SYSTEM, "scale", "deployment/watchbill-tappd", "--replicas=3");
    AWAIT(cJSON_GetArraySize(tappd_leases("member")) > 1, "no replica joined");
    roll(LAB_IMAGE, 2);
    await_division(3);
    await_tapps();
    expect_no_restarts(SYSTEM);

    roll(LAB_IMAGE, 1);
    kubectl("-n", SYSTEM, "scale", "deployment/watchbill-tappd", "--replicas=1");
    await_division(1);
    roll(LAB_IMAGE, 0);
    await_tapps();
}

Test(ways, pods_outlive_a_move_to_separate_a_change_of_scale_and_the_removal) {
    uint64_t began = clock_wall_usec();
    api_namespace("containership-core");
    make_namespaces_in_different_shards();
    install("supervised", SYSTEM);
    create_registry();
    create_tapps();
    expect_registry_served(1);
    const char *pods = identities(false);

    move_to_separate_during_a_rollout();
    expect_registry_served(3);
    expect_running(LAB_IMAGE_V2, 1);

    scale_out_and_in_during_a_rollout();
    expect_no_restarts(SYSTEM);
    cr_expect_str_eq(identities(false), pods);
    const char *containers = identities(true);

    uninstall("separate");
    cr_expect_null(api_get("Namespace", SYSTEM));
    cr_expect_eq(api_count("ClusterRoleBinding", NULL, "app.kubernetes.io/part-of=watchbill"), 0);
    cr_expect_str_eq(identities(true), containers);
    expect_running(LAB_IMAGE, 2);
    cr_expect(api_get("Secret", key(namespaces[0], "shipped")));

    JsonNodes writes = audit_writes(began);
    cr_expect_eq(audit_created_pods(&writes), TAPPS * INSTANCES);
    cr_expect_geq(audit_expect_granted(&writes).count, 3, "watchbilld and two replicas of tappd must have written");
}
