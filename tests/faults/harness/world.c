#include "faults/harness/world.h"

#include "base/text.h"
#include "support/objects.h"

const char *object_name(const cJSON *object) {
    return json_string(object, "metadata.name");
}

const char *object_key(const cJSON *object) {
    const char *namespace = json_string(object, "metadata.namespace");
    return namespace ? arena_printf("%s/%s", namespace, object_name(object)) : object_name(object);
}

int64_t object_revision(const cJSON *object) {
    return strtoll(text_or(json_string(object, "metadata.resourceVersion"), "0"), NULL, 10);
}

bool object_dying(const cJSON *object) {
    return json_get(object, "metadata.deletionTimestamp") != NULL;
}

bool object_condition_is(const cJSON *object, const char *type, const char *status) {
    return text_equal(json_string(json_find(json_get(object, "status.conditions"), "type", type), "status"), status);
}

bool object_observed(const cJSON *object) {
    return json_int(object, "status.observedGeneration", -1) == json_int(object, "metadata.generation", 0);
}

static Slot *find_slot(const World *world, const char *kind, const char *key) {
    VEC_EACH(slot, world)
        if (text_equal(slot->key, key) && text_equal(slot->kind, kind))
            return slot;
    return NULL;
}

const cJSON *world_get(const World *world, const char *kind, const char *key) {
    const Slot *slot = find_slot(world, kind, key);
    return slot ? slot->object : NULL;
}

bool world_matches(const World *world, const char *kind, const char *key, const char *pattern) {
    const cJSON *object = world_get(world, kind, key);
    return object && json_contains(object, yaml("%s", pattern));
}

Objects world_list(const World *world, const char *kind) {
    Objects objects = {0};
    VEC_EACH(slot, world)
        if (slot->object && text_equal(slot->kind, kind))
            VEC_PUSH(&objects, slot->object);
    return objects;
}

const Slot *world_apply(World *world, const Change *change) {
    Slot *slot = find_slot(world, change->kind, change->key);
    if (!slot) {
        VEC_PUSH(world, (Slot){change->kind, change->key});
        slot = &world->items[world->count - 1];
    }
    slot->lives += !slot->object;
    slot->object = change->after;
    slot->last = change->after ? change->after : slot->last;
    return slot;
}

static void write_unless_changed(const char *method, const cJSON *object, const char *subresource, const cJSON *body) {
    const char *version = json_string(object, "apiVersion"), *slash = strchr(version, '/');
    const char *kind =
        arena_printf("%s.%.*s", json_string(object, "kind"), slash ? (int)(slash - version) : 0, version);
    const char *path =
        arena_printf("%s%s%s", api_path(kind, object_key(object)), subresource ? "/" : "", text_or(subresource, ""));
    cJSON *reply;
    int status = api_request(method, path, body, &reply);
    if (status / 100 != 2 && status != 404 && status != 409)
        test_fail("%s %s: %d %s", method, path, status, text_or(json_string(reply, "message"), ""));
}

void object_patch(const cJSON *object, const char *subresource, cJSON *patch) {
    json_set_string(patch, "metadata.resourceVersion", json_string(object, "metadata.resourceVersion"));
    write_unless_changed("PATCH", object, subresource, patch);
}

void object_delete(const cJSON *object) {
    write_unless_changed("DELETE", object, NULL,
                         json_make("{'gracePeriodSeconds': 0, 'propagationPolicy': 'Background',"
                                   " 'preconditions': {'resourceVersion': %s}}",
                                   json_string(object, "metadata.resourceVersion")));
}
