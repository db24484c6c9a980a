#include "fleet.h"
#include "base/text.h"
#include "containership/names.h"

#define UNLESS_FORCED ", or set spec.force in a new upgrade"

static int compare_name(const void *name, const void *node) {
    return strcmp(name, ((const Node *)node)->name);
}

Node *nodes_find(const Nodes *nodes, const char *name) {
    return name && nodes->count ? bsearch(name, nodes->items, nodes->count, sizeof(Node), compare_name) : NULL;
}

const char *node_cloud_id(const char *name, JsonText labels) {
    return text_or(scan_string(scan_member(labels, NODE_ID_LABEL)), name);
}

JsonText node_labels(const Node *node) {
    return (JsonText){node->labels, node->labels ? strlen(node->labels) : 0};
}

bool node_selected(const Node *node, const Upgrade *upgrade) {
    return node->managed && selector_matches_text(&upgrade->selector, node_labels(node));
}

static bool same_release(const char *text, const Version *target) {
    Version found;
    return version_parse(text, &found, NULL) == 0 && found.major == target->major && found.minor == target->minor &&
           found.patch == target->patch;
}

const char *node_behind(const Node *node, const Upgrade *upgrade) {
    if (!upgrade_reached(upgrade, node->version))
        return "the kubelet";
    VEC_EACH(component, &node->components)
        if (component->version && !same_release(component->version, &upgrade->target))
            return component->name;
    return NULL;
}

const char *node_unready(const Node *node) {
    if (!node->ready)
        return "the Node";
    VEC_EACH(component, &node->components)
        if (component->unready)
            return component->name;
    return NULL;
}

/* A number that rises by one with each minor release; -1 if unknown. */
static int64_t minor_release(const char *text) {
    Version version;
    return version_parse(text_or(text, ""), &version, NULL) < 0 ? -1 : ((int64_t)version.major << 32) + version.minor;
}

/* One side of the comparison between workers and the control plane, as it will be after the upgrade. */
typedef struct Outcome {
    const char *name, *version;
    int64_t release;
} Outcome;

static Outcome outcome_if_left(const Node *node) {
    const char *version = node->version;
    VEC_EACH(component, &node->components)
        if (component->version && text_equal(component->name, "kube-apiserver"))
            version = component->version;
    return (Outcome){node->name, version, minor_release(version)};
}

static Cause check_order(Outcome worker, Outcome control_plane) {
    if (control_plane.release < 0 || worker.release <= control_plane.release)
        return (Cause){0};
    return cause("VersionSkew",
                 "worker %s (%s) would be ahead of the control plane (%s, %s); keep the control plane the newer of the "
                 "two" UNLESS_FORCED,
                 worker.name, worker.version, control_plane.name, control_plane.version);
}

static Cause check_skew(const Nodes *nodes, const Upgrade *upgrade, const char *server_version) {
    const int64_t target = minor_release(upgrade->target_text);
    Outcome none = {.release = -1}, moved_worker = none, moved_control_plane = none, newest_worker = none;
    Outcome distant_control_plane = none;
    Outcome oldest_control_plane = {"the API server", server_version, minor_release(server_version)};
    VEC_EACH(node, nodes) {
        if (node_selected(node, upgrade) && node_behind(node, upgrade)) {
            int64_t from = minor_release(node->version);
            if (from >= 0 && llabs(target - from) > 1)
                return cause("VersionSkew",
                             "node %s is at %s, so %s skips a minor version; go one at a time" UNLESS_FORCED,
                             node->name, node->version, upgrade->target_text);
            Outcome *moved = node->control_plane ? &moved_control_plane : &moved_worker;
            if (!moved->name)
                *moved = (Outcome){node->name, upgrade->target_text, target};
            continue;
        }
        Outcome left = outcome_if_left(node);
        if (node->control_plane && left.release >= 0 && llabs(target - left.release) > 1)
            distant_control_plane = left;
        if (!node->control_plane && left.release > newest_worker.release)
            newest_worker = left;
        if (node->control_plane && left.release >= 0 &&
            (oldest_control_plane.release < 0 || left.release < oldest_control_plane.release))
            oldest_control_plane = left;
    }
    if (moved_control_plane.name && distant_control_plane.name)
        return cause("VersionSkew",
                     "control plane nodes %s (%s) and %s (%s) would be over one minor version apart; bring them to one "
                     "version first" UNLESS_FORCED,
                     moved_control_plane.name, moved_control_plane.version, distant_control_plane.name,
                     distant_control_plane.version);
    Cause problem = check_order(moved_worker, oldest_control_plane);
    return problem.reason ? problem : check_order(newest_worker, moved_control_plane);
}

Cause fleet_objection(const Nodes *nodes, const Upgrade *upgrade, const char *server_version) {
    VEC_EACH(node, nodes)
        if (node_selected(node, upgrade))
            return upgrade->force ? (Cause){0} : check_skew(nodes, upgrade, server_version);
    return cause("NoNodes", "no Node is selected; a Node needs the label " MANAGED_SELECTOR "%s%s",
                 upgrade->selector.count ? ", and must match " : "",
                 text_cut(selector_format(&upgrade->selector), 512));
}
