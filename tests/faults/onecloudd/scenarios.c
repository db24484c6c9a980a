/* onecloudd under faults. The platform starts with only Keystone and the region service, since every further component
 * takes the same steps. */
#include "servers.h"
#include "support/onecloud/platform.h"

#define CLUSTER "OnecloudCluster", NS "/default"
#define GENERATED NS "/default-generated"
#define ACCOUNTS "OnecloudClusterConfig"

static void prepare(void) {
    servers_prepare();
    platform_prepare(NS);
    /* It has the name that the disabled component `web` would use. */
    api_create("{apiVersion: v1, kind: Service, metadata: {name: default-web, namespace: " NS ","
               " labels: {" BYSTANDER ": a}}, spec: {clusterIP: None}}");
}

static bool play(const World *world) {
    bool moved = false;
    Objects deployments = world_list(world, "Deployment");
    VEC_EACH(deployment, &deployments) {
        if (object_observed(*deployment))
            continue;
        object_patch(*deployment, "status",
                     yaml("{status: {observedGeneration: %d, replicas: 1, updatedReplicas: 1, readyReplicas: 1,"
                          " availableReplicas: 1}}",
                          (int)json_int(*deployment, "metadata.generation", 0)));
        moved = true;
    }
    return moved;
}

static cJSON *decoded_data(const cJSON *secret) {
    cJSON *data = cJSON_CreateObject();
    JSON_EACH(value, json_get(secret, "data"))
        json_set_member(data, value->string, cJSON_CreateString(base64_decode(value->valuestring, NULL)));
    return data;
}

static void collect_secrets(const cJSON *node, const char *path, cJSON *values) {
    if (cJSON_IsString(node) && *node->valuestring &&
        (strcasestr(path, "password") || text_ends_with(path, "Key") || text_ends_with(path, "instance")))
        json_set_member(values, path, json_copy(node));
    JSON_EACH(member, cJSON_IsObject(node) ? node : NULL)
        collect_secrets(member, arena_printf("%s %s", path, member->string), values);
}

/* What the Secret default-generated or the cluster config holds. */
static cJSON *passwords_in(const cJSON *object) {
    cJSON *values = cJSON_CreateObject();
    cJSON *data = text_equal(json_string(object, "kind"), "Secret") ? decoded_data(object) : json_get(object, "data");
    if (!json_member(data, ACCOUNTS))
        return values;
    collect_secrets(data, "the", values);
    collect_secrets(yaml("%s", json_member_string(data, ACCOUNTS)), "the", values);
    return values;
}

static cJSON *random_values(const World *world) {
    VEC_EACH(slot, world)
        if (text_equal(slot->key, GENERATED)) /* Keystone keeps the passwords of a deleted platform */
            return passwords_in(slot->last);
    return NULL;
}

static const char *invariant(const World *world, const Change *change) {
    const cJSON *cluster = world_get(world, CLUSTER);
    if (!change->after)
        return cluster && !strstr(change->key, "-logger") ? "the platform still needs it" : NULL;
    if (change->before && !json_contains(passwords_in(change->after), passwords_in(change->before)))
        return "a password changed";
    const char *ca = json_member_string(json_get(change->before, "data"), "ca.crt");
    if (ca && !text_equal(ca, json_member_string(json_get(change->after, "data"), "ca.crt")))
        return "a CA changed";
    const char *bootstrap = json_string(change->before, "spec.keystone.bootstrapPassword");
    if (bootstrap && !text_equal(bootstrap, json_string(change->after, "spec.keystone.bootstrapPassword")))
        return "the bootstrap password changed";
    if (cluster && !json_contains(passwords_in(world_get(world, "Secret", GENERATED)), passwords_in(change->after)))
        return "a password is used that was not stored first";
    return NULL;
}

static void blank(cJSON *object, const char *path) {
    if (json_get(object, path))
        json_set_string(object, path, "set");
}

static void blank_members(cJSON *object) {
    JSON_EACH(member, object)
        member->valuestring = arena_strdup("set");
}

