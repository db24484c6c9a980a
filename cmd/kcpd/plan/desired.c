#include "plan/desired.h"

#include "base/text.h"
#include "model/bootstrap.h"

static const char *const metadata_maps[] = {"labels", "annotations"};

cJSON *owners_with(const cJSON *object, const Kind *owner_kind, const cJSON *owner, bool controller) {
    cJSON *owners = cJSON_CreateArray();
    JSON_EACH(other, json_get(object, "metadata.ownerReferences"))
        if (!text_equal(json_string(other, "uid"), uid_of(owner)) &&
            !(controller && json_bool(other, "controller", false)))
            cJSON_AddItemToArray(owners, json_copy(other));
    cJSON *reference = owner_reference(object_ref(owner_kind, owner), true);
    if (!controller)
        json_merge(reference, json_make("{'controller': null, 'blockOwnerDeletion': null}"));
    cJSON_AddItemToArray(owners, reference);
    return owners;
}

static cJSON *fixed_labels(const World *world) {
    cJSON *labels = control_plane_labels(world->cluster_name);
    json_set_member(labels, LABEL_CONTROL_PLANE_NAME, cJSON_CreateString(control_plane_name_label(world->name)));
    return labels;
}

static cJSON *new_object(const World *world, const Kind *kind, const char *name, bool controlled) {
    cJSON *object = object_new(kind, world->namespace, name);
    json_set(object, "metadata.labels", fixed_labels(world));
    json_set(object, "metadata.ownerReferences",
             owners_with(NULL, &kind_control_plane, world->control_plane, controlled));
    return object;
}

cJSON *desired_infrastructure(const World *world, const char *name) {
    const cJSON *reference = world->spec.template_reference, *template = json_get(world->template, "spec.template");
    cJSON *clone = json_copy(template);
    json_merge(
        clone,
        json_make(
            "{'metadata': {'uid': null, 'resourceVersion': null, 'finalizers': null, 'annotations': {%s: %s, %s: %s}}}",
            ANNOTATION_CLONED_NAME, json_string(reference, "name"), ANNOTATION_CLONED_KIND,
            arena_printf("%s.%s", json_string(reference, "kind"), json_string(reference, "apiGroup"))));
    json_merge(clone, new_object(world, world->infrastructure_kind, name, false));
    return clone;
}

cJSON *desired_config(const World *world, const char *name, bool first) {
    cJSON *config = new_object(world, &kind_kubeadm_config, name, false), *spec = bootstrap_spec(&world->spec, first);
    json_set(config, "spec", spec->child ? spec : NULL);
    return config;
}

/* The fields that `manager` has applied. */
static const cJSON *applied_fields(const cJSON *object, const char *manager) {
    JSON_EACH(entry, json_get(object, "metadata.managedFields"))
        if (text_equal(json_string(entry, "manager"), manager) && text_equal(json_string(entry, "operation"), "Apply"))
            return json_member(entry, "fieldsV1");
    return NULL;
}

/* Keys that were set when the object was made, and say how. */
static bool is_permanent(const char *key) {
    static const char *const keys[] = {LABEL_HASH, ANNOTATION_REMEDIATION_FOR, ANNOTATION_CLONED_NAME,
                                       ANNOTATION_CLONED_KIND, ANNOTATION_EXPIRY};
    ARRAY_EACH(each, keys)
        if (text_equal(*each, key))
            return true;
    return false;
}

/* Adds the template's labels and annotations to `body`. Returns whether `stored` has a key that is no longer wanted. */
static bool add_metadata(const World *world, cJSON *body, const cJSON *stored, const cJSON *applied) {
    bool surplus = false;
    ARRAY_EACH(map, metadata_maps) {
        cJSON *wanted = json_ensure_object(json_ensure_object(body, "metadata"), *map);
        JSON_EACH(member, json_member(world->spec.machine_metadata, *map))
            if (!json_member(wanted, member->string))
                json_set_member(wanted, member->string, json_copy(member));
        JSON_EACH(field, json_get(applied, arena_printf("f:metadata.f:%s", *map))) {
            const char *key = text_after(field->string, "f:");
            if (!key || json_member(wanted, key))
                continue;
            if (is_permanent(key))
                json_set_member(wanted, key,
                                json_copy(json_member(json_member(json_member(stored, "metadata"), *map), key)));
            else
                surplus = true;
        }
        if (!wanted->child)
            json_set_member(json_member(body, "metadata"), *map, NULL);
    }
    return surplus;
}

static bool has_metadata(const cJSON *stored, const cJSON *body) {
    ARRAY_EACH(map, metadata_maps) {
        const char *path = arena_printf("metadata.%s", *map);
        if (json_get(body, path) && !json_contains(json_get(stored, path), json_get(body, path)))
            return false;
    }
    return true;
}

cJSON *desired_metadata(const World *world, const Kind *kind, const cJSON *object) {
    cJSON *body = object_new(kind, world->namespace, name_of(object));
    json_set(body, "metadata.labels", fixed_labels(world));
    bool surplus = add_metadata(world, body, object, applied_fields(object, MANAGER_METADATA));
    return surplus || !has_metadata(object, body) ? body : NULL;
}

