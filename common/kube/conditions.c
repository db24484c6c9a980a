/* Standard status conditions. An entry keeps its place in the list, and entries of other types are never touched. */
#include "kube/conditions.h"

#include "base/clock.h"
#include "base/text.h"

enum { MESSAGE_LIMIT = 32 << 10 };

static const char *const truth_names[] = {[TRUTH_FALSE] = "False", [TRUTH_TRUE] = "True", [TRUTH_UNKNOWN] = "Unknown"};

cJSON *condition_find(const cJSON *status, const char *type) {
    return json_find(json_member(status, "conditions"), "type", type);
}

Truth condition_truth(const cJSON *status, const char *type) {
    const char *name = json_string(condition_find(status, type), "status");
    if (text_equal(name, truth_names[TRUTH_TRUE]))
        return TRUTH_TRUE;
    return text_equal(name, truth_names[TRUTH_FALSE]) ? TRUTH_FALSE : TRUTH_UNKNOWN;
}

/* An absent member equals an empty text, because some servers leave empty ones out. */
static bool update_text(cJSON *entry, const char *key, const char *text) {
    bool changed = !text_equal(json_string(entry, key), text);
    if (changed)
        json_set_string(entry, key, text);
    return changed;
}

bool condition_set(cJSON *status, Condition condition, int64_t generation, int64_t now) {
    cJSON *entry = condition_find(status, condition.type);
    if (!entry) {
        entry = json_make("{'type': %s, 'message': ''}", condition.type);
        cJSON_AddItemToArray(json_ensure_array(status, "conditions"), entry);
    }
    bool changed = update_text(entry, "status", truth_names[condition.status]);
    if (changed || !json_string(entry, "lastTransitionTime")) {
        json_set_string(entry, "lastTransitionTime", time_format(now));
        changed = true;
    }
    changed |= update_text(entry, "reason", condition.reason);
    changed |= update_text(entry, "message", text_cut(text_or(condition.message, ""), MESSAGE_LIMIT));
    if (json_int(entry, "observedGeneration", 0) != generation) {
        json_set_member(entry, "observedGeneration", generation ? json_new_int(generation) : NULL);
        changed = true;
    }
    return changed;
}

bool condition_remove(cJSON *status, const char *type) {
    cJSON *entry = condition_find(status, type);
    if (entry)
        cJSON_DetachItemViaPointer(json_member(status, "conditions"), entry);
    return entry != NULL;
}
