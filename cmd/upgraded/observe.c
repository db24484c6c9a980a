#include "observe.h"
#include "base/text.h"
#include "containership/names.h"

#define CORDONED_INDEX "cordoned"

/* The status of the Ready condition, or NULL. */
static const char *readiness(JsonText status) {
    SCAN_EACH(condition, scan_member(status, "conditions"))
        if (scan_is(scan_member(condition.value, "type"), "Ready"))
            return scan_string(scan_member(condition.value, "status"));
    return NULL;
}

static bool record_node(JsonText object, void *record, RecordBuilder *builder) {
    Node *node = record;
    JsonText metadata = scan_member(object, "metadata"), spec = scan_member(object, "spec");
    JsonText status = scan_member(object, "status"), labels = scan_member(metadata, "labels");
    const char *ready = readiness(status);
    const char *cordoned_for = scan_string(scan_member(scan_member(metadata, "annotations"), CORDON_ANNOTATION));
    node->ready = text_equal(ready, "True");
    node->down = ready && !node->ready;
    node->managed = scan_is(scan_member(labels, MANAGED_LABEL), "true");
    node->control_plane = scan_present(scan_member(labels, "node-role.kubernetes.io/control-plane")) ||
                          scan_present(scan_member(labels, "node-role.kubernetes.io/master"));
    node->unschedulable = scan_true(scan_member(spec, "unschedulable"));
    record_text(builder, &node->labels, labels);
    record_text(builder, &node->taints, scan_member(spec, "taints"));
    record_string(builder, &node->version, scan_string(scan_path(status, "nodeInfo.kubeletVersion")));
    record_string(builder, &node->cordoned_for, cordoned_for);
    if (cordoned_for)
        record_index(builder, CORDONED_INDEX);
    return true;
}

typedef struct ComponentRecord {
    const char *node;
    Component component;
} ComponentRecord;

/* A tag cannot hold a +, so builds write _ for it. */
static const char *image_version(const char *image) {
    const char *colon = strrchr(arena_copy(image, strcspn(image, "@")), ':');
    const char *tag = colon ? text_replace(colon + 1, "_", "+") : "";
    return version_parse(tag, &(Version){0}, NULL) == 0 ? tag : NULL;
}

static bool record_component(JsonText pod, void *record, RecordBuilder *builder) {
    static const char *const names[] = {"kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd"};
    ComponentRecord *out = record;
    const char *node = scan_string(scan_path(pod, "spec.nodeName"));
    ARRAY_EACH(name, names) {
        if (!node || !scan_is(scan_path(pod, "metadata.name"), arena_printf("%s-%s", *name, node)))
            continue;
        const char *image = NULL;
        SCAN_EACH(container, scan_path(pod, "spec.containers"))
            if (text_after(*name, "kube-") && scan_is(scan_member(container.value, "name"), *name))
                image = scan_string(scan_member(container.value, "image"));
        out->component.unready = text_equal(readiness(scan_member(pod, "status")), "False");
        record_string(builder, &out->node, node);
        record_string(builder, &out->component.name, *name);
        record_string(builder, &out->component.version, image ? image_version(image) : NULL);
        return true;
    }
    return false;
}

static const char *report_key(const char *upgrade_uid, const char *node) {
    return arena_printf("%s/%s", text_or(upgrade_uid, ""), text_or(node, ""));
}

static bool record_report(JsonText event, void *record, RecordBuilder *builder) {
    Report *report = record;
    report->state = report_state(scan_string(scan_member(event, "reason")));
    record_string(builder, &report->message,
                  text_cut(scan_string(scan_member(event, "message")), REPORT_MESSAGE_LIMIT));
    record_index(builder, report_key(scan_string(scan_path(event, "involvedObject.uid")),
                                     scan_string(scan_path(event, "source.host"))));
    return report->state != SCRIPT_UNKNOWN;
}

const WatchSpec upgrade_watch = {.kind = &kind_cluster_upgrade};
const WatchSpec node_watch = {.kind = &kind_node, .record_size = sizeof(Node), .make_record = record_node};
const WatchSpec component_watch = {.kind = &kind_pod,
                                   .namespace = "kube-system",
                                   .label_selector = "tier=control-plane",
                                   .record_size = sizeof(ComponentRecord),
                                   .make_record = record_component};
const WatchSpec report_watch = {.kind = &kind_event,
                                .namespace = HOME_NAMESPACE,
                                .label_selector = REPORT_LABEL,
                                .record_size = sizeof(Report),
                                .make_record = record_report};

Entries observe_cordoned(View *view) {
    return view_indexed(view, &node_watch, CORDONED_INDEX);
}

