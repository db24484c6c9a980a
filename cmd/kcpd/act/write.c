#include "act/act.h"

#include "base/text.h"

Write write_to(const Session *session, KubeVerb verb, const Kind *kind, cJSON *object, const cJSON *body) {
    return (Write){
        session->pass->kube,
        {.verb = verb, .kind = kind, .namespace = session->pass->namespace, .name = name_of(object), .body = body},
        object};
}

int write_send(UNUSED Pass *pass, void *params, Error *err) {
    const Write *write = params;
    KubeRequest request = write->request;
    bool deletes = request.verb == KUBE_DELETE;
    request.version = deletes ? NULL : version_of(write->object);
    request.uid = deletes || request.verb == KUBE_APPLY ? uid_of(write->object) : NULL;
    request.force = true;
    KubeReply reply;
    int r = kube_call(write->kube, &request, &reply, err);
    if (r >= 0 && write->object && !deletes)
        json_set_string(write->object, "metadata.resourceVersion",
                        scan_string(scan_path(reply.body, "metadata.resourceVersion")));
    if (r == KUBE_NOT_FOUND && write->object)
        return KUBE_CONFLICT; /* it went while this pass ran */
    return r == KUBE_EXISTS && !write->object ? ACTION_SKIP : r;
}

Action write_action(const char *name, Write write) {
    return (Action){.name = name,
                    .description = kube_request_describe(&write.request),
                    .params = arena_copy(&write, sizeof write),
                    .run = write_send};
}

cJSON *annotation_patch(const char *key, const char *value) {
    return json_make("{'metadata': {'annotations': {%s: %p}}}", key,
                     value ? cJSON_CreateString(value) : cJSON_CreateNull());
}

ObjectRef control_plane_ref(const Session *session) {
    return object_ref(&kind_control_plane, session->world.control_plane);
}