static void scrub(cJSON *object) {
    static const char *const random[] = {"spec.clusterIP", "spec.clusterIPs", "status.specChecksum",
                                         "status.region.ZoneId", "status.region.WireId"};
    ARRAY_EACH(path, random)
        blank(object, *path);
    const char *kind = json_string(object, "kind");
    if (text_equal(object_key(object), GENERATED))
        json_set(object, "data", decoded_data(object));
    else if (text_equal(kind, "Secret"))
        blank_members(json_get(object, "data"));
    /* A component whose new image has to wait gets its new config first, so it has one generation more. */
    JSON_EACH(component, json_get(object, "status"))
        blank(component, "deployment.observedGeneration");
    /* These are digests of texts that hold ids or passwords. */
    blank_members(json_get(object, "status.maintained.roles"));
    if (!text_equal(kind, "OnecloudCluster"))
        blank_members(json_get(object, "metadata.annotations"));
    blank_members(json_get(object, "spec.template.metadata.annotations"));
}

static const Subject onecloudd_subject = {
    .daemon = "onecloudd",
    .kinds = ARGS("OnecloudCluster", "Secret", "ConfigMap", "Service", "Deployment", "PersistentVolumeClaim"),
    .prepare = prepare,
    .open = servers_open,
    .play = play,
    .invariant = invariant,
    .other_write = servers_write_title,
    .save = servers_save,
    .random_values = random_values,
    .scrub = scrub,
    .outside = servers_describe,
};

static bool is_ready(const World *world) {
    const cJSON *cluster = world_get(world, CLUSTER);
    return object_observed(cluster) && object_condition_is(cluster, "Provisioned", "True") &&
           object_condition_is(cluster, "Ready", "True");
}

static bool is_gone(const World *world) {
    VEC_EACH(slot, world)
        if (json_get(slot->object, "metadata.ownerReferences"))
            return false;
    return !world_get(world, CLUSTER);
}

static void create_with(const char *component) {
    char *text;
    cr_assert_geq(file_read(SOURCE_DIR "/cmd/onecloudd/data/catalogue.yaml", 1 << 20, &text, NULL, NULL), 0);
    cJSON *spec = cJSON_CreateObject();
    JSON_EACH(row, json_get(yaml("%s", text), "components")) {
        const char *key = json_string(row, "key") ?: json_string(row, "name");
        if (!text_equal(key, "keystone") && !text_equal(key, "regionServer") && !text_equal(key, component))
            json_set_member(spec, key, json_make("{'disable': true}"));
    }
    platform_create(NS, json_print(spec));
}

static void create_small(void) {
    create_with(NULL);
}

static void create_with_logger(void) {
    create_with("logger");
}

static void change_spec(void) {
    api_patch(CLUSTER, "{spec: {version: v2, loadBalancerEndpoint: new.example.test}}");
}

static void enable_metrics(void) {
    api_patch(CLUSTER, "{spec: {victoriaMetrics: {disable: false}}}");
}

static void disable_logger(void) {
    api_patch(CLUSTER, "{spec: {logger: {disable: true}}}");
}

static void delete_cluster(void) {
    api_delete(CLUSTER);
}

static const Step create = {"create", create_small, is_ready};
static const Step create_larger = {"create", create_with_logger, is_ready};
static const Step new_version = {"new-version", change_spec, is_ready};
static const Step enable = {"enable", enable_metrics, is_ready};
static const Step disable = {"disable", disable_logger, is_ready};
static const Step removal = {"delete", delete_cluster, is_gone};

CLUSTER_SUITE(onecloudd);

SCENARIO(onecloudd, create, .steps = {&create})
SCENARIO(onecloudd, change, .given = {&create}, .steps = {&new_version})
SCENARIO(onecloudd, extend, .given = {&create}, .steps = {&enable})
SCENARIO(onecloudd, delete, .given = {&create_larger}, .steps = {&disable, &removal})
