/* Reading specs, templates and pods. */
#include "bodies.h"
#include "images.h"
#include "keys.h"
#include "samples.h"

PLAIN_SUITE(reading);

#define POD_SPEC(members) "{spec: {" members "}}"
#define APP(members) POD_SPEC("containers: [{name: a, " members "}]")

Test(reading, a_fingerprint_tells_how_two_templates_differ) {
    enum { FIXED = PART_BIT(PART_FIXED), IMAGES = PART_BIT(PART_IMAGES), RESOURCES = PART_BIT(PART_RESOURCES) };
    static const struct {
        const char *a, *b;
        Parts want;
    } rows[] = {
        {APP("resources: {requests: {cpu: 0.5, memory: 1024Mi}}"),
         APP("resources: {requests: {memory: 1Gi, cpu: 500m}}")},
        {APP("resources: {}, tty: false, args: [], workingDir: ''"), APP("env: null")},
        {APP("env: [{name: x, valueFrom: {resourceFieldRef: {resource: r, divisor: '0'}}}]"),
         APP("env: [{name: x, value: '', valueFrom: {resourceFieldRef: {resource: r}}}]")},
        {"{metadata: {creationTimestamp: null, labels: {tapp_uniq_hash_key: '1'}}}", "{}"},
        {APP("image: x"), APP("image: y"), IMAGES},
        {POD_SPEC("initContainers: [{name: i, image: x}]"), POD_SPEC("initContainers: [{name: i, image: y}]"), FIXED},
        {POD_SPEC("initContainers: [{name: i, image: x, restartPolicy: Always}]"),
         POD_SPEC("initContainers: [{name: i, image: y, restartPolicy: Always}]"), IMAGES},
        {APP("resources: {limits: {cpu: 1}}"), APP(""), RESOURCES},
        {APP("resources: {limits: {example.test/gpu: 1}}"), APP(""), FIXED},
        {APP("securityContext: {runAsUser: 0}"), APP(""), FIXED},
        {APP("args: [a, '']"), APP("args: [a]"), FIXED},
        {POD_SPEC("volumes: [{name: v, emptyDir: {}}]"), POD_SPEC("volumes: [{name: v}]"), FIXED},
        {POD_SPEC("nodeSelector: {k: ''}"), POD_SPEC(""), FIXED},
        {"{metadata: {annotations: {k: ''}}}", "{}", PART_BIT(PART_METADATA)},
        {"{spec: {containers: [7, [], {name: a, resources: x}]}}", "{spec: 1}", FIXED},
    };
    ARRAY_EACH(row, rows) {
        Fingerprint a = fingerprint_of(yaml("%s", row->a), 1), b = fingerprint_of(yaml("%s", row->b), 1);
        cr_expect_eq(fingerprint_difference(&a, &b), row->want, "%s and %s", row->a, row->b);
    }
}

Test(reading, a_fingerprint_never_changes_between_releases) {
    const Spec *spec = sample_spec("replicas: 1, serviceName: s, template: " TEMPLATE(
        "image: a, resources: {limits: {cpu: 1}}", "hostNetwork: true"));
    const char *text = fingerprint_format(&spec->template_of[0]->fingerprint);
    cr_expect_str_eq(text, "51da677d0e71715f.ba1d7fb4643f26f1.19cade9028d431a7.9fc89441b2ed1eaf.08d8f907b578c717", "%s",
                     text);
    Fingerprint read;
    cr_expect(fingerprint_parse(text, &read) && !fingerprint_difference(&read, &spec->template_of[0]->fingerprint));
    cr_expect_not(fingerprint_parse(text + 1, &read) || fingerprint_parse(arena_printf("%s.", text), &read) ||
                  fingerprint_parse("", &read));
}

Test(reading, an_unusable_spec_names_its_field) {
    static const char *const rows[][2] = {
        {"replicas: '3'", "spec.replicas must be a whole number"},
        {"replicas: -1", "spec.replicas must be a whole number"},
        {"replicas: 10001, " WEB, "the limit is 10000"},
        {"templates: [a], " WEB, "spec.templates must be"},
        {"template: {}", "there is no selector"},
        {"selector: {matchExpressions: [{key: a, operator: Near}]}", "spec.selector"},
        {"volumeClaimTemplates: [{}], " WEB, "spec.volumeClaimTemplates[0].metadata.name"},
    };
    ARRAY_EACH(row, rows) {
        Spec spec;
        Error err = {""};
        cr_expect_eq(spec_read(yaml("{%s}", (*row)[0]), &spec, &err), -EINVAL, "%s", (*row)[0]);
        cr_expect(strstr(err.text, (*row)[1]), "%s", err.text);
    }
    cr_expect_eq(sample_spec("replicas: 10000, " WEB)->replicas, 10000);
}

