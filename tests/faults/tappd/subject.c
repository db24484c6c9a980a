#include "subject.h"

#define TAPP "default/web"
#define GATE "tkestack.io/InPlaceUpdate"
#define CLAIM "PersistentVolumeClaim"

static void prepare(void) {
    api_apply_file("manifests/crds/tapps.yaml");
    api_create("{apiVersion: v1, kind: Pod, spec: {containers: [{name: app, image: 'other:1'}]},"
               " metadata: {name: other-0, labels: {app: web, tapp_instance_key: '0', " BYSTANDER ": a}}}");
    api_create("{apiVersion: v1, kind: " CLAIM ", metadata: {name: data-web-7, labels: {" BYSTANDER ": a}},"
               " spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}");
}

static const char *image_of(const cJSON *pod) {
    return json_string(json_first(json_get(pod, "spec.containers")), "image");
}

static bool runs_its_image(const cJSON *pod) {
    return text_equal(json_string(json_first(json_get(pod, "status.containerStatuses")), "image"), image_of(pod));
}

static bool has_ended(const cJSON *pod) {
    const char *phase = json_string(pod, "status.phase");
    return text_equal(phase, "Succeeded") || text_equal(phase, "Failed");
}

static bool kubelet_turn(const cJSON *pod) {
    if (object_dying(pod)) {
        object_delete(pod);
        return true;
    }
    const char *image = image_of(pod), *ready = object_condition_is(pod, GATE, "True") ? "True" : "False";
    if (!json_get(pod, "spec.nodeName") || has_ended(pod) ||
        (runs_its_image(pod) && object_condition_is(pod, "Ready", ready)))
        return false;
    object_patch(pod, "status",
                 json_make("{'status': {'phase': 'Running', 'conditions': [%p, {'type': 'Ready', 'status': %s}],"
                           " 'containerStatuses': [{'name': 'app', 'image': %s, 'imageID': %s, 'containerID': %s,"
                           " 'ready': true, 'restartCount': 0, 'state': {'running': {}}}]}}",
                           (void *)json_find(json_get(pod, "status.conditions"), "type", GATE), ready, image, image,
                           arena_printf("containerd://%s", image)));
    return true;
}

static const cJSON *pod_of(const World *world, const cJSON *claim) {
    return world_get(world, "Pod", arena_printf("default/%s", text_after(object_name(claim), "data-")));
}

/* The kubelet, and the controller that keeps a claim while a pod uses it. */
static bool play(const World *world) {
    bool moved = false;
    Objects pods = world_list(world, "Pod"), claims = world_list(world, CLAIM);
    VEC_EACH(pod, &pods)
        moved |= kubelet_turn(*pod);
    VEC_EACH(claim, &claims)
        if (object_dying(*claim) && !pod_of(world, *claim)) {
            object_patch(*claim, NULL, yaml("{metadata: {finalizers: null}}"));
            moved = true;
        }
    return moved;
}

static bool serves(const cJSON *pod) {
    return pod && !object_dying(pod) && !has_ended(pod) && runs_its_image(pod) &&
           object_condition_is(pod, "Ready", "True") && object_condition_is(pod, GATE, "True");
}

static const char *state_of(const cJSON *tapp, const char *part, int id) {
    return json_string(tapp, arena_printf("%s.statuses.%d", part, id));
}

static bool should_run(const cJSON *tapp, int id) {
    return id < json_int(tapp, "spec.replicas", 0) && !state_of(tapp, "spec", id) &&
           !text_equal(state_of(tapp, "status", id), "Succ");
}

static int count_unavailable(const World *world, const cJSON *tapp) {
    int count = 0;
    for (int id = 0; id < json_int(tapp, "spec.replicas", 0); id++)
        count += should_run(tapp, id) && !serves(world_get(world, "Pod", arena_printf(TAPP "-%d", id)));
    return count;
}

static const char *invariant(const World *world, const Change *change) {
    const cJSON *tapp = world_get(world, "TApp", TAPP), *object = change->after ? change->after : change->before;
    const char *dash = strrchr(change->key, '-');
    int id = dash ? atoi(dash + 1) : 0;
    if (text_equal(change->kind, CLAIM) && object_dying(object) && id < json_int(tapp, "spec.replicas", 0))
        return "an instance loses its claim";
    if (!text_equal(change->kind, "Pod"))
        return NULL;
    if (!change->before && json_get(object, "spec.volumes") &&
        !world_get(world, CLAIM, arena_printf("default/data-web-%d", id)))
        return "the pod came before its claim";
    if (!change->before && text_equal(state_of(tapp, "status", id), "Succ"))
        return "a finished instance runs again";
    if (change->before && !text_equal(image_of(change->before), image_of(object)) &&
        !text_equal(image_of(object), image_of(json_get(tapp, "spec.template"))))
        return "the pod is given an image that its template does not have";
    if (serves(change->before) && !serves(change->after) && !has_ended(object) && should_run(tapp, id) &&
        count_unavailable(world, tapp) > 1)
        return "more pods are unavailable than the budget allows";
    return NULL;
}

