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

bool plan_holds(Plan *plan, const Kind *kind, const char *name, const char *wanted, const char *change) {
    const cJSON *cluster = plan->observed->cluster;
    const char *object = arena_printf("%s/%s", kind->name, name);
    const cJSON *earlier = json_find(json_get(cluster, "status.takeOver.held"), "object", object);
    bool held = (plan->taking_over || text_equal(json_string(earlier, "digest"), digest(wanted))) &&
                !plan_approves(plan, object);
    if (held)
        cJSON_AddItemToArray(plan->held,
                             json_make("{'object': %s, 'change': %s, 'digest': %s}", object, change, digest(wanted)));
    return held;
}