Test(reading, only_pool_entries_that_nothing_names_are_unused) {
    const Spec *spec = sample_spec("autoDeleteUnusedTemplate: true, templates: {'9': a}, defaultTemplateName: b,"
                                   " updateStrategy: {template: c}, templatePool: {a: {}, b: {}, c: {}, d: {}}, " WEB);
    cr_expect_str_eq(strings_join(&spec->unused, ","), "d");
}

Test(reading, image_names_are_completed_as_a_runtime_does) {
    static const char *const rows[][2] = {
        {"nginx", "docker.io/library/nginx:latest"}, {"docker.io/nginx:1.8", "docker.io/library/nginx:1.8"},
        {"team/app", "docker.io/team/app:latest"},   {"r.example:5000/app", "r.example:5000/app:latest"},
        {"localhost/app:1", "localhost/app:1"},      {"nginx:1@sha256:ab", "docker.io/library/nginx@sha256:ab"},
        {"docker.io/a.b/c:1", "docker.io/a.b/c:1"},
    };
    ARRAY_EACH(row, rows)
        cr_expect_str_eq(image_normalize((*row)[0]), (*row)[1]);
}

static cJSON *running_pod(const char *image, const char *reported) {
    return yaml("{metadata: {name: web-3, labels: {tapp_instance_key: '3'}}, spec: {containers: [{name: app, image:"
                " '%s'}]}, status: {phase: Running, containerStatuses: [{name: app, image: '%s', imageID: i,"
                " containerID: one}]}}",
                image, reported);
}

static void change_image(cJSON *pod, const char *image) {
    const Spec *spec = sample_spec(arena_printf("replicas: 1, template: " TEMPLATE("image: '%s'", ""), image));
    json_merge(pod, patch_update(spec->template_of[0], pod, PART_BIT(PART_IMAGES)));
}

static Pod scanned(const cJSON *object) {
    Pod pod = {0};
    cr_assert_str_eq(text_or(pod_scan(text_of(object), &pod), ""), "web");
    return pod;
}

Test(reading, an_image_update_ends_when_the_container_is_replaced) {
    static const struct {
        const char *why, *reported_before, *then_to, *status;
        bool replacing;
    } rows[] = {
        {"nothing yet", "a:1", NULL, "{}", true},
        {"the full name", "a:1", NULL, "{image: 'docker.io/library/a:2'}", false},
        {"a digest", "a:1", NULL, "{image: 'sha256:f', containerID: two}", false},
        {"another tag", "a:1", NULL, "{image: 'a:stable', containerID: two}", false},
        {"the pull fails", "a:1", NULL, "{image: 'a:2', imageID: ''}", true},
        {"it had the new name all along", "a:2", NULL, "{}", true},
        {"changed again", "a:1", "a:3", "{}", true},
        {"changed back in time", "sha256:f", "a:1", "{}", false},
    };
    ARRAY_EACH(row, rows) {
        cJSON *pod = running_pod("a:1", row->reported_before);
        change_image(pod, "a:2");
        if (row->then_to)
            change_image(pod, row->then_to);
        json_merge(json_first(json_get(pod, "status.containerStatuses")), yaml("%s", row->status));
        cr_expect_eq(scanned(pod).replacing, row->replacing, "%s", row->why);
    }
}

Test(reading, an_update_that_the_original_began_ends_too) {
    cJSON *pod = running_pod("a:2", "sha256:f");
    json_merge(pod, yaml("{metadata: {annotations: {" ONCE_UPDATED_ANNOTATION ": 'true'}}}"));
    cr_expect_not(scanned(pod).replacing, "its gate is not closed");
    json_merge(pod, patch_gate(false, NOW));
    cr_expect(scanned(pod).replacing);
    json_set_string(json_first(json_get(pod, "status.containerStatuses")), "state.running.startedAt",
                    time_format(NOW + 1));
    cr_expect_not(scanned(pod).replacing);
}

Test(reading, only_a_pod_that_is_named_after_its_id_is_kept) {
    static const char *const rows[][2] = {{"web-1", "2"}, {"web-01", "01"}, {"web", "0"}, {"web-10000", "10000"}};
    ARRAY_EACH(row, rows)
        cr_expect_null(
            pod_scan(text_of(yaml("{metadata: {name: %s, labels: {" ID_LABEL ": '%s'}}}", (*row)[0], (*row)[1])),
                     &(Pod){0}),
            "%s", (*row)[0]);

    const Spec *spec = sample_spec("replicas: 4, serviceName: s, volumeClaimTemplates: [{metadata: {name: d}}], " WEB);
    Pod pod = scanned(body_pod((ObjectRef){&kind_pod, "n", "web", "u"}, spec, spec->template_of[3], 3, 2));
    cr_expect(pod.id == 3 && pod.attempt == 2 && pod.stamped && pod_mounts(&pod, "d") && !pod_mounts(&pod, "e"));
    cr_expect_eq(pod.template_hash, fingerprint_template_hash(&pod.fingerprint));
    cr_expect_str_eq(pod.labels, "{\"app\":\"web\"}");
}
