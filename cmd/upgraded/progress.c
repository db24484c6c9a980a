#include "progress.h"
#include "base/clock.h"
#include "base/text.h"
#include "kube/conditions.h"
#include <time.h>

#define START_TIME_FORMAT "%a %b %e %H:%M:%S UTC %Y"

static const char *const phase_names[] = {"Pending", "InProgress", "Success", "Failed"};
static const char *const node_phase_names[] = {"Draining", "InProgress", "Deleted", "Success", "Failed"};

const char *start_time_format(int64_t seconds) {
    time_t time = seconds;
    struct tm parts;
    char text[64];
    return gmtime_r(&time, &parts) && strftime(text, sizeof text, START_TIME_FORMAT, &parts) ? arena_strdup(text) : "";
}

int64_t start_time_parse(const char *text) {
    struct tm parts = {0};
    const char *rest = strptime(text_or(text, ""), START_TIME_FORMAT, &parts);
    int64_t seconds = rest && !*rest ? timegm(&parts) : 0;
    return MAX(seconds, 0);
}

static int index_of(const char *const *names, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++)
        if (text_equal(names[i], name))
            return (int)i;
    return -1;
}

static Phase read_phase(const char *name) {
    int index = index_of(phase_names, COUNT(phase_names), name);
    return index < 0 ? PHASE_PENDING : (Phase)index;
}

static bool shown_in_spec(NodePhase phase) {
    return phase != NODE_DRAINING && phase != NODE_DELETED;
}

static int compare_nodes(const void *a, const void *b) {
    return strcmp(((const NodeProgress *)a)->name, ((const NodeProgress *)b)->name);
}

void progress_sort(Progress *progress) {
    VEC_SORT(&progress->nodes, compare_nodes);
}

NodeProgress *progress_find(const Progress *progress, const char *name) {
    if (!name || progress->nodes.count == 0)
        return NULL;
    return bsearch(&(NodeProgress){.name = name}, progress->nodes.items, progress->nodes.count, sizeof(NodeProgress),
                   compare_nodes);
}

static Cause read_cause(const cJSON *holder) {
    return (Cause){json_string(holder, "reason"), json_string(holder, "message")};
}

static void read_spec_nodes(Progress *progress, const cJSON *spec_status) {
    JSON_EACH(item, json_get(spec_status, "nodeStatuses")) {
        int phase = index_of(node_phase_names, COUNT(node_phase_names), json_string(item, ""));
        if (item->string && phase >= 0 && shown_in_spec(phase))
            VEC_PUSH(&progress->nodes, (NodeProgress){.name = item->string, .phase = phase, .published = true});
    }
    progress_sort(progress);
}

static void read_status_nodes(Progress *progress, const cJSON *status) {
    VEC(NodeProgress) added = {0};
    JSON_EACH(item, json_get(status, "nodes")) {
        int phase = index_of(node_phase_names, COUNT(node_phase_names), json_string(item, "phase"));
        if (!item->string || phase < 0)
            continue;
        NodeProgress *known = progress_find(progress, item->string);
        NodeProgress node = {.name = item->string,
                             .phase = phase,
                             .control_plane = json_bool(item, "controlPlane", false),
                             .published = known && known->phase == (NodePhase)phase,
                             .since = time_parse(json_string(item, "since")),
                             .cause = read_cause(item)};
        if (!known)
            VEC_PUSH(&added, node);
        else if (node.phase >= known->phase)
            *known = node;
    }
    VEC_EACH(node, &added)
        VEC_PUSH(&progress->nodes, *node);
    progress_sort(progress);
}

Progress progress_read(const cJSON *object) {
    const cJSON *status = json_get(object, "status"), *spec_status = json_get(object, "spec.status");
    Phase own = read_phase(json_string(status, "phase")), spec = read_phase(json_string(spec_status, "clusterStatus"));
    Progress progress = {
        .phase = phase_final(spec) ? spec : MAX(own, spec),
        .sealed = phase_final(spec),
        .current_node = json_string(spec_status, "currentNode"),
    };
    if (progress.phase == own)
        progress.cause = read_cause(status);
    else
        progress.cause = cause("Recorded", "spec.status.clusterStatus says %s", phase_names[spec]);
    progress.accepted = condition_truth(status, "Accepted") == TRUTH_TRUE || own != progress.phase;
    read_spec_nodes(&progress, spec_status);
    read_status_nodes(&progress, status);
    progress.waiting = json_int(status, "waitingNodes", 0);

    NodeProgress *current = progress_find(&progress, progress.current_node);
    int64_t started = start_time_parse(json_string(spec_status, "currentStartTime"));
    if (current && current->phase == NODE_UPGRADING && started)
        current->since = started;
    return progress;
}

