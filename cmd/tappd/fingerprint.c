#include "fingerprint.h"

#include "base/hash.h"
#include "base/quantity.h"
#include "keys.h"
#include <inttypes.h>

enum { PART_DIGITS = 16 };

const char *const container_lists[2] = {"containers", "initContainers"};

/* Fields in which false, 0, "" or {} differs from absence. Anywhere else the API's types drop such a value. */
static const char meaningful_when_empty[] =
    " activeDeadlineSeconds allowPrivilegeEscalation automountServiceAccountToken defaultMode downwardAPI emptyDir"
    " enableServiceLinks fsGroup hostProcess hostUsers labelSelector mode namespaceSelector optional priority"
    " privileged projected readOnlyRootFilesystem runAsGroup runAsNonRoot runAsUser selector setHostnameAsFQDN"
    " shareProcessNamespace storageClassName terminationGracePeriodSeconds tolerationSeconds ";
/* Maps whose keys are the user's. */
static const char text_maps[] = " annotations labels matchLabels nodeSelector options volumeAttributes ";
static const char quantity_maps[] = " limits overhead requests ";

static bool is_among(const char *words, const char *key) {
    size_t size = key ? strlen(key) : 0;
    for (const char *at = words; size > 0 && (at = strstr(at + 1, key));)
        if (at[-1] == ' ' && at[size] == ' ')
            return true;
    return false;
}

static bool is_empty(const cJSON *value) {
    if (cJSON_IsObject(value) || cJSON_IsArray(value))
        return !value->child;
    if (cJSON_IsString(value))
        return text_empty(value->valuestring);
    return cJSON_IsFalse(value) || (cJSON_IsNumber(value) && value->valuedouble == 0);
}

static cJSON *canonical_quantity(const cJSON *value) {
    Quantity quantity;
    if (quantity_parse(cJSON_IsString(value) ? value->valuestring : json_print(value), &quantity, NULL) < 0)
        return json_copy(value);
    return cJSON_CreateString(
        arena_printf("%s%" PRIu64 ".%09" PRIu32, quantity.negative ? "-" : "", quantity.units, quantity.billionths));
}

static cJSON *canonical(const cJSON *value);

/* NULL leaves the member out. */
static cJSON *canonical_member(const cJSON *object, const cJSON *member) {
    const char *key = member->string;
    if (is_among(text_maps, object->string))
        return cJSON_IsNull(member) ? cJSON_CreateString("") : json_copy(member);
    if (cJSON_IsNull(member))
        return NULL;
    if (text_equal(key, "divisor") && text_equal(cJSON_GetStringValue(member), "0"))
        return NULL;
    if (is_among(quantity_maps, object->string) || text_equal(key, "sizeLimit") || text_equal(key, "divisor"))
        return canonical_quantity(member);
    cJSON *value = canonical(member);
    return is_empty(value) && !is_among(meaningful_when_empty, key) ? NULL : value;
}

static cJSON *canonical(const cJSON *value) {
    if (cJSON_IsArray(value)) {
        cJSON *array = cJSON_CreateArray();
        JSON_EACH(element, value)
            cJSON_AddItemToArray(array, canonical(element));
        return array;
    }
    if (!cJSON_IsObject(value))
        return json_copy(value);
    cJSON *object = cJSON_CreateObject();
    JSON_EACH(member, value) {
        cJSON *kept = canonical_member(value, member);
        if (kept)
            cJSON_AddItemToObject(object, member->string, kept);
    }
    return object;
}

JsonNodes lasting_containers(const cJSON *pod_spec, const char *list) {
    JsonNodes containers = {0};
    JSON_EACH(container, json_member(pod_spec, list))
        if (json_string(container, "name") &&
            (text_equal(list, "containers") || text_equal(json_string(container, "restartPolicy"), "Always")))
            VEC_PUSH(&containers, container);
    return containers;
}

static void drop_if_empty(cJSON *object, const char *path) {
    const cJSON *value = json_get(object, path);
    if (value && is_empty(value))
        json_set(object, path, NULL);
}

