/* A three-way merge of the live object, what was last applied, and what is wanted. */
#include "objects/merge.h"

#include "base/quantity.h"
#include "base/text.h"
#include "kube/kind.h"
#include "model/data.h"
#include "model/names.h"

enum { PATHS_SHOWN = 4 };

cJSON *last_applied(const cJSON *object) {
    const char *text = object_annotation(object, LAST_APPLIED);
    return text ? json_from((JsonText){text, strlen(text)}) : NULL;
}

cJSON *essence(const cJSON *value) {
    if (!value || cJSON_IsNull(value) || cJSON_IsFalse(value) || (cJSON_IsString(value) && !*value->valuestring))
        return NULL;
    if (!cJSON_IsObject(value) && !cJSON_IsArray(value))
        return json_copy(value);
    bool quantities = text_equal(value->string, "limits") || text_equal(value->string, "requests");
    cJSON *copy = cJSON_IsArray(value) ? cJSON_CreateArray() : cJSON_CreateObject();
    JSON_EACH(child, value) {
        Quantity quantity;
        cJSON *kept = essence(child);
        if (kept && quantities && quantity_parse(json_string(kept, "") ?: json_print(kept), &quantity, NULL) == 0) {
            /* The API server rounds up to thousandths. */
            uint64_t thousandths = (quantity.billionths + 999999) / 1000000;
            quantity = (Quantity){quantity.units + thousandths / 1000, thousandths % 1000 * 1000000};
            kept = cJSON_CreateString(quantity_format(&quantity));
        }
        if (cJSON_IsArray(value))
            cJSON_AddItemToArray(copy, kept);
        else
            json_set_member(copy, child->string, kept);
    }
    return copy->child ? copy : NULL;
}

static bool same_essence(const cJSON *a, const cJSON *b) {
    return json_equal(a, b) || json_equal(essence(a), essence(b));
}

static bool all_named(const cJSON *list) {
    JSON_EACH(item, list)
        if (!json_string(item, "name"))
            return false;
    return true;
}

static const cJSON *namesake(const cJSON *list, const cJSON *item) {
    return json_find(list, "name", json_string(item, "name"));
}

static cJSON *merge(const cJSON *live, const cJSON *base, const cJSON *wanted);

/* A volume or a variable has exactly one source, so it is ours as a whole. */
static cJSON *merge_item(const char *list, const cJSON *live, const cJSON *base, const cJSON *wanted) {
    cJSON *merged = merge(live, base, wanted);
    bool whole = text_equal(list, "volumes") || text_equal(list, "env");
    return whole && !same_essence(merged, live) ? json_copy(wanted) : merged;
}

/* Items that others added stay. So does the order, unless one of ours is missing. */
static cJSON *merge_named(const cJSON *live, const cJSON *base, const cJSON *wanted) {
    bool complete = true;
    JSON_EACH(item, wanted)
        complete &= namesake(live, item) != NULL;
    cJSON *list = cJSON_CreateArray();
    JSON_EACH(item, complete ? NULL : wanted)
        cJSON_AddItemToArray(list, merge_item(live->string, namesake(live, item), namesake(base, item), item));
    JSON_EACH(item, live) {
        const cJSON *ours = namesake(wanted, item);
        /* A second mount of one of our volumes is someone else's. */
        bool repeated = ours && namesake(live, item) != item && text_equal(live->string, "volumeMounts");
        if (ours && complete && !repeated)
            cJSON_AddItemToArray(list, merge_item(live->string, item, namesake(base, item), ours));
        else if (repeated || (!ours && !namesake(base, item)))
            cJSON_AddItemToArray(list, json_copy(item));
    }
    return list;
}

static cJSON *merge_members(const cJSON *live, const cJSON *base, const cJSON *wanted) {
    cJSON *object = json_copy(live);
    JSON_EACH(old, cJSON_IsObject(base) ? base : NULL) {
        const cJSON *found = json_member(live, old->string);
        if (json_member(wanted, old->string) || !found || !essence(old))
            continue;
        bool shared = text_equal(old->string, "annotations") || text_equal(old->string, "nodeSelector");
        json_set_member(object, old->string, shared ? merge_members(found, old, NULL) : NULL);
    }
    JSON_EACH(member, wanted)
        json_set_member(object, member->string,
                        merge(json_member(live, member->string), json_member(base, member->string), member));
    return object;
}

static cJSON *merge(const cJSON *live, const cJSON *base, const cJSON *wanted) {
    if (cJSON_IsObject(live) && cJSON_IsObject(wanted))
        return merge_members(live, base, wanted);
    if (cJSON_IsArray(live) && cJSON_IsArray(wanted) && all_named(live) && all_named(wanted))
        return merge_named(live, base, wanted);
    return json_copy(wanted);
}

static void annotate(cJSON *object, const char *key, const char *value) {
    json_set_member(json_ensure_object(object, "metadata.annotations"), key, cJSON_CreateString(value));
}

