#include "takeover/takeover.h"

#include "base/text.h"
#include "kube/crd.h"
#include "model/api.h"

#define RULES "x-kubernetes-validations"
#define VERSION "v1beta2"
#define INJECT_CA "cert-manager.io/inject-ca-from"

bool takeover_is_due(const cJSON *crd) {
    /* Installed over ours, or again after a take-over, upstream's CRD still has our annotations. */
    if (crd_converts_by_webhook(crd) || object_annotation(crd, INJECT_CA))
        return true;
    return crd && !object_annotation(crd, CRD_REVISION_ANNOTATION) && !object_annotation(crd, ANNOTATION_TAKEN_OVER);
}

/* Copies what narrows or fills in a field, wherever both schemas have it. */
static void graft(cJSON *schema, const cJSON *ours) {
    static const char *const keywords[] = {"default", "minimum", "maximum", "pattern"};
    if (!schema)
        return;
    ARRAY_EACH(keyword, keywords)
        if (json_member(ours, *keyword) && !json_member(schema, *keyword))
            json_set_member(schema, *keyword, json_copy(json_member(ours, *keyword)));
    JSON_EACH(rule, json_member(ours, RULES))
        if (!json_find(json_member(schema, RULES), "rule", json_string(rule, "rule")))
            cJSON_AddItemToArray(json_ensure_array(schema, RULES), json_copy(rule));
    JSON_EACH(property, json_member(ours, "properties"))
        graft(json_member(json_member(schema, "properties"), property->string), property);
}

static cJSON *schema_of(const cJSON *crd) {
    return json_get(json_find(json_get(crd, "spec.versions"), "name", VERSION), "schema.openAPIV3Schema");
}

int takeover_crd(const cJSON *existing, const cJSON *ours, cJSON **out, Error *err) {
    Strings stored = json_strings(existing, "status.storedVersions");
    if (stored.count != 1 || !text_equal(stored.items[0], VERSION) || !schema_of(existing))
        return error_set(err, -EINVAL,
                         "the CRD %s has objects stored as %s; run Cluster API v1.14's provider until "
                         "status.storedVersions is only " VERSION,
                         name_of(existing), strings_join(&stored, " and "));
    cJSON *crd = *out = json_copy(existing);
    json_merge(crd,
               json_make("{'metadata': {'labels': {'cluster.x-k8s.io/v1beta1': null, 'cluster.x-k8s.io/v1beta2': %s},"
                         " 'annotations': {%s: null, %s: null, %s: %s}}}",
                         VERSION, INJECT_CA, CRD_REVISION_ANNOTATION, ANNOTATION_TAKEN_OVER,
                         object_annotation(ours, CRD_REVISION_ANNOTATION)));
    json_set(crd, "spec.conversion", json_make("{'strategy': 'None'}"));
    JSON_EACH(version, json_get(crd, "spec.versions"))
        json_set(version, "served", cJSON_CreateBool(text_equal(json_string(version, "name"), VERSION)));
    graft(schema_of(crd), schema_of(ours));
    return 0;
}
