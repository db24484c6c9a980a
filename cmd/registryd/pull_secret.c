/* Pull Secrets and their copies. The content is byte for byte the original's wherever that was valid, so taking over
 * a copy needs no write. */
#include "pull_secret.h"
#include "base/hash.h"
#include "base/text.h"
#include "containership/names.h"
#include "kube/names.h"

/* Lists the keys that came from a template, so that they can be removed when it drops them. */
#define TEMPLATE_ANNOTATION "watchbill.dev/template-keys"

static const struct {
    const char *type, *key;
} formats[] = {
    [FORMAT_DOCKERCONFIGJSON] = {"kubernetes.io/dockerconfigjson", ".dockerconfigjson"},
    [FORMAT_DOCKERCFG] = {"kubernetes.io/dockercfg", ".dockercfg"},
};

PullSecret pull_secret_from_config(SecretFormat format, const char *config) {
    const char *data = base64_encode(config, strlen(config));
    return (PullSecret){.format = format, .data = data, .digest = hash_text(data)};
}

PullSecret pull_secret_from_auth(const char *endpoint, const char *auth) {
    const cJSON *config = json_make("{'auths': {%s: {'auth': %s, 'email': 'none'}}}", endpoint, auth);
    return pull_secret_from_config(FORMAT_DOCKERCONFIGJSON, json_print(config));
}

PullSecret pull_secret_from_google_key(const char *endpoint, const char *key_file) {
    const cJSON *config =
        json_make("{%s: {'username': '_json_key', 'password': %s, 'email': 'none'}}", endpoint, key_file);
    return pull_secret_from_config(FORMAT_DOCKERCFG, json_print(config));
}

static bool has_our_labels(JsonText metadata, const char *name) {
    JsonText labels = scan_member(metadata, "labels");
    return scan_is(scan_member(labels, MANAGED_LABEL), "true") &&
           scan_is(scan_member(labels, REGISTRY_LABEL), label_fit_value(name));
}

static const char *name_in(JsonText metadata) {
    return text_or(scan_string(scan_member(metadata, "name")), "");
}

bool copy_is_ours(JsonText secret) {
    JsonText metadata = scan_member(secret, "metadata");
    const char *name = name_in(metadata);
    return has_our_labels(metadata, name) ||
           scan_is(scan_member(scan_member(metadata, "annotations"), REGISTRY_ANNOTATION), name);
}

const char *copy_extras(const cJSON *labels, const cJSON *annotations) {
    if (!json_first(labels) && !json_first(annotations))
        return NULL;
    return json_print_sorted(json_make("{'labels': %p, 'annotations': %p}", json_first(labels) ? labels : NULL,
                                       json_first(annotations) ? annotations : NULL));
}

/* The present values of the keys that TEMPLATE_ANNOTATION lists under `part`; null for one that is gone. */
static cJSON *listed_values(JsonText metadata, JsonText listed, const char *part) {
    cJSON *values = cJSON_CreateObject();
    SCAN_EACH(item, scan_member(listed, part)) {
        const char *key = text_or(scan_string(item.value), "");
        const char *value = scan_string(scan_member(scan_member(metadata, part), key));
        json_set_member(values, key, value ? cJSON_CreateString(value) : cJSON_CreateNull());
    }
    return values;
}

static const char *read_extras(JsonText metadata) {
    const char *keys = scan_string(scan_member(scan_member(metadata, "annotations"), TEMPLATE_ANNOTATION));
    if (!keys)
        return NULL;
    JsonText listed = {keys, strlen(keys)};
    return copy_extras(listed_values(metadata, listed, "labels"), listed_values(metadata, listed, "annotations"));
}

/* The digest of the only value. The server checks that its key suits the type. Any other data gives 0. */
static uint64_t read_digest(JsonText data) {
    ScanCursor member = scan_enter(data);
    const char *value = scan_next(&member) ? scan_string(member.value) : NULL;
    return value && !scan_next(&member) ? hash_text(value) : 0;
}

static SecretFormat read_format(JsonText type) {
    if (scan_is(type, formats[FORMAT_DOCKERCONFIGJSON].type))
        return FORMAT_DOCKERCONFIGJSON;
    return scan_is(type, formats[FORMAT_DOCKERCFG].type) ? FORMAT_DOCKERCFG : FORMAT_OTHER;
}

CopyRecord copy_read(JsonText secret) {
    CopyRecord record = {0};
    SCAN_EACH(member, secret) {
        if (scan_is(member.key, "metadata")) {
            record.labelled = has_our_labels(member.value, name_in(member.value));
            record.extras = read_extras(member.value);
        } else if (scan_is(member.key, "data")) {
            record.digest = read_digest(member.value);
        } else if (scan_is(member.key, "type")) {
            record.format = read_format(member.value);
        } else if (scan_is(member.key, "immutable")) {
            record.immutable = scan_true(member.value);
        }
    }
    return record;
}

static cJSON *parse_extras(const char *extras) {
    return extras ? json_from((JsonText){extras, strlen(extras)}) : NULL;
}

static void add_extras(cJSON *metadata, const char *extras) {
    cJSON *keys = cJSON_CreateObject();
    JSON_EACH(part, parse_extras(extras)) {
        JSON_EACH(item, part) {
            json_set_member(json_ensure_object(metadata, part->string), item->string, json_copy(item));
            cJSON_AddItemToArray(json_ensure_array(keys, part->string), cJSON_CreateString(item->string));
        }
    }
    json_set_member(json_get(metadata, "annotations"), TEMPLATE_ANNOTATION, cJSON_CreateString(json_print(keys)));
}

/* Sets to null each of the old extras that `metadata` does not have. */
static void drop_extras(cJSON *metadata, const char *old_extras) {
    JSON_EACH(part, parse_extras(old_extras)) {
        cJSON *target = json_ensure_object(metadata, part->string);
        JSON_EACH(item, part) {
            if (!json_member(target, item->string))
                json_set_member(target, item->string, cJSON_CreateNull());
        }
    }
    cJSON *annotations = json_get(metadata, "annotations");
    if (!json_member(annotations, TEMPLATE_ANNOTATION))
        json_set_member(annotations, TEMPLATE_ANNOTATION, cJSON_CreateNull());
}

cJSON *copy_new(const char *name, const PullSecret *secret, const char *extras) {
    cJSON *copy = json_make("{'apiVersion': 'v1', 'kind': 'Secret', 'type': %s, 'data': {%s: %s},"
                            " 'metadata': {'name': %s, 'labels': {%s: 'true', %s: %s}, 'annotations': {%s: %s}}}",
                            formats[secret->format].type, formats[secret->format].key, secret->data, name,
                            MANAGED_LABEL, REGISTRY_LABEL, label_fit_value(name), REGISTRY_ANNOTATION, name);
    if (extras)
        add_extras(json_get(copy, "metadata"), extras);
    return copy;
}

cJSON *copy_patch(const char *name, const PullSecret *secret, const char *extras, const char *old_extras) {
    cJSON *patch = copy_new(name, secret, extras);
    json_set_string(patch, "data.$patch", "replace");
    if (old_extras)
        drop_extras(json_get(patch, "metadata"), old_extras);
    return patch;
}
