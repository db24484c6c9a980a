/* kcpd under faults, on the stand-ins of its cluster tests. Each Machine runs a real etcd member, and the stand-ins
 * fail the run if one is let go while its member is listed, or if a second one initializes the cluster. */
#include "faults/harness/scenario.h"
#include "support/kcpd/hosts.h"

#define NEXT_VERSION "v1.34.3"

static Strings stopped; /* the Machines whose host the scenario has killed */

/* The hosts create the rest in each run. */
static void prepare(void) {
    core_install(false, (Provider){0});
    api_create("{apiVersion: cluster.x-k8s.io/v1beta2, kind: Machine, metadata: {name: worker, namespace: capi,"
               " labels: {cluster.x-k8s.io/cluster-name: other, " BYSTANDER ": a}}, spec: {clusterName: other}}");
}

static void open_hosts(Launch *launch) {
    hosts_start();
    VEC_PUSH(&launch->args, "--retry-interval=300ms");
}

static bool is_control_plane(const cJSON *machine) {
    return object_label(machine, "cluster.x-k8s.io/control-plane") != NULL;
}

/* What it did shows in the journal, so it takes a turn only when that has changed. */
static bool play(const World *world) {
    static int64_t seen;
    int64_t sum = 0;
    Objects machines = world_list(world, "Machine");
    VEC_EACH(machine, &machines)
        sum += object_revision(*machine);
    bool changed = sum != seen;
    seen = sum;
    return changed && core_step();
}

typedef struct Census {
    int machines, deleting, joining, working;
} Census;

static Census take_census(const World *world) {
    Census census = {0};
    Objects machines = world_list(world, "Machine");
    VEC_EACH(machine, &machines) {
        if (!is_control_plane(*machine))
            continue;
        bool joined = json_get(*machine, "status.nodeRef");
        census.machines++;
        census.deleting += object_dying(*machine);
        census.joining += !joined;
        census.working += joined && !object_dying(*machine) && !strings_contain(&stopped, object_name(*machine));
    }
    return census;
}

static const char *check_machines(const World *world, const Change *change, int replicas) {
    Census census = take_census(world);
    if (census.machines > replicas + 1)
        return "there are more Machines than the surge allows";
    if (census.joining + census.deleting > 1)
        return "more than one Machine is joining or leaving";
    bool leaves = change->before && !object_dying(change->before) && (!change->after || object_dying(change->after));
    if (leaves && !strings_contain(&stopped, object_name(change->before)) && census.working < replicas)
        return "a working Machine goes while it is needed";
    return leaves && census.working <= census.machines / 2 && census.machines > 2 ? "the quorum is lost" : NULL;
}

static const char *invariant(const World *world, const Change *change) {
    const cJSON *control_plane = world_get(world, KCP);
    if (text_equal(change->kind, "KubeadmControlPlane") && !change->after && take_census(world).machines > 0)
        return "its Machines are still there";
    if (!control_plane || object_dying(control_plane))
        return NULL;
    if (text_equal(change->kind, "Secret") && change->before &&
        !json_equal(json_get(change->before, "data"), json_get(change->after, "data")))
        return "a key or a certificate changed";
    if (text_equal(change->kind, "Machine"))
        return check_machines(world, change, (int)json_int(control_plane, "spec.replicas", 0));
    return NULL;
}

static void scrub(cJSON *object) {
    JSON_EACH(value, text_equal(json_string(object, "kind"), "Secret") ? json_get(object, "data") : NULL)
        value->valuestring = arena_strdup("set");
    json_set(object, "status.daemonEndpoints", NULL);
}

/* Only the count: a member's name is its Machine's. */
static cJSON *count_members(void) {
    return json_new_int(api_get(KCP) ? cJSON_GetArraySize(etcd_members()) : 0);
}

static const Subject kcpd_subject = {
    .daemon = "kcpd",
    .kinds = ARGS("Cluster.cluster.x-k8s.io", "KubeadmControlPlane", "Machine", "KubeadmConfig", "DockerMachine",
                  "Secret", "Node"),
    .prepare = prepare,
    .open = open_hosts,
    .play = play,
    .invariant = invariant,
    .repeats_given = true,
    .random = "demo-[bcdfghjklmnpqrstvwxz2456789]{5}",
    .scrub = scrub,
    .outside = count_members,
};

static bool is_settled(const World *world) {
    const cJSON *control_plane = world_get(world, KCP);
    int replicas = (int)json_int(control_plane, "spec.replicas", 0);
    Census census = take_census(world);
    return object_observed(control_plane) && census.machines == replicas && census.working == replicas &&
           core_settled(replicas);
}

static bool is_gone(const World *world) {
    VEC_EACH(slot, world)
        if (json_get(slot->object, "metadata.ownerReferences"))
            return false;
    return !world_get(world, KCP);
}

static void create_with(int replicas) {
    core_create_control_plane("{replicas: %d, version: v1.33.4,"
                              " kubeadmConfigSpec: {clusterConfiguration: {encryptionAlgorithm: ECDSA-P256}}}",
                              replicas);
}

static void create_one(void) {
    create_with(1);
}

static void create_three(void) {
    create_with(3);
}

static void change_version(void) {
    api_patch(KCP, "{spec: {version: " NEXT_VERSION "}}");
}

/* The one in the second failure domain, so that it is the same in every run. */
static void lose_host(void) {
    const cJSON *machine = json_find(core_machines(), "spec.failureDomain", "b");
    VEC_PUSH(&stopped, object_name(machine));
    host_stop(object_name(machine), true);
    core_mark_unhealthy(core_key(machine));
}

static void delete_control_plane(void) {
    api_delete(KCP);
}

static const Step create = {"create", create_one, is_settled};
static const Step create_quorum = {"create", create_three, is_settled};
static const Step upgrade = {"upgrade", change_version, is_settled};
static const Step repair = {"lose-host", lose_host, is_settled};
static const Step removal = {"delete", delete_control_plane, is_gone};

CLUSTER_SUITE(kcpd);

SCENARIO(kcpd, create, .steps = {&create})
SCENARIO(kcpd, change, .given = {&create}, .steps = {&upgrade})
SCENARIO(kcpd, repair, .given = {&create_quorum}, .steps = {&repair})
SCENARIO(kcpd, delete, .given = {&create}, .steps = {&removal})
