/* cloudsyncd under faults. A mock of the cloud lists a Registry, Users and the plugin `p`, which has a Job. */
#include "containership/names.h"
#include "faults/harness/scenario.h"

#define HOME HOME_NAMESPACE "/"
#define REGISTRIES "/v3/organizations/org/registries"
#define USERS "/v3/organizations/org/users"
#define PLUGINS "/v3/organizations/org/clusters/cluster/plugins"
#define CREDENTIALS HOME "watchbill-credentials-quay"
#define INVENTORY HOME "watchbill-plugin-p"
#define JOB_KEY HOME "migrate"

#define CONFIG(name, version) \
    "{apiVersion: v1, kind: ConfigMap, metadata: {name: " name "}, data: {version: " version "}}"
#define JOB                                                                                                        \
    "{apiVersion: batch/v1, kind: Job, metadata: {name: migrate, namespace: " HOME_NAMESPACE "}, spec: {template:" \
    " {spec: {containers: [{name: c, image: migrate}], restartPolicy: Never}}, activeDeadlineSeconds: 60}}"

static Mock *cloud;
static cJSON *pages; /* the body of each path */

static MockReply answer(const Exchange *request, UNUSED void *context) {
    const cJSON *page = json_member(pages, request->path);
    return page ? (MockReply){.body = json_print(page)} : (MockReply){404};
}

static void serve(const char *path, const char *text) {
    LOCK(mock_mutex(cloud));
    json_set_member(pages, path, yaml("%s", text));
}

static void prepare(void) {
    char *role;
    cr_assert_geq(file_read(SOURCE_DIR "/manifests/rbac/cloudsyncd-plugins.yaml", 1 << 20, &role, NULL, NULL), 0);
    cluster_grant(role);
    api_namespace(HOME_NAMESPACE);
    api_apply_file("manifests/crds/registries.yaml");
    api_apply_file("manifests/crds/users.yaml");
    api_apply_file("manifests/crds/plugins.yaml");
    api_create("{apiVersion: containership.io/v3, kind: User,"
               " metadata: {name: by-hand, namespace: " HOME_NAMESPACE ", labels: {" BYSTANDER ": a}}}");
    api_create("{apiVersion: v1, kind: ConfigMap, metadata: {name: copy, namespace: " HOME_NAMESPACE ","
               " labels: {containership.io/plugin-id: p, " BYSTANDER ": a}}}");
}

static void open_cloud(Launch *launch) {
    pages =
        launch->saved ? json_copy(launch->saved) : json_make("{%s: [], %s: [], %s: []}", REGISTRIES, USERS, PLUGINS);
    cloud = mock_start(answer, NULL);
    VEC_PUSH(&launch->env, arena_printf("CONTAINERSHIP_CLOUD_API_BASE_URL=%s", mock_url(cloud)));
    VEC_PUSH(&launch->env, "CONTAINERSHIP_CLOUD_ORGANIZATION_ID=org");
    VEC_PUSH(&launch->env, "CONTAINERSHIP_CLOUD_CLUSTER_ID=cluster");
    VEC_PUSH(&launch->env, "CONTAINERSHIP_CLOUD_CLUSTER_API_KEY=key");
    VEC_PUSH(&launch->args, "--sync-interval=300ms");
    VEC_PUSH(&launch->args, "--empty-polls=2");
}

static cJSON *save_cloud(void) {
    return pages;
}

static bool has_run(const cJSON *job) {
    return object_condition_is(job, "Complete", "True");
}

/* The Job controller. */
static bool play(const World *world) {
    const cJSON *job = world_get(world, "Job", JOB_KEY);
    if (!job || has_run(job) || json_bool(job, "spec.suspend", false))
        return false;
    const char *now = time_format(clock_wall());
    object_patch(job, "status",
                 yaml("{status: {startTime: '%s', completionTime: '%s', succeeded: 1, conditions:"
                      " [{type: SuccessCriteriaMet, status: 'True'}, {type: Complete, status: 'True'}]}}",
                      now, now));
    return true;
}

static const Slot *slot_of(const World *world, const char *key) {
    VEC_EACH(slot, world)
        if (text_equal(slot->key, key))
            return slot;
    return NULL;
}