static Nodes observe_nodes(View *view) {
    Entries entries = view_list(view, &node_watch, NULL), pods = view_list(view, &component_watch, NULL);
    entries_sort_by_name(&entries);
    entries_sort_by_name(&pods);
    Nodes nodes = {.items = arena_array(entries.count + 1, sizeof(Node)), .capacity = entries.count + 1};
    VEC_EACH(entry, &entries) {
        Node node = *(const Node *)(*entry)->record;
        node.name = (*entry)->name;
        VEC_PUSH(&nodes, node);
    }
    VEC_EACH(pod, &pods) {
        const ComponentRecord *record = (*pod)->record;
        Node *node = nodes_find(&nodes, record->node);
        if (node && node->control_plane)
            VEC_PUSH(&node->components, record->component);
    }
    return nodes;
}

static Report observe_report(View *view, const Upgrade *upgrade, const char *node) {
    Entries events = view_indexed(view, &report_watch, report_key(upgrade->uid, node));
    entries_sort_by_name(&events);
    Report latest = {0};
    int64_t created = 0;
    VEC_EACH(event, &events) {
        const Report *report = (*event)->record;
        if (report->state > latest.state || (report->state == latest.state && (*event)->created > created)) {
            latest = *report;
            created = (*event)->created;
        }
    }
    return latest;
}

KubeRequest eviction_request(const LeavingPod *pod) {
    return (KubeRequest){
        .verb = KUBE_CREATE,
        .kind = &kind_pod,
        .namespace = pod->namespace,
        .name = pod->name,
        .subresource = "eviction",
        .body = json_make("{'apiVersion': 'policy/v1', 'kind': 'Eviction', 'metadata': {'namespace': %s, 'name': %s},"
                          " 'deleteOptions': {'preconditions': {'uid': %s}}}",
                          pod->namespace, pod->name, pod->uid),
        .no_retry = true,
    };
}

/* A dry run, so that the plan knows of a refusal, and the status can name the budget behind it. */
static const char *eviction_refusal(Kube *kube, const LeavingPod *pod) {
    KubeRequest request = eviction_request(pod);
    request.server_dry_run = true;
    KubeReply reply = {0};
    Error err;
    int r = kube_call(kube, &request, &reply, &err);
    if (r >= 0 || r == KUBE_NOT_FOUND || r == KUBE_CONFLICT || kube_unreachable(r))
        return NULL;
    const cJSON *budget = json_find(json_get(json_from(reply.body), "details.causes"), "reason", "DisruptionBudget");
    return text_cut(text_or(json_string(budget, "message"), err.text), 512);
}

/* A failed list is left to the plan, so that the deadlines still hold. */
static void observe_pods(Pass *pass, const Situation *at, const Node *node, int64_t since, OwnPod own,
                         NodeDetail *detail) {
    KubeRequest request = {.kind = &kind_pod, .field_selector = arena_printf("spec.nodeName=%s", node->name)};
    ARENA_SCOPE(trees);
    cJSON *pods;
    Error err;
    int r = kube_list(pass->kube, &request, &pods, &err);
    LeavingPods selected = r < 0 ? (LeavingPods){0} : drain_select(pods, node, since, &at->nodes, own);

    ARENA_USE(pass_arena(pass));
    detail->pods_listed = r >= 0;
    detail->list_failure = r < 0 ? arena_strdup(err.text) : NULL;
    VEC_EACH(pod, &selected)
        VEC_PUSH(&detail->pods,
                 (LeavingPod){arena_strdup(pod->namespace), arena_strdup(pod->name), arena_strdup(pod->uid),
                              pod->terminating, pod->terminating ? NULL : eviction_refusal(pass->kube, pod)});
}

static int observe_server_version(Pass *pass, Situation *at, Error *err) {
    VEC_EACH(node, &at->nodes)
        if (node->control_plane)
            return 0;
    cJSON *version;
    int r = kube_fetch(pass->kube, &(KubeRequest){.path = "/version"}, &version, err);
    if (r >= 0)
        at->server_version = json_string(version, "gitVersion");
    return r;
}

int observe_turn(Pass *pass, OwnPod own, Situation *at, Error *err) {
    at->nodes = observe_nodes(pass->view);
    VEC_EACH(progress, &at->progress.nodes) {
        const Node *node = node_active(progress) ? nodes_find(&at->nodes, progress->name) : NULL;
        if (!node)
            continue;
        NodeDetail detail = {node->name, observe_report(pass->view, at->upgrade, node->name)};
        if (progress->phase == NODE_DRAINING && node->unschedulable)
            observe_pods(pass, at, node, progress->since, own, &detail);
        VEC_PUSH(&at->details, detail);
    }
    return at->progress.phase == PHASE_PENDING ? observe_server_version(pass, at, err) : 0;
}