/* Moves the value at `path` out of the container, and files it in `part` under the container's name. */
static void move_out(cJSON *container, const char *path, cJSON *part) {
    const cJSON *value = json_get(container, path);
    if (!value)
        return;
    json_set_member(part, arena_printf("%s/%s", json_string(container, "name"), path), json_copy(value));
    json_set(container, path, NULL);
}

static void split_container(cJSON *container, cJSON *trees[PART_WIRING]) {
    static const char *const resources[] = {"resources.requests.cpu", "resources.requests.memory",
                                            "resources.limits.cpu", "resources.limits.memory"};
    move_out(container, "image", trees[PART_IMAGES]);
    ARRAY_EACH(path, resources)
        move_out(container, *path, trees[PART_RESOURCES]);
    drop_if_empty(container, "resources.requests");
    drop_if_empty(container, "resources.limits");
    drop_if_empty(container, "resources");
}

static cJSON *canonical_metadata(const cJSON *metadata) {
    cJSON *kept = canonical(json_make("{'labels': %p, 'annotations': %p}", json_member(metadata, "labels"),
                                      json_member(metadata, "annotations")));
    json_set(kept, "labels." ID_LABEL, NULL);
    json_set(kept, "labels." TEMPLATE_HASH_LABEL, NULL);
    json_set(kept, "labels." SPEC_HASH_LABEL, NULL);
    drop_if_empty(kept, "labels");
    return kept;
}

void template_split(const cJSON *template, cJSON *trees[PART_WIRING]) {
    const cJSON *spec = json_member(template, "spec");
    trees[PART_FIXED] = spec ? canonical(spec) : cJSON_CreateObject();
    trees[PART_IMAGES] = cJSON_CreateObject();
    trees[PART_RESOURCES] = cJSON_CreateObject();
    trees[PART_METADATA] = canonical_metadata(json_member(template, "metadata"));
    ARRAY_EACH(list, container_lists) {
        JsonNodes containers = lasting_containers(trees[PART_FIXED], *list);
        VEC_EACH(container, &containers)
            split_container(*container, trees);
    }
}

Fingerprint fingerprint_of(const cJSON *template, uint64_t wiring) {
    ARENA_SCOPE(scratch);
    cJSON *trees[PART_WIRING];
    template_split(template, trees);
    Fingerprint fingerprint = {.parts[PART_WIRING] = wiring};
    for (Part part = 0; part < PART_WIRING; part++)
        fingerprint.parts[part] = hash_text(json_print_sorted(trees[part]));
    return fingerprint;
}

Parts fingerprint_difference(const Fingerprint *a, const Fingerprint *b) {
    Parts differing = 0;
    for (Part part = 0; part < PART_COUNT; part++)
        if (a->parts[part] != b->parts[part])
            differing |= PART_BIT(part);
    return differing;
}

char *fingerprint_format(const Fingerprint *fingerprint) {
    const uint64_t *parts = fingerprint->parts;
    return arena_printf("%016" PRIx64 ".%016" PRIx64 ".%016" PRIx64 ".%016" PRIx64 ".%016" PRIx64, parts[0], parts[1],
                        parts[2], parts[3], parts[4]);
}

bool fingerprint_parse(const char *text, Fingerprint *out) {
    if (!text)
        return false;
    for (Part part = 0; part < PART_COUNT; part++, text += PART_DIGITS + 1) {
        if (strspn(text, "0123456789abcdef") != PART_DIGITS || text[PART_DIGITS] != (part + 1 < PART_COUNT ? '.' : 0))
            return false;
        out->parts[part] = strtoull(text, NULL, 16);
    }
    return true;
}

static uint64_t mix(uint64_t a, uint64_t b) {
    return a * UINT64_C(0x100000001b3) ^ b;
}

uint64_t fingerprint_spec_hash(const Fingerprint *fingerprint) {
    return mix(fingerprint->parts[PART_FIXED], fingerprint->parts[PART_RESOURCES]);
}

uint64_t fingerprint_template_hash(const Fingerprint *fingerprint) {
    return mix(mix(fingerprint_spec_hash(fingerprint), fingerprint->parts[PART_IMAGES]),
               fingerprint->parts[PART_METADATA]);
}
