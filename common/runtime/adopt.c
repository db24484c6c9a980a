#include "runtime/adopt.h"

#include "base/text.h"

enum { OWNERSHIP_BATCH = 0x6f776e };

typedef struct Tie {
    const Entry *owner, *child;
    bool adopt, block_owner_deletion;
} Tie;

Claim claim_decide(const Entry *owner, const Entry *child, bool matches) {
    if (entry_owned_by(child, owner)) {
        if (matches)
            return CLAIM_KEEP;
        return owner->deleted ? CLAIM_IGNORE : CLAIM_RELEASE;
    }
    return matches && !child->owner.uid && !child->deleted && !owner->deleted ? CLAIM_ADOPT : CLAIM_IGNORE;
}

static KubeRequest request_for(const Entry *entry) {
    return (KubeRequest){
        .kind = entry->kind, .namespace = entry->namespace, .name = entry->name, .metadata_only = true};
}

int pass_confirm_owner(Pass *pass, const Entry *owner, Error *err) {
    KubeRequest request = request_for(owner);
    cJSON *live;
    int r = kube_fetch(pass->kube, &request, &live, err);
    if (r < 0 && r != KUBE_NOT_FOUND)
        return r;
    if (!text_equal(json_string(live, "metadata.uid"), owner->uid) || json_get(live, "metadata.deletionTimestamp"))
        return error_set(err, KUBE_CONFLICT, "%s %s is gone or being deleted, so it gains no objects",
                         owner->kind->name, owner->name);
    return 0;
}

static int confirm_owner(Pass *pass, void *owner, Error *err) {
    return pass_confirm_owner(pass, owner, err);
}

/* Entries do not keep the other owners, and a merge patch replaces the whole list, so it is read first. */
static int retie(Pass *pass, void *params, Error *err) {
    const Tie *tie = params;
    ARENA_SCOPE(scratch);
    KubeRequest request = request_for(tie->child);
    cJSON *live;
    int r = kube_fetch(pass->kube, &request, &live, err);
    if (r < 0)
        return r == KUBE_NOT_FOUND ? ACTION_SKIP : r;
    const char *controller = json_string(object_controller(live), "uid");
    if (!text_equal(json_string(live, "metadata.uid"), tie->child->uid) ||
        (tie->adopt &&
         (json_get(live, "metadata.deletionTimestamp") || (controller && !text_equal(controller, tie->owner->uid)))))
        return error_set(err, KUBE_CONFLICT, "%s %s has changed hands", tie->child->kind->name, tie->child->name);

    cJSON *references = cJSON_CreateArray();
    JSON_EACH(reference, json_get(live, "metadata.ownerReferences"))
        if (!text_equal(json_string(reference, "uid"), tie->owner->uid))
            cJSON_AddItemToArray(references, json_copy(reference));
    if (tie->adopt)
        cJSON_AddItemToArray(references, owner_reference(entry_ref(tie->owner), tie->block_owner_deletion));
    request.verb = KUBE_MERGE_PATCH;
    request.body = json_make("{'metadata': {'ownerReferences': %p}}", references);
    request.uid = tie->child->uid;
    request.version = json_string(live, "metadata.resourceVersion");
    return kube_call(pass->kube, &request, NULL, err);
}

static void add_ties(Pass *pass, Tie tie, const Entries *children) {
    const char *verb = tie.adopt ? "adopt" : "release";
    VEC_EACH(child, children) {
        tie.child = *child;
        pass_add(pass, (Action){.name = verb,
                                .description = arena_printf("%s %s %s", verb, tie.child->kind->name, tie.child->name),
                                .params = arena_copy(&tie, sizeof tie),
                                .run = retie,
                                .batch = OWNERSHIP_BATCH});
    }
}

void pass_adopt(Pass *pass, const Entry *owner, const Entries *children, bool block_owner_deletion) {
    if (children->count == 0)
        return;
    pass_add(pass,
             (Action){.name = "confirm-owner",
                      .description = arena_printf("confirm that %s %s still lives", owner->kind->name, owner->name),
                      .params = (void *)owner,
                      .run = confirm_owner});
    add_ties(pass, (Tie){.owner = owner, .adopt = true, .block_owner_deletion = block_owner_deletion}, children);
}

void pass_release(Pass *pass, const Entry *owner, const Entries *children) {
    add_ties(pass, (Tie){.owner = owner}, children);
}
