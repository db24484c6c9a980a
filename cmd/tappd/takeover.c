#include "takeover.h"

#include "base/text.h"

/* What the pods of one template that match it say about the others. */
typedef struct Evidence {
    const Pod *newest;
    bool several_hashes;
} Evidence;

/* A running pod of the original's making, stamped or not, whose template can be read. */
static const Pod *inherited_pod(const Scene *scene, int id) {
    const Pod *pod = scene->instances[id].pod;
    if (!pod || pod->dying || pod_completed(pod) || !instance_wanted(scene, id) ||
        scene->spec->template_of[id]->problem.reason)
        return NULL;
    return pod->stamped && pod->template_hash == fingerprint_template_hash(&pod->fingerprint) ? NULL : pod;
}

static Evidence *evidence_of(const Spec *spec, Evidence *all, int id) {
    return &all[spec->template_of[id] - spec->templates.items];
}

static Evidence *gather_evidence(const Scene *scene, const Parts *differences) {
    Evidence *all = arena_array(scene->spec->templates.count, sizeof *all);
    for (int id = 0; id < scene->spec->replicas; id++) {
        const Pod *pod = inherited_pod(scene, id);
        if (!pod || (differences && differences[id]))
            continue;
        Evidence *evidence = evidence_of(scene->spec, all, id);
        evidence->several_hashes |= evidence->newest && evidence->newest->template_hash != pod->template_hash;
        if (!evidence->newest || pod->created > evidence->newest->created)
            evidence->newest = pod;
    }
    return all;
}

bool takeover_needed(const Scene *scene) {
    for (int id = 0; id < scene->spec->replicas; id++) {
        const Pod *pod = scene->instances[id].pod;
        if (pod && !pod->stamped && inherited_pod(scene, id))
            return true;
    }
    return false;
}

bool takeover_settled(const Scene *scene, bool observed) {
    Evidence *all = gather_evidence(scene, NULL);
    for (int id = 0; id < scene->spec->replicas; id++)
        if (instance_wanted(scene, id) &&
            (!pod_serving(scene->instances[id].pod) || evidence_of(scene->spec, all, id)->several_hashes))
            return false;
    return observed;
}

static bool holds(const cJSON *whole, const cJSON *part);

static bool some_element_holds(const cJSON *array, const cJSON *part) {
    JSON_EACH(element, array)
        if (holds(element, part))
            return true;
    return false;
}

/* Elements that are objects carry their own name or path, so their position does not count. */
static bool holds(const cJSON *whole, const cJSON *part) {
    if (cJSON_IsArray(part) && cJSON_IsObject(json_first(part))) {
        JSON_EACH(element, part)
            if (!some_element_holds(whole, element))
                return false;
        return true;
    }
    if (!cJSON_IsObject(part))
        return json_equal(whole, part);
    JSON_EACH(member, part)
        if (!holds(json_member(whole, member->string), member))
            return false;
    return cJSON_IsObject(whole);
}

static void drop_overridden(const Spec *spec, cJSON *pod_spec) {
    if (spec->service_name) {
        json_set(pod_spec, "hostname", NULL);
        json_set(pod_spec, "subdomain", NULL);
    }
    cJSON *volumes = json_member(pod_spec, "volumes");
    VEC_EACH(claim, &spec->claims) {
        cJSON *volume = json_find(volumes, "name", claim->name);
        if (volume)
            cJSON_DetachItemViaPointer(volumes, volume);
    }
    if (!json_first(volumes))
        json_set(pod_spec, "volumes", NULL);
}

Parts takeover_compare(const Spec *spec, const Template *template, const cJSON *pod) {
    cJSON *wanted[PART_WIRING], *found[PART_WIRING];
    template_split(template->source, wanted);
    template_split(pod, found);
    drop_overridden(spec, wanted[PART_FIXED]);
    Parts differences = 0;
    for (Part part = 0; part < PART_WIRING; part++)
        if (!holds(found[part], wanted[part]))
            differences |= PART_BIT(part);
    return differences;
}

static Parts outdated_parts(const Pod *pod, Parts differences, const Evidence *evidence, bool observed) {
    const Pod *newest = evidence->newest;
    if (!differences) /* a field that was removed shows only in the hash of a newer pod */
        return newest->created > pod->created && newest->spec_hash != pod->spec_hash ? PART_BIT(PART_FIXED) : 0;
    bool rival = newest && (evidence->several_hashes || newest->template_hash != pod->template_hash);
    return !observed || rival ? differences : 0;
}

Verdicts takeover_judge(const Scene *scene, bool observed, const Parts *differences) {
    const Spec *spec = scene->spec;
    Evidence *all = gather_evidence(scene, differences);
    Verdicts verdicts = {0};
    for (int id = 0; id < spec->replicas; id++) {
        const Pod *pod = inherited_pod(scene, id);
        if (!pod || pod->stamped)
            continue;
        Parts outdated = differences ? outdated_parts(pod, differences[id], evidence_of(spec, all, id), observed) : 0;
        Verdict verdict = {.id = id,
                           .fingerprint = spec->template_of[id]->fingerprint,
                           .outdated = outdated != 0,
                           .in_doubt = differences && differences[id] && !outdated};
        for (Part part = 0; part < PART_COUNT; part++)
            if (outdated & PART_BIT(part))
                verdict.fingerprint.parts[part] = 0;
        VEC_PUSH(&verdicts, verdict);
    }
    return verdicts;
}
