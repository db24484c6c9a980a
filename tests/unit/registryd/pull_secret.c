/* Copies of a pull Secret: whose they are, and how they read back. */
#include "kube/names.h"
#include "samples.h"

PLAIN_SUITE(copies);

Test(copies, a_secret_is_ours_only_if_our_marks_give_its_own_name) {
    static const struct {
        const char *metadata;
        bool ours;
    } rows[] = {
        {"name: a, labels: {containership.io/managed: 'true', controller: a}", true},
        {"name: a, annotations: {watchbill.dev/registry: a}", true},
        {"name: a", false},
        {"name: a, labels: {controller: a}", false},
        {"name: a, labels: {containership.io/managed: 'true'}", false},
        {"name: b, labels: {containership.io/managed: 'true', controller: a}, annotations: {watchbill.dev/registry: a}",
         false},
    };
    ARRAY_EACH(row, rows)
        cr_expect_eq(copy_is_ours(text_of(json_make("{'metadata': %p}", mapping(row->metadata)))), row->ours, "%s",
                     row->metadata);
}

Test(copies, a_new_copy_reads_back_as_current_even_with_the_longest_name) {
    const char *name = arena_printf("%0253d", 0);
    Registry registry =
        sample_registry(name, LOGIN ", secretTemplate: {labels: {b: '', a: x}, annotations: {c.d/e: f}}");
    cJSON *copy = copy_new(name, &registry.secret, registry.extras);
    cr_expect_eq(label_check_value(json_string(copy, "metadata.labels.controller"), NULL), 0);

    json_set_string(copy, "metadata.labels.theirs", "kept");
    CopyRecord record = copy_read(text_of(copy));
    cr_expect(record.labelled);
    cr_expect_eq(record.format, registry.secret.format);
    cr_expect_eq(record.digest, registry.secret.digest);
    cr_expect_str_eq(record.extras, registry.extras);

    json_set(copy, "metadata.labels.b", NULL);
    json_set_string(copy, "data.more", "eA==");
    record = copy_read(text_of(copy));
    cr_expect_str_neq(record.extras, registry.extras);
    cr_expect_neq(record.digest, registry.secret.digest);
}

Test(copies, a_patch_removes_only_what_the_template_dropped) {
    PullSecret secret = pull_secret_from_auth("e", "dG9r");
    const char *before = copy_extras(mapping("kept: a, dropped: b"), mapping("note: c"));
    const char *after = copy_extras(mapping("kept: z"), NULL);
    cJSON *copy = copy_new("pull", &secret, before);
    json_set_string(copy, "metadata.labels.theirs", "t");

    json_merge(copy, copy_patch("pull", &secret, after, before));
    cJSON *wanted = copy_new("pull", &secret, after);
    json_set_string(wanted, "metadata.labels.theirs", "t");
    cr_expect(json_equal(json_get(copy, "metadata"), json_get(wanted, "metadata")), "%s", json_print(copy));

    json_merge(copy, copy_patch("pull", &secret, NULL, after));
    cr_expect_eq(cJSON_GetArraySize(json_get(copy, "metadata.annotations")), 1);
}
