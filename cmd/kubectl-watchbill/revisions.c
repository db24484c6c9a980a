#include "revisions.h"

#include "base/text.h"
#include "tapp/rollout.h"

static int compare_numbers(const void *a, const void *b) {
    long long first = ((const Revision *)a)->number, second = ((const Revision *)b)->number;
    return (first > second) - (first < second);
}

/* tappd takes two spellings of one template for one revision, so its word counts too, unless it lags. */
Revisions revisions_of(const cJSON *tapp, const cJSON *listed) {
    bool observed = json_int(tapp, "status.observedGeneration", 0) >= json_int(tapp, "metadata.generation", 0);
    const cJSON *present = tapp_revision_data(json_member(tapp, "spec"));
    Revisions revisions = {0};
    JSON_EACH(object, listed) {
        const char *name = json_string(object, "metadata.name");
        if (!text_equal(json_string(object_controller(object), "uid"), json_string(tapp, "metadata.uid")))
            continue;
        bool named = observed && text_equal(name, json_string(tapp, "status.updateRevision"));
        VEC_PUSH(&revisions, (Revision){object, json_int(object, "revision", 0),
                                        named || json_equal(json_member(object, "data"), present),
                                        text_equal(name, json_string(tapp, "status.currentRevision"))});
    }
    VEC_SORT(&revisions, compare_numbers);
    return revisions;
}

int revisions_choose(const Revisions *revisions, long long number, const Revision **out, Error *err) {
    Strings numbers = {0};
    *out = NULL;
    VEC_EACH(revision, revisions) {
        VEC_PUSH(&numbers, arena_printf("%lld", revision->number));
        if (number ? revision->number == number : !revision->latest)
            *out = revision;
    }
    if (*out)
        return 0;
    if (numbers.count == 0)
        return error_set(err, -ENOENT, "it has no revisions; tappd makes them unless revisionHistoryLimit is 0");
    if (number == 0)
        return error_set(err, -ENOENT, "it has no earlier revision");
    return error_set(err, -ENOENT, "it has no revision %lld, only %s", number, strings_join(&numbers, ", "));
}

static void add_images(Strings *images, const cJSON *template) {
    JSON_EACH(container, json_get(template, "spec.containers"))
        if (json_string(container, "image"))
            strings_add_once(images, json_string(container, "image"));
}

Strings revision_images(const Revision *revision) {
    Strings images = {0};
    add_images(&images, json_get(revision->object, "data.spec.template"));
    JSON_EACH(template, json_get(revision->object, "data.spec.templatePool"))
        add_images(&images, template);
    return images;
}

static const char *default_name(const cJSON *spec) {
    return text_or(json_string(spec, "defaultTemplateName"), TAPP_DEFAULT_TEMPLATE);
}

static bool is_pinned(const cJSON *spec, const char *template) {
    JSON_EACH(pin, json_member(spec, "templates"))
        if (text_equal(json_string(pin, ""), template))
            return true;
    return false;
}

/* Only the template that updateStrategy names is rolled out; by default all others are forced on every pod at once.
 * So when its instances go back to the default template, the name goes with them. */
static void keep_rolling(const cJSON *before, cJSON *after) {
    const char *rolling = json_string(before, "updateStrategy.template");
    if (text_empty(rolling))
        return;
    if (text_equal(rolling, default_name(before)) || (is_pinned(before, rolling) && !is_pinned(after, rolling)))
        json_set_string(after, "updateStrategy.template", default_name(after));
}

/* The cause goes back too, or tappd would put that of the undone change on the revision. */
cJSON *revision_undo_patch(const cJSON *tapp, const Revision *revision) {
    const cJSON *spec = json_member(tapp, "spec");
    cJSON *restored = tapp_revision_restore(spec, json_member(revision->object, "data"));
    keep_rolling(spec, restored);
    cJSON *annotations = json_copy(json_get(tapp, "metadata.annotations")) ?: cJSON_CreateObject();
    const char *cause = object_annotation(revision->object, CHANGE_CAUSE_ANNOTATION);
    json_set_member(annotations, CHANGE_CAUSE_ANNOTATION, cause ? cJSON_CreateString(cause) : NULL);
    return json_make("[{'op': 'add', 'path': '/spec', 'value': %p},"
                     " {'op': 'add', 'path': '/metadata/annotations', 'value': %p}]",
                     restored, annotations);
}
