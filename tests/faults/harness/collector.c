#include "faults/harness/collector.h"

#include "base/text.h"
#include "support/objects.h"

/* The server has the last word, since the owner's watch may be behind the child's. */
static bool is_gone(const World *world, const char *const *kinds, const cJSON *child, const cJSON *owner) {
    const char *kind = json_string(owner, "kind"), *uid = json_string(owner, "uid");
    VEC_EACH(slot, world)
        if (text_equal(json_string(slot->object, "metadata.uid"), uid))
            return false;
    const char *key =
        arena_printf("%s/%s", text_or(json_string(child, "metadata.namespace"), ""), json_string(owner, "name"));
    for (; *kinds; kinds++)
        if (text_equal(arena_copy(*kinds, strcspn(*kinds, ".")), kind))
            return !api_is(*kinds, key, "metadata.uid", uid);
    return false;
}

bool collect_garbage(const World *world, const char *const *kinds) {
    bool collected = false;
    VEC_EACH(slot, world) {
        const cJSON *owners = json_get(slot->object, "metadata.ownerReferences");
        bool orphaned = json_first(owners) && !object_dying(slot->object);
        JSON_EACH(owner, owners)
            orphaned = orphaned && is_gone(world, kinds, slot->object, owner);
        if (orphaned)
            object_delete(slot->object);
        collected |= orphaned;
    }
    return collected;
}