static cJSON *readiness_gates(const Spec *spec) {
    static const Check order[] = {CHECK_NODE,      CHECK_API_SERVER, CHECK_CONTROLLER_MANAGER,
                                  CHECK_SCHEDULER, CHECK_ETCD_POD,   CHECK_MEMBER};
    cJSON *gates = cJSON_CreateArray();
    ARRAY_EACH(check, order)
        if (spec->stacked || (*check != CHECK_ETCD_POD && *check != CHECK_MEMBER))
            cJSON_AddItemToArray(gates, json_make("{'conditionType': %s}", check_types[*check]));
    JSON_EACH(gate, json_member(spec->machine_spec, "readinessGates"))
        if (!json_find(gates, "conditionType", text_or(json_string(gate, "conditionType"), "")))
            cJSON_AddItemToArray(gates, json_copy(gate));
    return gates;
}

static const cJSON *template_field(const World *world, const char *name) {
    const cJSON *value = json_member(world->spec.machine_spec, name);
    return json_first(value) ? value : NULL;
}

/* `identity` has the fields of the spec that never change. */
static cJSON *machine_body(const World *world, const char *name, const cJSON *identity) {
    cJSON *body = new_object(world, &kind_machine, name, true);
    json_set(body, "metadata.annotations", json_make("{%s: ''}", ANNOTATION_HOOK));
    json_set(body, "spec",
             json_make("{'clusterName': %s, 'version': %s, 'failureDomain': %s, 'infrastructureRef': %p, "
                       "'bootstrap': {'configRef': %p}, 'deletion': %p, 'taints': %p, 'readinessGates': %p}",
                       world->cluster_name, json_string(identity, "version"), json_string(identity, "failureDomain"),
                       json_member(identity, "infrastructureRef"), json_get(identity, "bootstrap.configRef"),
                       template_field(world, "deletion"), template_field(world, "taints"),
                       readiness_gates(&world->spec)));
    return body;
}

cJSON *desired_machine(const World *world, const Plan *plan, const char *name) {
    cJSON *body = machine_body(
        world, name,
        json_make("{'version': %s, 'failureDomain': %s, 'infrastructureRef': {'apiGroup': %s, 'kind': %s, 'name': %s}, "
                  "'bootstrap': {'configRef': {'apiGroup': %s, 'kind': %s, 'name': %s}}}",
                  world->spec.version, plan->failure_domain, json_string(world->spec.template_reference, "apiGroup"),
                  world->infrastructure_kind->name, name, BOOTSTRAP_GROUP, kind_kubeadm_config.name, name));
    json_merge(body, json_make("{'metadata': {'labels': {%s: %s}, 'annotations': {%s: %s}}}", LABEL_HASH,
                               spec_hash(&world->spec), ANNOTATION_REMEDIATION_FOR, plan->remediation));
    add_metadata(world, body, NULL, NULL);
    return body;
}

/* Whether a map or list of the spec holds all that is wanted, and no more that we applied. */
static bool field_in_step(const cJSON *stored, const cJSON *body, const cJSON *applied, const char *name) {
    const cJSON *wanted = json_member(json_member(body, "spec"), name),
                *has = json_member(json_member(stored, "spec"), name);
    JSON_EACH(item, wanted) {
        bool found = false;
        JSON_EACH(other, has)
            found |= text_equal(item->string, other->string) && json_equal(item, other);
        if (!found)
            return false;
    }
    int owned = 0;
    JSON_EACH(field, json_get(applied, arena_printf("f:spec.f:%s", name)))
        owned += !text_equal(field->string, ".");
    return owned <= cJSON_GetArraySize(wanted);
}

static cJSON *deleting_machine_patch(const Machine *machine, const cJSON *body, const cJSON *applied) {
    cJSON *patch = cJSON_CreateObject();
    if (!field_in_step(machine->object, body, applied, "deletion")) {
        cJSON *deletion = json_ensure_object(patch, "spec.deletion");
        JSON_EACH(field, json_get(applied, "f:spec.f:deletion"))
            if (text_after(field->string, "f:"))
                json_set_member(deletion, text_after(field->string, "f:"), cJSON_CreateNull());
        JSON_EACH(timeout, json_get(body, "spec.deletion"))
            json_set_member(deletion, timeout->string, json_copy(timeout));
        cJSON *result = json_make("{'spec': {'deletion': %p}}", json_get(machine->object, "spec.deletion"));
        json_merge(result, patch);
        if (!json_first(json_get(result, "spec.deletion")))
            json_set(patch, "spec.deletion", cJSON_CreateNull());
    }
    if (!field_in_step(machine->object, body, applied, "taints")) {
        const cJSON *taints = json_get(body, "spec.taints");
        json_set(patch, "spec.taints", taints ? json_copy(taints) : cJSON_CreateNull());
    }
    return patch->child ? patch : NULL;
}

cJSON *desired_machine_update(const World *world, const Machine *machine) {
    const cJSON *stored = machine->object, *applied = applied_fields(stored, MANAGER_MAIN);
    cJSON *body = machine_body(world, machine->name, json_member(stored, "spec"));
    if (machine->deleted)
        return deleting_machine_patch(machine, body, applied);
    bool in_step = !add_metadata(world, body, stored, applied) && has_metadata(stored, body) &&
                   field_in_step(stored, body, applied, "deletion") && field_in_step(stored, body, applied, "taints") &&
                   field_in_step(stored, body, applied, "readinessGates");
    return in_step ? NULL : body;
}
