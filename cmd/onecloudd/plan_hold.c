/* Holds the changes that were found at take-over; see plan.h. */
#include "plan.h"

#include "base/hash.h"
#include "base/text.h"
#include "model/names.h"

const char *digest(const char *text) {
    return arena_copy(sha256_hex(text, strlen(text)), 12);
}

bool plan_approves(const Plan *plan, const char *object) {
    const cJSON *cluster = plan->observed->cluster;
    Strings approved = strings_split(object_annotation(cluster, APPROVE_ANNOTATION), ',');
    VEC_EACH(item, &approved)
        if (text_equal(text_trim(*item), "all") || strcasecmp(text_trim(*item), object) == 0)
            return true;
    return false;
}

bool status_holds(const cJSON *cluster, const Kind *kind, const char *name, const char *wanted) {
    const cJSON *entry =
        json_find(json_get(cluster, "status.takeOver.held"), "object", arena_printf("%s/%s", kind->name, name));
    return text_equal(json_string(entry, "digest"), digest(wanted));
}

bool plan_holds(Plan *plan, const Kind *kind, const char *name, const char *wanted, const char *change) {
    const cJSON *cluster = plan->observed->cluster;
    const char *object = arena_printf("%s/%s", kind->name, name);
    bool held = (plan->taking_over || status_holds(cluster, kind, name, wanted)) && !plan_approves(plan, object);
    if (held)
        cJSON_AddItemToArray(plan->held,
                             json_make("{'object': %s, 'change': %s, 'digest': %s}", object, change, digest(wanted)));
    return held;
}

void plan_etcd_hold(Plan *plan) {
    const char *wanted = json_string(plan->model->input.spec, "etcd.version");
    bool differs = false;
    VEC_EACH(version, &plan->observed->etcd_versions)
        differs |= !text_equal(*version, wanted);
    if (differs)
        plan_holds(plan, &kind_pod, arena_printf("%setcd", plan->model->prefix), wanted,
                   "replace the members that do not run spec.etcd.version");
}
