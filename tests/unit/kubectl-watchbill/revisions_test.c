#include "base/text.h"
#include "revisions.h"
#include "support/objects.h"
#include "tapp/rollout.h"

PLAIN_SUITE(revisions);

static cJSON *revision(int number, const char *owner, const char *spec) {
    return yaml("{metadata: {name: r%d, ownerReferences: [{uid: %s, controller: true}]}, revision: %d, data: %s}",
                number, owner, number, json_print(tapp_revision_data(yaml("{%s}", spec))));
}

static cJSON *tapp_with(const char *spec, const char *status) {
    return yaml("{metadata: {uid: us, generation: 5}, spec: {%s}, status: {%s}}", spec, status);
}

Test(revisions, undo_goes_to_the_newest_that_differs_from_the_spec) {
    static const struct {
        const char *why, *spec, *status;
        long long wanted;
    } rows[] = {
        {"settled", "template: {v: 3}", "observedGeneration: 5, updateRevision: r10", 2},
        {"spelt in another way", "template: {v: three}", "observedGeneration: 5, updateRevision: r10", 2},
        {"a faulty template has no revision", "template: {v: bad}", "observedGeneration: 5", 10},
        {"tappd has not seen the edit", "template: {v: 4}", "observedGeneration: 4, updateRevision: r10", 10},
        {"nor the last undo", "template: {v: 2}", "observedGeneration: 4, updateRevision: r10", 10},
    };
    const cJSON *listed =
        json_make("[%p, %p, %p, %p]", revision(10, "us", "template: {v: 3}"), revision(1, "us", "template: {v: 1}"),
                  revision(2, "us", "template: {v: 2}"), revision(11, "earlier", "template: {v: 9}"));
    ARRAY_EACH(row, rows) {
        Revisions revisions = revisions_of(tapp_with(row->spec, row->status), listed);
        const Revision *chosen = NULL;
        cr_assert_eq(revisions_choose(&revisions, 0, &chosen, NULL), 0, "%s", row->why);
        cr_expect_eq(chosen->number, row->wanted, "%s", row->why);
    }
    Error err;
    const Revision *chosen = NULL;
    Revisions revisions = revisions_of(tapp_with("", ""), listed);
    cr_expect_lt(revisions_choose(&revisions, 11, &chosen, &err), 0);
    cr_expect_str_eq(err.text, "it has no revision 11, only 1, 2, 10");
}

Test(revisions, undo_never_turns_a_rolling_update_into_a_forced_one) {
    static const struct {
        const char *why, *earlier, *present, *rolling;
    } rows[] = {
        {"the default goes back", "defaultTemplateName: a", "defaultTemplateName: b, updateStrategy: {template: b}",
         "a"},
        {"the pins go", "", "templates: {'0': b}, updateStrategy: {template: b}", "default"},
        {"a pin stays", "templates: {'0': b}", "templates: {'0': b, '1': b}, updateStrategy: {template: b}", "b"},
        {"it follows the default anyway", "defaultTemplateName: a", "defaultTemplateName: b", ""},
    };
    ARRAY_EACH(row, rows) {
        const cJSON *patch =
            revision_undo_patch(tapp_with(row->present, ""), &(Revision){revision(1, "us", row->earlier)});
        const char *rolling = json_string(json_find(patch, "path", "/spec"), "value.updateStrategy.template");
        cr_expect(text_equal(rolling, row->rolling), "%s: %s", row->why, json_print(patch));
    }
}
