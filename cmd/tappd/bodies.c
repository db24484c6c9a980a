#include "bodies.h"

#include "base/clock.h"
#include "images.h"
#include "keys.h"
#include <inttypes.h>

/* In the order of their keys in KEYS_ANNOTATION, which reads "label,label;annotation,annotation". */
static const char *const metadata_maps[] = {"labels", "annotations"};

char *pod_name(const char *tapp, int id) {
    return arena_printf("%s-%d", tapp, id);
}

char *claim_name(const char *claim_template, const char *tapp, int id) {
    return arena_printf("%s-%s-%d", claim_template, tapp, id);
}

static void set_text(cJSON *metadata, const char *map, const char *key, const char *value) {
    json_set_member(json_ensure_object(metadata, map), key, cJSON_CreateString(value));
}

static const cJSON *template_map(const Template *template, const char *map) {
    return json_member(json_member(template->source, "metadata"), map);
}

/* A later update removes only those keys that a template brought. */
static char *list_keys(const Template *template) {
    Strings lists = {0};
    ARRAY_EACH(map, metadata_maps) {
        Strings keys = {0};
        JSON_EACH(member, template_map(template, *map))
            if (!is_instance_label(member->string))
                VEC_PUSH(&keys, member->string);
        VEC_PUSH(&lists, strings_join(&keys, ","));
    }
    return strings_join(&lists, ";");
}

static void stamp(cJSON *metadata, const Template *template, const Fingerprint *fingerprint) {
    set_text(metadata, "annotations", FINGERPRINT_ANNOTATION, fingerprint_format(fingerprint));
    set_text(metadata, "annotations", KEYS_ANNOTATION, list_keys(template));
}

static void apply_metadata(cJSON *metadata, const Template *template) {
    const Fingerprint *fingerprint = &template->fingerprint;
    ARRAY_EACH(map, metadata_maps)
        JSON_EACH(member, template_map(template, *map))
            if (!is_instance_label(member->string))
                set_text(metadata, *map, member->string, text_or(cJSON_GetStringValue(member), ""));
    set_text(metadata, "labels", TEMPLATE_HASH_LABEL, arena_printf("%" PRIu64, fingerprint_template_hash(fingerprint)));
    set_text(metadata, "labels", SPEC_HASH_LABEL, arena_printf("%" PRIu64, fingerprint_spec_hash(fingerprint)));
    stamp(metadata, template, fingerprint);
}

static cJSON *child_object(const Kind *kind, ObjectRef tapp, const char *name, bool owned) {
    cJSON *object = object_new(kind, tapp.namespace, name);
    if (owned)
        cJSON_AddItemToArray(json_ensure_array(object, "metadata.ownerReferences"), owner_reference(tapp, false));
    return object;
}

static void add_claim_volumes(cJSON *pod_spec, ObjectRef tapp, const Spec *spec, int id) {
    cJSON *claimed = cJSON_CreateArray();
    VEC_EACH(claim, &spec->claims)
        cJSON_AddItemToArray(claimed, json_make("{'name': %s, 'persistentVolumeClaim': {'claimName': %s}}", claim->name,
                                                claim_name(claim->name, tapp.name, id)));
    cJSON *volumes = json_copy(claimed);
    JSON_EACH(volume, json_member(pod_spec, "volumes"))
        if (!json_find(claimed, "name", text_or(json_string(volume, "name"), "")))
            cJSON_AddItemToArray(volumes, json_copy(volume));
    json_set(pod_spec, "volumes", volumes);
}

cJSON *body_pod(ObjectRef tapp, const Spec *spec, const Template *template, int id, int attempt) {
    const char *name = pod_name(tapp.name, id);
    cJSON *pod = child_object(&kind_pod, tapp, name, true), *metadata = json_member(pod, "metadata");
    json_set_string(metadata, "generateName", arena_printf("%s-", tapp.name));
    json_set(metadata, "finalizers", json_copy(json_get(template->source, "metadata.finalizers")));
    apply_metadata(metadata, template);
    set_text(metadata, "labels", ID_LABEL, arena_printf("%d", id));
    if (attempt > 0)
        set_text(metadata, "annotations", ATTEMPT_ANNOTATION, arena_printf("%d", attempt));

    cJSON *pod_spec = json_copy(json_member(template->source, "spec"));
    json_set(pod, "spec", pod_spec);
    cJSON *gates = json_ensure_array(pod_spec, "readinessGates");
    if (!json_find(gates, "conditionType", GATE_CONDITION))
        cJSON_AddItemToArray(gates, json_make("{'conditionType': %s}", GATE_CONDITION));
    if (spec->service_name) {
        json_set_string(pod_spec, "hostname", name);
        json_set_string(pod_spec, "subdomain", spec->service_name);
    }
    if (spec->claims.count > 0)
        add_claim_volumes(pod_spec, tapp, spec, id);
    return pod;
}

