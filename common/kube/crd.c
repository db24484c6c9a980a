/* Decides what to do about one CustomResourceDefinition.
 * The CRD that we find may be years old and made through apiextensions v1beta1: with no schema, and with
 * `preserveUnknownFields: true`. An update brings it to our schema without making a stored object unreadable. */
#include "kube/crd.h"

#include "base/text.h"
#include "kube/conditions.h"

static int64_t revision_of(const cJSON *crd) {
    const char *text = object_annotation(crd, CRD_REVISION_ANNOTATION);
    int64_t revision = 0;
    return text && text_to_int(text, &revision) ? revision : 0;
}

/* An old version that we do not define. One whose fields were never pruned gets a schema that prunes nothing: the
 * server demands a structural schema of every version once preserveUnknownFields is false. */
static cJSON *retired_version(const cJSON *existing, const cJSON *version) {
    cJSON *kept = json_copy(version);
    json_set_member(kept, "storage", cJSON_CreateFalse());
    if (json_bool(existing, "spec.preserveUnknownFields", false) || !json_get(kept, "schema.openAPIV3Schema"))
        json_set(kept, "schema.openAPIV3Schema",
                 json_make("{'type': 'object', 'x-kubernetes-preserve-unknown-fields': true}"));
    return kept;
}

static void keep_stored_versions(cJSON *versions, const cJSON *existing) {
    Strings stored = json_strings(existing, "status.storedVersions");
    JSON_EACH(version, json_get(existing, "spec.versions")) {
        const char *name = text_or(json_string(version, "name"), "");
        bool holds_objects = strings_contain(&stored, name) || json_bool(version, "storage", false);
        if (holds_objects && !json_find(versions, "name", name))
            cJSON_AddItemToArray(versions, retired_version(existing, version));
    }
}

static void overlay_members(cJSON *target, const cJSON *source, const char *path) {
    JSON_EACH(member, json_get(source, path))
        json_set_member(json_ensure_object(target, path), member->string, json_copy(member));
}

static cJSON *updated_crd(const cJSON *wanted, const cJSON *existing) {
    cJSON *body = json_make("{'apiVersion': %s, 'kind': %s, 'metadata': %p, 'spec': %p}", kind_crd.api_version,
                            kind_crd.name, json_member(existing, "metadata"), json_member(wanted, "spec"));
    json_set(body, "metadata.managedFields", NULL);
    overlay_members(body, wanted, "metadata.labels");
    overlay_members(body, wanted, "metadata.annotations");
    json_set(body, "spec.preserveUnknownFields", cJSON_CreateFalse());
    keep_stored_versions(json_ensure_array(body, "spec.versions"), existing);
    return body;
}

CrdStep crd_plan(const cJSON *wanted, const cJSON *existing, bool keep_foreign, cJSON **body) {
    *body = NULL;
    if (!existing) {
        *body = json_copy(wanted);
        return CRD_CREATE;
    }
    bool foreign = !object_annotation(existing, CRD_REVISION_ANNOTATION) || crd_converts_by_webhook(existing);
    if (foreign ? keep_foreign : revision_of(existing) >= revision_of(wanted))
        return CRD_KEEP;
    *body = updated_crd(wanted, existing);
    return CRD_UPDATE;
}

bool crd_converts_by_webhook(const cJSON *crd) {
    return text_equal(json_string(crd, "spec.conversion.strategy"), "Webhook");
}

bool crd_established(const cJSON *crd) {
    return condition_truth(json_member(crd, "status"), "Established") == TRUTH_TRUE;
}