static const char *check_plugin(const World *world, const Change *change) {
    const Slot *job = slot_of(world, JOB_KEY);
    const char *before = json_string(change->before, "data.version"),
               *after = json_string(change->after, "data.version");
    if (text_equal(change->key, JOB_KEY) && job->lives > 1 && change->after &&
        !json_bool(change->after, "spec.suspend", false))
        return "the Job runs twice";
    if (text_equal(before, "two") && text_equal(after, "one"))
        return "an object went back to the old version";
    if (text_equal(after, "two") && !text_equal(before, after) && !job)
        return "the new version came before its Job";
    if (text_equal(change->key, HOME "kept") && !change->after && world_get(world, "Plugin", HOME "p"))
        return "the plugin still has it";
    return NULL;
}

static const char *invariant(const World *world, const Change *change) {
    bool loses_secret = text_equal(change->key, CREDENTIALS) && !change->after;
    bool lacks_secret = text_equal(change->kind, "Registry") && change->after && !slot_of(world, CREDENTIALS);
    if (world_get(world, "Registry", HOME "quay") && (loses_secret || lacks_secret))
        return "the Registry is without its credentials";
    if (text_equal(change->key, HOME "stays") && !change->after)
        return "the cloud still lists it";
    return check_plugin(world, change);
}

static const Subject cloudsyncd_subject = {
    .daemon = "cloudsyncd",
    .kinds = ARGS("Registry", "User", "Plugin", "Secret", "ConfigMap", "Job"),
    .polls = true,
    .prepare = prepare,
    .open = open_cloud,
    .play = play,
    .invariant = invariant,
    .save = save_cloud,
};

static bool is_applied(const World *world, const char *version) {
    const cJSON *plugin = world_get(world, "Plugin", HOME "p");
    return object_observed(plugin) && object_condition_is(plugin, "Ready", "True") &&
           text_equal(json_string(plugin, "status.appliedVersion"), version) && !world_get(world, "Job", JOB_KEY);
}

static bool has_password(const World *world, const char *password) {
    return text_equal(base64_decode(json_string(world_get(world, "Secret", CREDENTIALS), "data.password"), NULL),
                      password);
}

static bool shows_first(const World *world) {
    return is_applied(world, "1") && has_password(world, "first") && world_get(world, "Registry", HOME "quay") &&
           world_get(world, "User", HOME "stays") && world_get(world, "User", HOME "leaves");
}

static bool shows_second(const World *world) {
    return is_applied(world, "2") && has_password(world, "second") && !world_get(world, "ConfigMap", HOME "dropped") &&
           world_matches(world, "User", HOME "stays", "{spec: {name: Renamed}}");
}

static bool shows_nothing(const World *world) {
    return !world_get(world, "Secret", CREDENTIALS) && !world_get(world, "ConfigMap", INVENTORY) &&
           !world_get(world, "User", HOME "leaves");
}

static void publish_first(void) {
    serve(REGISTRIES, "[{id: quay, serveraddress: quay.test, credentials: {username: robot, password: first}}]");
    serve(USERS, "[{id: stays}, {id: leaves}]");
    serve(PLUGINS "/p", "{manifests: [[" CONFIG("kept", "one") "], [" CONFIG("dropped", "one") "]]}");
    serve(PLUGINS, "[{id: p, version: '1'}]");
}

static void publish_second(void) {
    serve(REGISTRIES, "[{id: quay, serveraddress: quay.test, credentials: {username: robot, password: second}}]");
    serve(USERS, "[{id: stays, name: Renamed}, {id: leaves}]");
    LOCK(mock_mutex(cloud)); /* the content and its version change together */
    json_set_member(pages, PLUGINS "/p",
                    yaml("{manifests: [[" CONFIG("kept", "two") "]], jobs: {pre_apply: [" JOB "]}}"));
    json_set_member(pages, PLUGINS, yaml("[{id: p, version: '2'}]"));
}

static void withdraw_all(void) {
    serve(REGISTRIES, "[]");
    serve(USERS, "[{id: stays}]");
    serve(PLUGINS, "[]");
}

static const Step create = {"create", publish_first, shows_first};
static const Step change = {"change", publish_second, shows_second};
static const Step removal = {"delete", withdraw_all, shows_nothing};

CLUSTER_SUITE(cloudsyncd);

SCENARIO(cloudsyncd, create, .steps = {&create})
SCENARIO(cloudsyncd, change, .given = {&create}, .steps = {&change})
SCENARIO(cloudsyncd, delete, .given = {&create}, .steps = {&removal})
