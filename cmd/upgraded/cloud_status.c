#include "cloud_status.h"
#include "base/clock.h"
#include "base/text.h"
#include "containership/names.h"
#include "observe.h"

enum { PATIENCE_SECONDS = 3600 };

void cloud_status_queue(cJSON *status, const Node *node, int64_t now) {
    json_set_member(
        json_ensure_object(status, "unreportedNodes"), node->name,
        json_make("{'id': %s, 'since': %s}", node_cloud_id(node->name, node_labels(node)), time_format(now)));
}

typedef struct Duty {
    const Entry *upgrade;
    const cJSON *node; /* a member of status.unreportedNodes */
} Duty;

static int send_status(Pass *pass, void *params, Error *err) {
    const Duty *duty = params;
    CloudRequest request = {.service = CLOUD_PROVISION,
                            .method = "PUT",
                            .path = CLOUD_CLUSTER "/nodes/{}/status",
                            .values = {json_string(duty->node, "id")},
                            .body = json_make("{'status': {'type': 'RUNNING', 'percent': '1'}}")};
    int r = cloud_call(pass->http, pass->context, &request, NULL, err);
    bool expired = pass->now - time_parse(json_string(duty->node, "since")) >= PATIENCE_SECONDS;
    if (r == -ECANCELED || (r < 0 && r != -ENOENT && r != -EINVAL && !expired))
        return r;
    if (r < 0)
        pass_event(pass, entry_ref(duty->upgrade), EVENT_WARNING, "CloudStatusDropped", "node %s: %s",
                   duty->node->string, err->text);

    KubeRequest done = {.verb = KUBE_MERGE_PATCH,
                        .kind = &kind_cluster_upgrade,
                        .namespace = duty->upgrade->namespace,
                        .name = duty->upgrade->name,
                        .subresource = "status",
                        .body = json_make("{'status': {'unreportedNodes': {%s: null}}}", duty->node->string),
                        .uid = duty->upgrade->uid,
                        .metadata_only = true};
    r = kube_call(pass->kube, &done, NULL, err);
    return r == KUBE_NOT_FOUND ? ACTION_STOP : r;
}

/* One node a pass, and another after each failure, so that none holds up the rest. */
static int reconcile(Pass *pass, UNUSED Error *err) {
    const Entry *upgrade = view_get(pass->view, &upgrade_watch, pass->namespace, pass->name);
    if (!upgrade || !text_equal(pass->namespace, HOME_NAMESPACE))
        return 0;
    JsonNodes nodes = json_sorted_members(json_from(scan_path(entry_text(upgrade), "status.unreportedNodes")));
    if (nodes.count == 0)
        return 0;
    Duty duty = {upgrade, nodes.items[pass->failures % nodes.count]};
    pass_add(pass, (Action){.name = "send-cloud-status",
                            .description = arena_printf("tell the cloud that node %s is running", duty.node->string),
                            .params = arena_copy(&duty, sizeof duty),
                            .run = send_status});
    return 0;
}

int cloud_status_setup(Runtime *runtime, const Cloud *cloud, Error *err) {
    static const Trigger triggers[] = {{&upgrade_watch, wake_self}, {0}};
    ControllerSpec spec = {.name = "cloud-status",
                           .triggers = triggers,
                           .reconcile = reconcile,
                           .context = (void *)cloud,
                           .max_backoff = MINUTE};
    return runtime_register(runtime, &spec, err);
}