cJSON *body_claim(ObjectRef tapp, const Spec *spec, const ClaimTemplate *template, int id) {
    static const char *const copied[] = {"metadata.labels", "metadata.annotations", "metadata.finalizers", "spec"};
    cJSON *claim = child_object(&kind_claim, tapp, claim_name(template->name, tapp.name, id),
                                spec->when_deleted != RETENTION_RETAIN);
    ARRAY_EACH(path, copied)
        json_set(claim, *path, json_copy(json_get(template->source, *path)));
    cJSON *metadata = json_member(claim, "metadata");
    JSON_EACH(label, json_member(spec->selector_source, "matchLabels"))
        set_text(metadata, "labels", label->string, text_or(cJSON_GetStringValue(label), ""));
    set_text(metadata, "annotations", MADE_FOR_ANNOTATION, tapp.name);
    return claim;
}

cJSON *patch_gate(bool open, int64_t now) {
    const char *time = time_format(now);
    const cJSON *unready =
        open ? NULL
             : json_make("{'type': 'Ready', 'status': 'False', 'lastTransitionTime': %s,"
                         " 'reason': 'ReadinessGatesNotReady', 'message': %s}",
                         time, "the status of pod readiness gate \"" GATE_CONDITION "\" is not \"True\", but False");
    return json_make("{'status': {'conditions': [{'type': %s, 'status': %s, 'lastTransitionTime': %s}, %p]}}",
                     GATE_CONDITION, open ? "True" : "False", time, unready);
}

cJSON *patch_stamp(const Template *template, const Fingerprint *verdict) {
    cJSON *patch = cJSON_CreateObject();
    stamp(json_ensure_object(patch, "metadata"), template, verdict);
    return patch;
}

static void remove_earlier_keys(cJSON *metadata, const cJSON *pod) {
    Strings lists = strings_split(object_annotation(pod, KEYS_ANNOTATION), ';');
    for (size_t i = 0; i < MIN(lists.count, COUNT(metadata_maps)); i++) {
        Strings keys = strings_split(lists.items[i], ',');
        VEC_EACH(key, &keys)
            json_set_member(json_ensure_object(metadata, metadata_maps[i]), *key, cJSON_CreateNull());
    }
}

/* Sets `field` of each container that can change in place to what `value_of` makes of the template's. */
static void patch_containers(cJSON *patch, const Template *template, const char *field,
                             cJSON *(*value_of)(const cJSON *container)) {
    ARRAY_EACH(list, container_lists) {
        JsonNodes containers = lasting_containers(json_member(template->source, "spec"), *list);
        VEC_EACH(container, &containers)
            cJSON_AddItemToArray(
                json_ensure_array(json_ensure_object(patch, "spec"), *list),
                json_make("{'name': %s, %s: %p}", json_string(*container, "name"), field, value_of(*container)));
    }
}

static cJSON *image_of(const cJSON *container) {
    return json_member(container, "image");
}

cJSON *patch_update(const Template *template, const cJSON *pod, Parts changes) {
    cJSON *patch = cJSON_CreateObject(), *metadata = json_ensure_object(patch, "metadata");
    remove_earlier_keys(metadata, pod);
    apply_metadata(metadata, template);
    if (object_annotation(pod, PORT_MAPPING_ANNOTATION))
        json_set_member(json_member(metadata, "annotations"), PORT_MAPPING_ANNOTATION, NULL);
    if (changes & PART_BIT(PART_RESOURCES))
        set_text(metadata, "annotations", RESIZED_ANNOTATION, "true");
    if (changes & PART_BIT(PART_IMAGES)) {
        set_text(metadata, "annotations", ONCE_UPDATED_ANNOTATION, "true");
        set_text(metadata, "annotations", REPLACED_ANNOTATION, images_note_containers(pod));
        patch_containers(patch, template, "image", image_of);
    }
    return patch;
}

/* As in a new pod, a missing request is the limit. */
static cJSON *resources_of(const cJSON *container) {
    static const char *const names[] = {"cpu", "memory"};
    cJSON *resources = json_make("{'requests': {}, 'limits': {}}");
    ARRAY_EACH(name, names) {
        const cJSON *limit = json_member(json_get(container, "resources.limits"), *name);
        const cJSON *request = json_member(json_get(container, "resources.requests"), *name);
        request = request ? request : limit;
        json_set_member(json_member(resources, "limits"), *name, limit ? json_copy(limit) : cJSON_CreateNull());
        json_set_member(json_member(resources, "requests"), *name, request ? json_copy(request) : cJSON_CreateNull());
    }
    return resources;
}

cJSON *patch_resize(const Template *template) {
    cJSON *patch = cJSON_CreateObject();
    patch_containers(patch, template, "resources", resources_of);
    return patch;
}
