#include "tapp/rollout.h"

#include "base/text.h"
#include "kube/conditions.h"

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool is_listed(const Strings *sorted, const char *name) {
    return bsearch(&name, sorted->items, sorted->count, sizeof name, compare_texts) != NULL;
}

cJSON *tapp_revision_data(const cJSON *spec) {
    const char *fallback = text_or(json_string(spec, "defaultTemplateName"), TAPP_DEFAULT_TEMPLATE);
    const cJSON *pins = json_member(spec, "templates"), *pool = json_member(spec, "templatePool");
    Strings named = {0};
    VEC_PUSH(&named, fallback);
    JSON_EACH(pin, pins)
        VEC_PUSH(&named, text_or(cJSON_GetStringValue(pin), ""));
    strings_sort(&named);

    cJSON *used = cJSON_CreateObject();
    JSON_EACH(entry, cJSON_IsObject(pool) ? pool : NULL)
        if (is_listed(&named, entry->string) && !text_equal(entry->string, TAPP_DEFAULT_TEMPLATE))
            cJSON_AddItemToObject(used, entry->string, json_copy(entry));
    return json_make("{'spec': {'defaultTemplateName': %s, 'template': %p, 'templatePool': %p, 'templates': %p}}",
                     fallback, is_listed(&named, TAPP_DEFAULT_TEMPLATE) ? json_member(spec, "template") : NULL,
                     json_first(used) ? used : NULL, json_first(pins) ? pins : NULL);
}

cJSON *tapp_revision_restore(const cJSON *spec, const cJSON *data) {
    const cJSON *saved = json_member(data, "spec"), *pool = json_member(saved, "templatePool");
    cJSON *restored = cJSON_IsObject(spec) ? json_copy(spec) : cJSON_CreateObject();
    const char *fallback = text_or(json_string(saved, "defaultTemplateName"), TAPP_DEFAULT_TEMPLATE);
    if (!text_equal(fallback, text_or(json_string(spec, "defaultTemplateName"), TAPP_DEFAULT_TEMPLATE)))
        json_set_string(restored, "defaultTemplateName", fallback);
    json_set(restored, "templates", json_copy(json_member(saved, "templates")));
    if (json_member(saved, "template"))
        json_set(restored, "template", json_copy(json_member(saved, "template")));
    JSON_EACH(entry, cJSON_IsObject(pool) ? pool : NULL)
        json_set_member(json_ensure_object(restored, "templatePool"), entry->string, json_copy(entry));
    return restored;
}

RolloutState tapp_rollout_state(const cJSON *tapp, const char **message) {
    const cJSON *status = json_member(tapp, "status"), *progressing = condition_find(status, TAPP_PROGRESSING);
    *message = "";
    if (json_int(status, "observedGeneration", 0) < json_int(tapp, "metadata.generation", 0))
        return ROLLOUT_UNOBSERVED;
    if (condition_truth(status, TAPP_STALLED) == TRUTH_TRUE) {
        *message = text_or(json_string(condition_find(status, TAPP_STALLED), "message"), "");
        return ROLLOUT_STALLED;
    }
    if (!progressing)
        return ROLLOUT_UNOBSERVED;
    *message = text_or(json_string(progressing, "message"), "");
    if (condition_truth(status, TAPP_PROGRESSING) == TRUTH_TRUE)
        return ROLLOUT_MOVING;
    return text_equal(json_string(progressing, "reason"), TAPP_PAUSED) ? ROLLOUT_PAUSED : ROLLOUT_DONE;
}