static void note_pod_spec(cJSON *object, const cJSON *wanted) {
    cJSON *template = json_get(object, "spec.template");
    if (template)
        annotate(template, LAST_APPLIED, json_print(json_get(wanted, "spec.template.spec")));
}

cJSON *object_for_create(const cJSON *wanted) {
    cJSON *object = json_copy(wanted);
    annotate(object, LAST_APPLIED, json_print(json_get(wanted, "spec") ?: json_get(wanted, "data")));
    note_pod_spec(object, wanted);
    return object;
}

/* Of what was last applied, the part that we may take away again. A DaemonSet's also holds server defaults. */
static cJSON *removable(const cJSON *live) {
    cJSON *base = last_applied(live);
    if (!cJSON_IsObject(base))
        return NULL;
    json_set_member(base, "revisionHistoryLimit", NULL);
    cJSON *annotations = json_get(base, "template.metadata.annotations");
    if (cJSON_IsObject(annotations))
        json_set_member(annotations, LAST_APPLIED, NULL);
    return base;
}

static cJSON *merged_spec(const cJSON *live, const cJSON *base, const cJSON *wanted) {
    cJSON *spec = merge(json_get(live, "spec"), base, json_get(wanted, "spec"));
    if (text_equal(json_string(spec, "strategy.type"), "Recreate"))
        json_set(spec, "strategy.rollingUpdate", NULL);
    if (json_get(live, "spec.selector.matchLabels"))
        json_set(spec, "selector", json_copy(json_get(live, "spec.selector")));
    return spec;
}

/* `wanted` as cloudpods-operator would have it, or NULL if that is the same or the object has moved on. */
static cJSON *without_new_toleration(const cJSON *base, const cJSON *wanted) {
    const cJSON *usual = data_get(DATA_CATALOGUE, "tolerations");
    if (!base || !json_equal(json_get(wanted, "spec.template.spec.tolerations"), usual) ||
        json_equal(json_get(base, "template.spec.tolerations"), usual))
        return NULL;
    cJSON *older = json_copy(wanted);
    cJSON_DetachItemFromArray(json_get(older, "spec.template.spec.tolerations"), cJSON_GetArraySize(usual) - 1);
    return older;
}

cJSON *object_merged(const cJSON *live, const cJSON *wanted) {
    const cJSON *base = removable(live), *template = json_get(live, "spec.template");
    const cJSON *older = without_new_toleration(base, wanted);
    cJSON *spec = older ? merged_spec(live, base, older) : NULL;
    if (older && same_essence(json_get(spec, "template"), template))
        wanted = older;
    else
        spec = merged_spec(live, base, wanted);

    cJSON *metadata = merge(json_get(live, "metadata"), NULL,
                            json_make("{'labels': %p, 'annotations': %p}", json_get(wanted, "metadata.labels"),
                                      json_get(wanted, "metadata.annotations")));
    if (same_essence(spec, json_get(live, "spec")) && same_essence(metadata, json_get(live, "metadata")))
        return NULL;
    bool restarts = !same_essence(json_get(spec, "template"), template);
    if (template && !restarts)
        json_set(spec, "template", json_copy(template));
    cJSON *object = json_copy(live);
    json_set(object, "spec", spec);
    json_set(object, "metadata", metadata);
    annotate(object, LAST_APPLIED, json_print(json_get(wanted, "spec")));
    if (!object_annotation(wanted, UNLIMITED_ANNOTATION))
        json_set_member(json_get(object, "metadata.annotations"), UNLIMITED_ANNOTATION, NULL);
    if (restarts)
        note_pod_spec(object, wanted);
    return object;
}

static void collect_paths(const cJSON *a, const cJSON *b, const char *path, Strings *paths) {
    if (json_equal(a, b) || text_ends_with(path, LAST_APPLIED))
        return;
    bool objects = cJSON_IsObject(a) && cJSON_IsObject(b);
    if (!objects && !(cJSON_IsArray(a) && cJSON_IsArray(b) && all_named(a) && all_named(b))) {
        strings_add_once(paths, path);
        return;
    }
    const cJSON *sides[] = {a, b};
    ARRAY_EACH(side, sides) {
        JSON_EACH(child, *side) {
            if (objects)
                collect_paths(json_member(a, child->string), json_member(b, child->string),
                              arena_printf("%s%s%s", path, *path ? "." : "", child->string), paths);
            else
                collect_paths(namesake(a, child), namesake(b, child),
                              arena_printf("%s[%s]", path, json_string(child, "name")), paths);
        }
    }
}

const char *differing_paths(const cJSON *a, const cJSON *b) {
    Strings paths = {0};
    collect_paths(essence(a), essence(b), "", &paths);
    bool more = paths.count > PATHS_SHOWN;
    paths.count = MIN(paths.count, (size_t)PATHS_SHOWN);
    return arena_printf("%s%s", strings_join(&paths, ", "), more ? " and more" : "");
}
