/* Provisioned says that all is created and registered. Ready also needs every Deployment and etcd to run. */
#include "status.h"

#include "base/hash.h"
#include "base/text.h"
#include "kube/conditions.h"
#include "model/accounts.h"
#include "model/names.h"

cJSON *image_status(const cJSON *workload) {
    const cJSON *container = json_first(json_get(workload, "spec.template.spec.containers"));
    const char *image = text_or(json_string(container, "image"), ""), *slash = strrchr(image, '/');
    const char *name = slash ? slash + 1 : image;
    size_t size = strcspn(name, ":@");
    return json_make("{'image': %s, 'repository': %s, 'imageName': %s, 'tag': %s, 'imagePullPolicy': %s}", image,
                     (char *)arena_copy(image, slash ? slash - image : 0), (char *)arena_copy(name, size),
                     name[size] ? name + size + 1 : "latest", json_string(container, "imagePullPolicy"));
}

static void note_deployment(cJSON *status, const Component *component, JsonText live) {
    const cJSON *key = json_get(component->row, "statusKey");
    const char *name = json_string(key, "") ?: row_spec_key(component->row);
    if (cJSON_IsFalse(key) || (!live.start && !json_member(status, name)))
        return;
    cJSON *entry = json_ensure_object(status, name);
    if (component->zone) {
        cJSON *zones = json_ensure_object(entry, json_string(component->row, "zoned"));
        entry = live.start ? json_make("{}") : NULL;
        json_set_member(zones, component->zone, entry);
        if (!entry)
            return;
    }
    cJSON *image = NULL;
    if (live.start) {
        ScanCursor first = scan_enter(scan_path(live, "spec.template.spec.containers"));
        scan_next(&first);
        image = image_status(json_make("{'spec': {'template': {'spec': {'containers': [{'image': %s,"
                                       " 'imagePullPolicy': %s}]}}}}",
                                       scan_string(scan_member(first.value, "image")),
                                       scan_string(scan_member(first.value, "imagePullPolicy"))));
    }
    json_set(entry, "imageStatus", image);
    json_set(entry, "deployment", json_from(scan_member(live, "status")));
    json_set_string(entry, "phase", !live.start ? NULL : rolled_out(live) ? "Normal" : "Upgrade");
}

/* Returns the Deployments that are not rolled out. */
static Problems note_deployments(cJSON *status, const Plan *plan) {
    Problems waiting = {0};
    VEC_EACH(component, &plan->model->components) {
        if (component->kind != &kind_deployment)
            continue;
        JsonText live = observed_text(plan->observed, &kind_deployment, component->object);
        note_deployment(status, component, live);
        if (component->presence == PRESENT && !rolled_out(live))
            problems_add(&waiting, "RollingOut", "waiting for Deployment %s", component->object);
    }
    if (!json_bool(plan->model->input.spec, "etcd.disable", false) &&
        condition_truth(status, "EtcdReady") != TRUTH_TRUE)
        problems_add(&waiting, "EtcdNotReady", "waiting for etcd; see the condition EtcdReady");
    return waiting;
}

/* A cause says more than what merely waits for it. */
static Condition verdict(const Plan *plan, const char *type, const Problems *problems) {
    Problems sorted = {0};
    for (int waits = 0; waits < 2; waits++)
        VEC_EACH(problem, problems)
            if (text_equal(problem->reason, "Waiting") == waits)
                VEC_PUSH(&sorted, *problem);
    if (sorted.count == 0)
        return (Condition){type, TRUTH_TRUE, type};
    return (Condition){type, TRUTH_FALSE, sorted.items[0].reason, redact(problems_describe(&sorted), &plan->secrets)};
}

static Condition held_condition(const cJSON *held) {
    Problems changes = {0};
    JSON_EACH(entry, held)
        problems_add(&changes, "", "%s: %s", json_string(entry, "object"), json_string(entry, "change"));
    if (changes.count == 0)
        return (Condition){"ChangesHeld", TRUTH_FALSE, "NothingHeld"};
    return (Condition){"ChangesHeld", TRUTH_TRUE, "FoundAtTakeOver",
                       arena_printf("%s. To go ahead, set the annotation " APPROVE_ANNOTATION
                                    " to all, or to a list of these objects",
                                    problems_describe(&changes))};
}

void status_update(cJSON *status, const Plan *plan, const Problems *problems) {
    int64_t generation = json_int(plan->observed->cluster, "metadata.generation", 0), now = plan->observed->now;
    Problems waiting = {0};
    if (plan->model) {
        waiting = note_deployments(status, plan);
        json_set(status, "takeOver", json_make("{'held': %p}", plan->held));
        condition_set(status, held_condition(plan->held), generation, now);
    }
    if (plan->model && problems->count == 0) {
        const char *spec = json_print_sorted(plan->model->input.spec);
        json_set_string(status, "specChecksum", sha256_hex(spec, strlen(spec)));
    }
    condition_set(status, verdict(plan, "Provisioned", problems), generation, now);
    condition_set(status, verdict(plan, "Ready", problems->count > 0 ? problems : &waiting), generation, now);
    json_set(status, "observedGeneration", json_new_int(generation));
}
