/* Verdicts on the original's pods. */
#include "samples.h"
#include "takeover.h"

PLAIN_SUITE(takeover);

Test(takeover, a_pod_passes_if_it_has_every_value_of_its_template) {
    const Spec *spec =
        sample_spec("replicas: 1, serviceName: s, volumeClaimTemplates: [{metadata: {name: d}}], template: " TEMPLATE(
            "image: a, args: [x, y], env: [{name: A, value: '1'}], resources: {limits: {cpu: 0.5}}",
            "hostname: mine, volumes: [{name: d, emptyDir: {}}]"));
    static const struct {
        const char *why, *change;
        Parts want;
    } rows[] = {
        {"extras and overrides", "{}", 0},
        {"image", "{image: b}", PART_BIT(PART_IMAGES)},
        {"resources", "{resources: {limits: {cpu: 1}}}", PART_BIT(PART_RESOURCES)},
        {"order of arguments", "{args: [y, x]}", PART_BIT(PART_FIXED)},
        {"value under another name", "{env: [{name: A, value: '2'}, {name: B, value: '1'}]}", PART_BIT(PART_FIXED)},
    };
    ARRAY_EACH(row, rows) {
        cJSON *pod = yaml("{metadata: {labels: {app: web, more: x}}, spec: {hostname: web-0, volumes: [{name: d,"
                          " persistentVolumeClaim: {claimName: d-web-0}}], containers: [{name: mesh, image: m}, {name:"
                          " app, image: a, args: [x, y], env: [{name: B}, {name: A, value: '1'}], resources: {limits:"
                          " {cpu: 500m}, requests: {cpu: 500m}}}]}}");
        json_merge(json_find(json_get(pod, "spec.containers"), "name", "app"), yaml("%s", row->change));
        cr_expect_eq(takeover_compare(spec, spec->template_of[0], pod), row->want, "%s", row->why);
    }
}

Test(takeover, each_pod_is_judged_by_its_fields_and_its_siblings) {
    enum { IMAGES = PART_BIT(PART_IMAGES) };
    static const struct {
        const char *why, *pods;
        bool observed;
        uint64_t hashes[2], spec_hashes[2]; /* pod 0 is the newer */
        Parts differences[2];
        const char *want;
    } rows[] = {
        {"settled, and changed by a webhook", ". .", true, {1, 1}, {1, 1}, {IMAGES, IMAGES}, "current current"},
        {"both pass", "u .", true, {1, 1}, {1, 1}, {0, 0}, "current current"},
        {"a field was removed", "p .", true, {2, 1}, {2, 1}, {0, 0}, "current recreate"},
        {"a rollout", ". .", true, {2, 1}, {1, 1}, {0, IMAGES}, "current update"},
        {"an edit that it never saw", ". .", false, {1, 1}, {1, 1}, {IMAGES, IMAGES}, "update update"},
        {"no sign of an edit", "u .", true, {1, 1}, {1, 1}, {0, IMAGES}, "current doubt"},
    };
    ARRAY_EACH(row, rows) {
        Scene scene = sample_scene(sample_spec("replicas: 2, " WEB), row->pods);
        for (int id = 0; id < 2; id++) {
            Pod *pod = (Pod *)scene.instances[id].pod;
            pod->stamped = false;
            pod->template_hash = row->hashes[id];
            pod->spec_hash = row->spec_hashes[id];
            pod->created = NOW - id;
        }
        cr_assert(takeover_needed(&scene));
        const Parts *differences = takeover_settled(&scene, row->observed) ? NULL : row->differences;
        Verdicts verdicts = takeover_judge(&scene, row->observed, differences);
        Strings words = {0};
        VEC_EACH(verdict, &verdicts) {
            const char *outdated = verdict->fingerprint.parts[PART_FIXED] ? "update" : "recreate";
            VEC_PUSH(&words, verdict->outdated ? outdated : verdict->in_doubt ? "doubt" : "current");
        }
        cr_assert_str_eq(strings_join(&words, " "), row->want, "%s", row->why);

        ((Pod *)scene.instances[0].pod)->stamped = true;
        Verdicts again = takeover_judge(&scene, row->observed, differences);
        cr_expect(again.count == 1 &&
                      !fingerprint_difference(&again.items[0].fingerprint, &verdicts.items[1].fingerprint),
                  "%s: a successor judges otherwise", row->why);
    }
}
