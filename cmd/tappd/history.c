#include "history.h"

#include "base/hash.h"
#include "base/text.h"
#include "tapp/rollout.h"
#include <inttypes.h>

static int64_t number_of(const Entry *revision) {
    return ((const RevisionRecord *)revision->record)->number;
}

static int compare_numbers(const void *a, const void *b) {
    int64_t first = number_of(*(const Entry *const *)a), second = number_of(*(const Entry *const *)b);
    return (first > second) - (first < second);
}

static const char *revision_name(const Entry *tapp, const Spec *spec) {
    const cJSON *pins = json_member(spec->source, "templates");
    AUTO(buf_release) Buf text = {0};
    buf_puts(&text, text_or(json_string(spec->source, "defaultTemplateName"), TAPP_DEFAULT_TEMPLATE));
    buf_puts(&text, json_first(pins) ? json_print_sorted(pins) : "{}");
    VEC_EACH(template, &spec->templates)
        buf_printf(&text, "%" PRIu64 ",", fingerprint_template_hash(&template->fingerprint));
    return arena_printf("%s-%016" PRIx64, tapp->name, hash_bytes(text.data, text.size));
}

static bool has_faulty_template(const Spec *spec) {
    for (int id = 0; id < spec->replicas; id++)
        if (spec->template_of[id]->problem.reason)
            return true;
    return false;
}

History history_plan(const Entry *tapp, const Spec *spec, const Plan *plan, const Entries *found, const char *current) {
    History history = {.current = spec->history_limit > 0 ? current : NULL};
    if (spec->history_limit > 0 && has_faulty_template(spec))
        return history; /* nobody could go back to it */
    history.update = spec->history_limit > 0 ? revision_name(tapp, spec) : NULL;
    if (plan->outdated == 0 && (plan->held_missing == 0 || !current))
        history.current = history.update;

    const Entry *existing = NULL;
    Entries old = {0};
    int64_t highest = 0;
    VEC_EACH(revision, found) {
        if (text_equal((*revision)->name, history.update)) {
            existing = *revision;
        } else if (entry_owned_by(*revision, tapp)) {
            highest = MAX(highest, number_of(*revision));
            if (!(*revision)->deleted && !text_equal((*revision)->name, history.current))
                VEC_PUSH(&old, *revision);
        }
    }
    history.number = highest < INT64_MAX ? highest + 1 : highest;
    history.create = history.update && !existing;
    if (existing && entry_owned_by(existing, tapp) && number_of(existing) < history.number)
        history.renumber = existing;
    VEC_SORT(&old, compare_numbers);
    VEC_EACH(revision, &old)
        if (old.count - history.expired.count > (size_t)spec->history_limit)
            VEC_PUSH(&history.expired, *revision);
    return history;
}

cJSON *body_revision(const Entry *tapp, const Spec *spec, const History *history) {
    cJSON *revision = object_new(&kind_controller_revision, tapp->namespace, history->update);
    const char *cause = ((const TappRecord *)tapp->record)->change_cause;
    json_merge(revision,
               json_make("{'metadata': {'labels': {%s: %s}, 'annotations': {%s: %s}, 'ownerReferences': [%p]},"
                         " 'revision': %lld}",
                         TAPP_REVISION_LABEL, strrchr(history->update, '-') + 1, CHANGE_CAUSE_ANNOTATION, cause,
                         owner_reference(entry_ref(tapp), false), (long long)history->number));
    json_set(revision, "data", tapp_revision_data(spec->source));
    return revision;
}
