#include "sync/plan.h"
#include "base/hash.h"
#include "base/text.h"
#include "kube/names.h"
#include "secrets.h"

#define REFERENCE "credentialsSecretRef"
#define SECRET_PREFIX "watchbill-credentials-"

const char *credentials_secret_name(const char *id) {
    return name_fit_subdomain(arena_printf(SECRET_PREFIX "%s", id), SUBDOMAIN_LIMIT);
}

static cJSON *history_read(const char *history) {
    cJSON *entries = record_json(history);
    return cJSON_IsArray(entries) ? entries : cJSON_CreateArray();
}

const char *history_append(const char *history, const cJSON *spec) {
    cJSON *entries = history_read(history);
    bool fits = spec && strlen(json_print(spec)) < HISTORY_SIZE_LIMIT / 2;
    cJSON_AddItemToArray(
        entries, fits ? json_copy(spec)
                      : json_make("{'version': %s}", text_cut(text_or(json_string(spec, "version"), ""), 1024)));
    for (int count = cJSON_GetArraySize(entries);
         count > HISTORY_ENTRY_LIMIT || (count > 1 && strlen(json_print(entries)) > HISTORY_SIZE_LIMIT); count--)
        cJSON_DetachItemViaPointer(entries, entries->child);
    return json_print(entries);
}

const char *history_previous_version(const char *history) {
    const cJSON *first = json_first(history_read(history));
    return first ? text_or(json_string(first->prev, "version"), "") : "";
}

static void annotate(cJSON *object, const char *key, const char *value) {
    json_set_member(json_ensure_object(object, "metadata.annotations"), key, value ? cJSON_CreateString(value) : NULL);
}

/* Brings `object` in line with `item`. A field whose value is only spelled differently stays as it is. */
static void follow_item(const SyncKind *kind, const Item *item, cJSON *object) {
    cJSON *spec = json_ensure_object(object, "spec"), *wanted = json_copy(item->spec);
    if (item->credentials)
        json_set_member(wanted, REFERENCE, json_make("{'name': %s}", credentials_secret_name(item->id)));
    if (json_member(wanted, REFERENCE)) {
        json_set_member(spec, "credentials", NULL);
        json_set_member(spec, "authToken", NULL);
    }
    Strings set_before = strings_split(object_annotation(object, FIELDS_ANNOTATION), ','), set_now = {0};
    for (const Field *field = kind->fields; field->name; field++) {
        const cJSON *value = json_member(wanted, field->name);
        if (field_is_optional(field) && value)
            VEC_PUSH(&set_now, field->name);
        if (field->type == FIELD_CREDENTIALS ||
            (field_is_optional(field) && !value && !strings_contain(&set_before, field->name)))
            continue;
        cJSON *present;
        if (field_read(field, json_member(spec, field->name), &present, NULL) < 0 || !json_equal(present, value))
            json_set_member(spec, field->name, json_copy(value));
    }
    annotate(object, FIELDS_ANNOTATION, set_now.count > 0 ? strings_join(&set_now, ",") : NULL);
    annotate(object, CONTENT_ANNOTATION, item->content);
}

static void plan_create(const SyncKind *kind, const Item *item, SyncPlan *plan) {
    cJSON *object = object_new(kind->watch.kind, HOME_NAMESPACE, item->id);
    annotate(object, SYNCED_ANNOTATION, "created");
    follow_item(kind, item, object);
    VEC_PUSH(&plan->writes, (SyncStep){KUBE_CREATE, item->id, .body = object});
}

static void plan_update(const SyncKind *kind, const Item *item, const cJSON *present, SyncPlan *plan) {
    cJSON *object = json_copy(present);
    const char *version = text_or(json_string(present, "spec.version"), "");
    if (!object_annotation(present, SYNCED_ANNOTATION)) {
        annotate(object, SYNCED_ANNOTATION, "adopted");
        annotate(object, ADOPTED_VERSION_ANNOTATION, kind->versioned ? version : NULL);
    }
    if (kind->versioned && !text_equal(version, json_string(item->spec, "version")))
        annotate(object, HISTORY_ANNOTATION,
                 history_append(object_annotation(present, HISTORY_ANNOTATION), json_member(present, "spec")));
    follow_item(kind, item, object);
    const cJSON *patch = json_diff(present, object);
    if (patch)
        VEC_PUSH(&plan->writes, (SyncStep){KUBE_MERGE_PATCH, item->id, present, patch});
}

