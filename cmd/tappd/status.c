#include "status.h"

#include "base/text.h"
#include "kube/conditions.h"
#include "tapp/names.h"

#define STATES_FIELD "statuses"
#define ATTEMPTS_FIELD "attempts"

static const char *const state_names[STATE_COUNT] = {
    [STATE_ABSENT] = "",           [STATE_NOT_CREATED] = "NotCreated",
    [STATE_PENDING] = "Pending",   [STATE_RUNNING] = "Running",
    [STATE_UPDATING] = "Updating", [STATE_POD_FAILED] = "PodFailed",
    [STATE_POD_SUCC] = "PodSucc",  [STATE_KILLING] = "Killing",
    [STATE_KILLED] = "Killed",     [STATE_FAILED] = "Failed",
    [STATE_SUCC] = "Succ",         [STATE_UNKNOWN] = "Unknown",
};

const char *state_name(State state) {
    return state_names[state];
}

static State state_parse(JsonText text) {
    for (State state = STATE_NOT_CREATED; state < STATE_COUNT; state++)
        if (scan_is(text, state_names[state]))
            return state;
    return STATE_UNKNOWN;
}

static Memory *memory_for(SavedStatus *saved, int id) {
    if (id >= saved->count) {
        int count = MIN(MAX(id + 1, 2 * saved->count), REPLICA_LIMIT);
        Memory *larger = arena_array((size_t)count, sizeof *larger);
        if (saved->count > 0)
            memcpy(larger, saved->memories, (size_t)saved->count * sizeof *larger);
        saved->memories = larger;
        saved->count = count;
    }
    return &saved->memories[id];
}

static void read_map(SavedStatus *saved, const char *field, JsonText map) {
    bool states = text_equal(field, STATES_FIELD);
    SCAN_EACH(entry, map) {
        const char *key = scan_string(entry.key);
        int id = id_parse(key);
        if (id >= 0 && states)
            memory_for(saved, id)->state = state_parse(entry.value);
        else if (id >= 0)
            memory_for(saved, id)->attempt = (uint8_t)scan_int(entry.value, 0);
        else if (key)
            cJSON_AddNullToObject(json_ensure_object(saved->strays, field), key);
    }
}

SavedStatus status_read(const char *text) {
    SavedStatus saved = {.summary = cJSON_CreateObject(), .strays = cJSON_CreateObject()};
    SCAN_EACH(member, ((JsonText){text, text ? strlen(text) : 0})) {
        const char *field = scan_string(member.key);
        if (text_equal(field, STATES_FIELD) || text_equal(field, ATTEMPTS_FIELD))
            read_map(&saved, field, member.value);
        else if (field)
            json_set_member(saved.summary, field, json_from(member.value));
    }
    return saved;
}

bool status_reports(const SavedStatus *saved, const Problem *problem) {
    const cJSON *stalled = condition_find(saved->summary, TAPP_STALLED);
    return text_equal(json_string(stalled, "reason"), problem->reason) &&
           text_equal(json_string(stalled, "message"), problem->message);
}

static void patch_entry(cJSON *patch, const char *field, int id, cJSON *value) {
    cJSON_AddItemToObject(json_ensure_object(patch, field), arena_printf("%d", id), value);
}

static void patch_maps(cJSON *patch, const SavedStatus *saved, const Report *report) {
    JSON_EACH(map, saved->strays)
        json_set_member(patch, map->string, json_copy(map));
    for (int id = 0; id < MAX(saved->count, report->count); id++) {
        Memory before = id < saved->count ? saved->memories[id] : (Memory){0};
        Memory after = id < report->count ? report->plan->memories[id] : (Memory){0};
        if (after.state != before.state)
            patch_entry(patch, STATES_FIELD, id,
                        after.state ? cJSON_CreateString(state_names[after.state]) : cJSON_CreateNull());
        if (after.attempt != before.attempt)
            patch_entry(patch, ATTEMPTS_FIELD, id, after.attempt ? json_new_int(after.attempt) : cJSON_CreateNull());
    }
}

static Condition progress_of(const Spec *spec, const Plan *plan) {
    const char *counts = arena_printf("%d of %d instances are updated, and %d are available", plan->updated,
                                      plan->wanted, plan->available);
    bool moving = plan->available < plan->wanted || plan->outdated > plan->held || plan->leaving > 0;
    if (spec->paused && plan->held > 0)
        return (Condition){TAPP_PROGRESSING, TRUTH_FALSE, TAPP_PAUSED, counts};
    if (moving)
        return (Condition){TAPP_PROGRESSING, TRUTH_TRUE, TAPP_ROLLING_OUT, counts};
    return (Condition){TAPP_PROGRESSING, TRUTH_FALSE, plan->held > 0 ? TAPP_PARTITIONED : TAPP_COMPLETE, counts};
}

static Condition readiness_of(const Plan *plan, Condition progress) {
    if (plan->app_state == STATE_FAILED)
        return (Condition){TAPP_READY, TRUTH_FALSE, "Failed", "the app has finished, and an instance failed"};
    bool ready = progress.status == TRUTH_FALSE && !text_equal(progress.reason, TAPP_PAUSED);
    return (Condition){TAPP_READY, ready, progress.reason};
}

static Condition availability_of(const Spec *spec, const Plan *plan) {
    int floor = MAX(plan->wanted - budget_of(spec->rolling_budget, plan->wanted), MIN(plan->wanted, 1));
    bool enough = plan->available >= floor;
    return (Condition){TAPP_AVAILABLE, enough, enough ? "MinimumReplicasAvailable" : "MinimumReplicasUnavailable"};
}

static void set_counts(cJSON *status, const Report *report) {
    const Plan *plan = report->plan;
    json_merge(status, json_make("{'replicas': %d, 'readyReplicas': %d, 'availableReplicas': %d,"
                                 " 'updatedReplicas': %d, 'appStatus': %s, 'scaleLabelSelector': %s}",
                                 plan->present, plan->ready, plan->available, plan->updated,
                                 state_names[plan->app_state], report->spec->selector_text));
    json_set_string(status, "currentRevision", report->current_revision);
    json_set_string(status, "updateRevision", report->update_revision);
}

static void set_conditions(cJSON *status, const Report *report) {
    const Problem *problem = &report->problem;
    Condition ready = {TAPP_READY, TRUTH_FALSE, problem->reason, problem->message};
    if (report->plan) {
        Condition progress = progress_of(report->spec, report->plan);
        ready = problem->reason ? ready : readiness_of(report->plan, progress);
        condition_set(status, availability_of(report->spec, report->plan), report->generation, report->now);
        condition_set(status, progress, report->generation, report->now);
    }
    condition_set(status, ready, report->generation, report->now);
    if (problem->reason)
        condition_set(status, (Condition){TAPP_STALLED, TRUTH_TRUE, problem->reason, problem->message},
                      report->generation, report->now);
    else
        condition_remove(status, TAPP_STALLED);
}

cJSON *status_patch(const SavedStatus *saved, const Report *report) {
    cJSON *status = json_copy(saved->summary);
    if (report->observed)
        json_set(status, "observedGeneration", json_new_int(report->generation));
    if (report->plan)
        set_counts(status, report);
    set_conditions(status, report);
    cJSON *changes = json_diff(saved->summary, status);
    changes = changes ? changes : cJSON_CreateObject();
    if (report->plan)
        patch_maps(changes, saved, report);
    if (!json_first(changes))
        return NULL;
    cJSON *patch = cJSON_CreateObject();
    json_set(patch, "status", changes);
    return patch;
}