const Subject tappd_subject = {
    .daemon = "tappd",
    .kinds = ARGS("TApp", "Pod", CLAIM, "ControllerRevision"),
    .prepare = prepare,
    .play = play,
    .invariant = invariant,
};

static bool is_complete(const World *world) {
    const cJSON *tapp = world_get(world, "TApp", TAPP);
    return object_observed(tapp) && object_condition_is(tapp, "Ready", "True") && count_unavailable(world, tapp) == 0;
}

static bool only_bystanders_remain(const World *world) {
    VEC_EACH(slot, world)
        if (slot->object && !object_label(slot->object, BYSTANDER))
            return false;
    return true;
}

#define TEMPLATE(container, more)                                                                           \
    "template: {metadata: {labels: {app: web}}, spec: {nodeName: node, containers: [{name: app, " container \
    "}], " more "}}"

static void create_web(const char *spec) {
    api_create("{apiVersion: apps.tkestack.io/v1, kind: TApp, metadata: {name: web}, spec: {%s}}", spec);
}

static void edit_web(const char *spec) {
    api_patch("TApp", TAPP, "{spec: {%s}}", spec);
}

static void act_create_with_claims(void) {
    create_web(
        "replicas: 2, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, volumeClaimTemplates:"
        " [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}],"
        " " TEMPLATE("image: 'web:1'", ""));
}

static void act_create_one(void) {
    create_web("replicas: 1, " TEMPLATE("image: 'web:1'", ""));
}

static void act_create_three(void) {
    create_web("replicas: 3, " TEMPLATE("image: 'web:1'", ""));
}

static void act_create_job(void) {
    create_web("replicas: 1, " TEMPLATE("image: 'web:1'", "restartPolicy: Never"));
}

static void act_new_image(void) {
    edit_web(TEMPLATE("image: 'web:2'", ""));
}

static void act_old_image(void) {
    edit_web(TEMPLATE("image: 'web:1'", ""));
}

static void act_new_environment(void) {
    edit_web(TEMPLATE("image: 'web:1', env: [{name: MODE, value: new}]", ""));
}

static void act_scale_down(void) {
    edit_web("replicas: 1");
}

static void act_scale_up(void) {
    edit_web("replicas: 2");
}

static void act_kill_instance(void) {
    edit_web("statuses: {'0': Killed}");
}

static void act_end_pod(void) {
    api_patch_status("Pod", TAPP "-0", "{phase: Succeeded}");
}

static void act_delete_tapp(void) {
    api_delete("TApp", TAPP);
}

/* What `kubectl delete --cascade=orphan` and the garbage collector do together. */
static void act_orphan_and_create(void) {
    api_patch("TApp", TAPP, "{metadata: {finalizers: [orphan]}}");
    api_request("DELETE", api_path("TApp", TAPP), yaml("{propagationPolicy: Orphan}"), NULL);
    for (const char *const *kind = tappd_subject.kinds; *kind; kind++)
        JSON_EACH(child, api_list(*kind, "default", "!" BYSTANDER))
            if (json_get(child, "metadata.ownerReferences"))
                api_patch(*kind, object_key(child), "{metadata: {ownerReferences: null}}");
    api_patch("TApp", TAPP, "{metadata: {finalizers: null}}");
    act_create_with_claims();
}

static bool has_one_claim(const World *world) {
    return is_complete(world) && !world_get(world, CLAIM, "default/data-web-1");
}

static bool has_succeeded(const World *world) {
    return world_matches(world, "TApp", TAPP, "{status: {appStatus: Succ}}") && !world_get(world, "Pod", TAPP "-0");
}

static bool is_killed(const World *world) {
    return world_matches(world, "TApp", TAPP, "{status: {statuses: {'0': Killed}}}") && is_complete(world);
}

const Step create_with_claims = {"create", act_create_with_claims, is_complete};
const Step create_one = {"create", act_create_one, is_complete};
const Step create_three = {"create", act_create_three, is_complete};
const Step create_job = {"create", act_create_job, is_complete};
const Step new_image = {"new-image", act_new_image, is_complete};
const Step old_image = {"old-image", act_old_image, is_complete};
const Step new_environment = {"new-environment", act_new_environment, is_complete};
const Step scale_down = {"scale-down", act_scale_down, has_one_claim};
const Step scale_up = {"scale-up", act_scale_up, is_complete};
const Step kill_instance = {"kill", act_kill_instance, is_killed};
const Step end_pod = {"end-pod", act_end_pod, has_succeeded};
const Step delete_tapp = {"delete", act_delete_tapp, only_bystanders_remain};
const Step orphan_and_create = {"orphan-and-create", act_orphan_and_create, is_complete};