static const char *name_of(const cJSON *object) {
    return text_or(json_string(object, "metadata.name"), "");
}

static int compare_names(const void *a, const void *b) {
    return strcmp(name_of(*(const cJSON *const *)a), name_of(*(const cJSON *const *)b));
}

static JsonNodes sorted_by_name(const JsonNodes *objects) {
    JsonNodes sorted = {0};
    VEC_EACH(object, objects)
        VEC_PUSH(&sorted, *object);
    VEC_SORT(&sorted, compare_names);
    return sorted;
}

static int compare_with_name(const void *name, const void *object) {
    return strcmp(name, name_of(*(const cJSON *const *)object));
}

static const cJSON *find_named(const JsonNodes *sorted, const char *name) {
    cJSON **found =
        sorted->count > 0 ? bsearch(name, sorted->items, sorted->count, sizeof(cJSON *), compare_with_name) : NULL;
    return found ? *found : NULL;
}

static void plan_secret(const Item *item, const JsonNodes *secrets, SyncPlan *plan) {
    const char *name = credentials_secret_name(item->id);
    const cJSON *present = find_named(secrets, name), *data = secret_data_encode(item->credentials);
    if (!present) {
        cJSON *secret =
            json_make("{'metadata': {'name': %s, 'labels': {%s: 'true'}}, 'data': %p}", name, CREDENTIALS_LABEL, data);
        VEC_PUSH(&plan->secrets, (SyncStep){KUBE_CREATE, name, .body = secret});
        return;
    }
    const cJSON *patch =
        json_diff(json_make("{'data': %p}", json_member(present, "data")), json_make("{'data': %p}", data));
    if (patch)
        VEC_PUSH(&plan->secrets, (SyncStep){KUBE_MERGE_PATCH, name, present, patch});
}

/* A Secret goes only after the last Registry that names it. One with only our label is somebody's copy. */
static void plan_unused_secrets(const Listing *listing, const JsonNodes *objects, const JsonNodes *secrets,
                                SyncPlan *plan) {
    Strings used = {0};
    VEC_EACH(item, &listing->items)
        if (item->credentials)
            VEC_PUSH(&used, credentials_secret_name(item->id));
    VEC_EACH(object, objects)
        VEC_PUSH(&used, text_or(json_string(*object, "spec." REFERENCE ".name"), ""));
    VEC_EACH(secret, secrets)
        if (text_after(name_of(*secret), SECRET_PREFIX) && !strings_contain(&used, name_of(*secret)) &&
            !json_get(*secret, "metadata.deletionTimestamp"))
            VEC_PUSH(&plan->secrets, (SyncStep){KUBE_DELETE, name_of(*secret), *secret});
}

SyncPlan sync_plan(const SyncKind *kind, const Listing *listing, const JsonNodes *objects, const JsonNodes *secrets) {
    SyncPlan plan = {0};
    JsonNodes present = sorted_by_name(objects), stored = sorted_by_name(secrets);
    VEC_EACH(item, &listing->items) {
        const cJSON *object = find_named(&present, item->id);
        if (item->credentials)
            plan_secret(item, &stored, &plan);
        if (!object)
            plan_create(kind, item, &plan);
        else if (!json_get(object, "metadata.deletionTimestamp"))
            plan_update(kind, item, object, &plan);
    }
    if (listing->problems.count > 0)
        return plan;

    VEC_EACH(object, &present) {
        if (listing_find(listing, name_of(*object)) || json_get(*object, "metadata.deletionTimestamp"))
            continue;
        if (!object_annotation(*object, SYNCED_ANNOTATION))
            VEC_PUSH(&plan.foreign, *object);
        else if (!json_bool(*object, "spec.suspend", false))
            VEC_PUSH(&plan.deletions, (SyncStep){KUBE_DELETE, name_of(*object), *object});
    }
    plan_unused_secrets(listing, &present, &stored, &plan);
    return plan;
}

uint64_t agreement_note(Agreement *agreement, const SyncSteps *deletions, uint64_t patience, uint64_t now) {
    uint64_t subject = 0;
    VEC_EACH(step, deletions)
        subject += hash_text(step->name);
    if (subject != agreement->subject)
        *agreement = (Agreement){subject, now};
    return deletions->count > 0 && now - agreement->since < patience ? patience - (now - agreement->since) : 0;
}
