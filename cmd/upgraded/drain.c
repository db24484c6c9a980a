#include "drain.h"
#include "base/clock.h"
#include "base/text.h"
#include "kube/kind.h"

static bool tolerates(const cJSON *pod, const cJSON *taint) {
    JSON_EACH(toleration, json_get(pod, "spec.tolerations")) {
        const char *key = json_string(toleration, "key"), *effect = json_string(toleration, "effect");
        if ((text_empty(key) || text_equal(key, json_string(taint, "key"))) &&
            (text_empty(effect) || text_equal(effect, json_string(taint, "effect"))) &&
            (text_equal(json_string(toleration, "operator"), "Exists") ||
             text_equal(json_string(toleration, "value"), json_string(taint, "value"))))
            return true;
    }
    return false;
}

static bool can_host(const Node *node, const cJSON *pod) {
    if (!node->ready || node->unschedulable)
        return false;
    JSON_EACH(wanted, json_get(pod, "spec.nodeSelector"))
        if (!scan_is(scan_member(node_labels(node), wanted->string), text_or(json_string(wanted, ""), "")))
            return false;
    JSON_EACH(taint, json_from((JsonText){node->taints, node->taints ? strlen(node->taints) : 0}))
        if (!text_equal(json_string(taint, "effect"), "PreferNoSchedule") && !tolerates(pod, taint))
            return false;
    return true;
}

/* Where only the scheduler could tell, the answer is no. */
static bool can_move(const cJSON *pod, const Node *from, const Nodes *nodes) {
    if (!object_controller(pod))
        return false;
    JSON_EACH(affinity, json_get(pod, "spec.affinity"))
        if (json_get(affinity, "requiredDuringSchedulingIgnoredDuringExecution"))
            return false;
    VEC_EACH(node, nodes)
        if (!text_equal(node->name, from->name) && can_host(node, pod))
            return true;
    return false;
}

static bool stays(const cJSON *pod, int64_t since) {
    const char *phase = json_string(pod, "status.phase");
    if (text_equal(phase, "Succeeded") || text_equal(phase, "Failed") ||
        object_annotation(pod, "kubernetes.io/config.mirror") ||
        text_equal(json_string(object_controller(pod), "kind"), "DaemonSet"))
        return true;
    /* It came in spite of the cordon, and so would its replacement. */
    return time_parse(json_string(pod, "metadata.creationTimestamp")) > since &&
           tolerates(pod, json_make("{'key': 'node.kubernetes.io/unschedulable', 'effect': 'NoSchedule'}"));
}

static LeavingPod leaving(const cJSON *pod) {
    ObjectRef ref = object_ref(&kind_pod, pod);
    return (LeavingPod){ref.namespace, ref.name, ref.uid, json_get(pod, "metadata.deletionTimestamp")};
}

LeavingPods drain_select(const cJSON *pods, const Node *node, int64_t since, const Nodes *nodes, OwnPod own) {
    LeavingPods selected = {0};
    const cJSON *own_pod = NULL;
    JSON_EACH(pod, pods) {
        if (stays(pod, since))
            continue;
        LeavingPod item = leaving(pod);
        if (text_equal(item.name, own.name) && (!own.namespace || text_equal(item.namespace, own.namespace)))
            own_pod = pod;
        else
            VEC_PUSH(&selected, item);
    }
    if (selected.count == 0 && own_pod && can_move(own_pod, node, nodes))
        VEC_PUSH(&selected, leaving(own_pod));
    return selected;
}

Cause drain_explain(const LeavingPods *pods) {
    VEC_EACH(pod, pods)
        if (pod->refusal)
            return cause("DrainBlocked", "pod %s/%s cannot be evicted: %s", pod->namespace, pod->name, pod->refusal);
    return cause("Draining", "pod %s/%s has not left yet", pods->items[0].namespace, pods->items[0].name);
}