static const char *time_or_null(int64_t seconds) {
    return seconds ? time_format(seconds) : NULL;
}

/* A node that succeeded needs no entry once spec.status has it. */
static cJSON *render_nodes(const Progress *progress) {
    cJSON *nodes = cJSON_CreateObject();
    int messages = 0;
    VEC_EACH(node, &progress->nodes) {
        if (node->phase == NODE_SUCCESS && (node->published || progress->sealed))
            continue;
        bool keep_message = node_active(node) || (node->cause.message && messages++ < KEPT_MESSAGE_LIMIT);
        cJSON *entry =
            json_make("{'phase': %s, 'since': %s, 'reason': %s, 'message': %s}", node_phase_names[node->phase],
                      time_or_null(node->since), node->cause.reason, keep_message ? node->cause.message : NULL);
        if (node->control_plane)
            json_set(entry, "controlPlane", cJSON_CreateTrue());
        cJSON_AddItemToObject(nodes, node->name, entry);
    }
    return json_first(nodes) ? nodes : NULL;
}

static void render_conditions(const Progress *progress, cJSON *status, int64_t generation, int64_t now) {
    Cause why = progress->cause;
    const char *reason = text_or(why.reason, phase_names[progress->phase]);
    bool failed = progress->phase == PHASE_FAILED, complete = progress->phase == PHASE_SUCCESS;
    const Condition conditions[] = {
        progress->accepted ? (Condition){"Accepted", TRUTH_TRUE, "Accepted"}
                           : (Condition){"Accepted", failed ? TRUTH_FALSE : TRUTH_UNKNOWN, reason, why.message},
        {"Progressing", progress->advancing, reason, why.message},
        {"Complete", complete, reason, complete ? why.message : NULL},
        {"Failed", failed, reason, failed ? why.message : NULL},
    };
    ARRAY_EACH(condition, conditions)
        condition_set(status, *condition, generation, now);
}

cJSON *progress_status(const Progress *progress, const cJSON *object, int64_t now) {
    long long upgraded = 0, failed = 0, generation = json_int(object, "metadata.generation", 0);
    VEC_EACH(node, &progress->nodes) {
        upgraded += node->phase == NODE_SUCCESS;
        failed += node->phase == NODE_FAILED;
    }
    cJSON *status = json_make("{'observedGeneration': %lld, 'phase': %s, 'reason': %s, 'message': %s,"
                              " 'upgradedNodes': %lld, 'failedNodes': %lld, 'waitingNodes': %lld,"
                              " 'conditions': %p, 'unreportedNodes': %p}",
                              generation, phase_names[progress->phase], progress->cause.reason, progress->cause.message,
                              upgraded, failed, (long long)progress->waiting, json_get(object, "status.conditions"),
                              json_get(object, "status.unreportedNodes"));
    json_set(status, "nodes", render_nodes(progress));
    render_conditions(progress, status, generation, now);
    return status;
}

/* The current node stays so until it is done, as the original's agent drops its trigger otherwise. */
static const NodeProgress *choose_current(const Progress *progress) {
    const NodeProgress *current = progress_find(progress, progress->current_node);
    if (current && current->phase == NODE_UPGRADING)
        return current;
    VEC_EACH(node, &progress->nodes)
        if (node->phase == NODE_UPGRADING)
            return node;
    return NULL;
}

cJSON *progress_spec_status(const Progress *progress, const cJSON *object) {
    if (progress->sealed || progress->phase == PHASE_PENDING)
        return NULL;
    cJSON *nodes = cJSON_CreateObject();
    VEC_EACH(node, &progress->nodes)
        if (shown_in_spec(node->phase))
            cJSON_AddStringToObject(nodes, node->name, node_phase_names[node->phase]);
    const NodeProgress *current = choose_current(progress);
    cJSON *status =
        json_make("{'clusterStatus': %s, 'currentNode': %s, 'currentStartTime': %s}", phase_names[progress->phase],
                  current ? current->name : "", current ? start_time_format(current->since) : "");
    json_set(status, "nodeStatuses", nodes);
    return json_equal(status, json_get(object, "spec.status")) ? NULL : status;
}
