/* `rollout history` and `rollout undo`. */
#include "commands.h"

#include "base/clock.h"
#include "base/text.h"
#include "output.h"
#include "revisions.h"
#include "tapp/names.h"

enum { UNDO_TRIES = 20 };

static int read_revisions(const Session *session, const Target *target, Revisions *out, Error *err) {
    cJSON *listed = NULL;
    KubeRequest request = {KUBE_GET, &kind_controller_revision, target->ref.namespace,
                           .label_selector = TAPP_REVISION_LABEL};
    int r = session_list(session, request, &listed, err);
    *out = revisions_of(target->object, listed);
    return r;
}

static int read_revision(const Session *session, const Target *target, int number, const Revision **out, Error *err) {
    Revisions revisions;
    int r = read_revisions(session, target, &revisions, err);
    if (r >= 0)
        r = revisions_choose(&revisions, number, out, err);
    return r < 0 ? error_wrap(err, r, "%s", target->label) : 0;
}

static cJSON *describe(const Revision *revision) {
    const cJSON *object = revision->object;
    Strings images = revision_images(revision);
    return json_make("{'revision': %lld, 'name': %s, 'created': %s, 'changeCause': %s, 'latest': %c, 'complete': %c,"
                     " 'images': %p, 'spec': %p}",
                     revision->number, json_string(object, "metadata.name"),
                     json_string(object, "metadata.creationTimestamp"),
                     object_annotation(object, CHANGE_CAUSE_ANNOTATION), revision->latest, revision->complete,
                     json_new_strings(&images), json_get(object, "data.spec"));
}

static const char *state_of(const Revision *revision) {
    if (revision->latest)
        return revision->complete ? "Current" : "RollingOut";
    return revision->complete ? "Outgoing" : "";
}

static void print_table(const Target *target, const Revisions *revisions) {
    Table table = {0};
    TABLE_ROW(&table, "REVISION", "STATE", "AGE", "IMAGES", "CHANGE-CAUSE");
    VEC_EACH(revision, revisions) {
        Strings images = revision_images(revision);
        int64_t created = time_parse(json_string(revision->object, "metadata.creationTimestamp"));
        TABLE_ROW(&table, arena_printf("%lld", revision->number), state_of(revision), age_format(created, clock_wall()),
                  strings_join(&images, ","),
                  text_or(object_annotation(revision->object, CHANGE_CAUSE_ANNOTATION), ""));
    }
    say("%s", target->label);
    fputs(table_render(&table), stdout);
}

Outcome show_history(const Session *session, const Target *target) {
    Error err;
    const Options *options = session->options;
    if (options->revision) {
        const Revision *revision = NULL;
        if (read_revision(session, target, options->revision, &revision, &err) < 0)
            return report_error(&err);
        print_document(session, describe(revision));
        return OUTCOME_DONE;
    }
    Revisions revisions;
    if (read_revisions(session, target, &revisions, &err) < 0)
        return report_error(&err);
    if (options->format == FORMAT_TABLE) {
        print_table(target, &revisions);
        return OUTCOME_DONE;
    }
    cJSON *items = cJSON_CreateArray();
    VEC_EACH(revision, &revisions)
        cJSON_AddItemToArray(items, describe(revision));
    print_document(session, json_make("{'namespace': %s, 'name': %s, 'revisions': %p}", target->ref.namespace,
                                      target->ref.name, items));
    return OUTCOME_DONE;
}

/* tappd's writes to the status conflict with ours, and are passed over. An edit of the spec is never overwritten. */
static int restore(const Session *session, const Target *target, const Revision *revision, Error *err) {
    const cJSON *tapp = target->object;
    for (int tries = 1;; tries++) {
        int r = session_patch(session, target, KUBE_JSON_PATCH, revision_undo_patch(tapp, revision),
                              json_string(tapp, "metadata.resourceVersion"), err);
        if (r != KUBE_CONFLICT || tries == UNDO_TRIES)
            return r;
        cJSON *fresh = NULL;
        r = session_get(session, target->ref, &fresh, err);
        if (r < 0)
            return r;
        if (!json_equal(json_member(fresh, "spec"), json_member(tapp, "spec")))
            return error_set(err, KUBE_CONFLICT, "%s was edited meanwhile; look at its history, and try again",
                             target->label);
        tapp = fresh;
    }
}

Outcome undo_rollout(const Session *session, const Target *target) {
    Error err;
    const Revision *revision = NULL;
    if (read_revision(session, target, session->options->to_revision, &revision, &err) < 0)
        return report_error(&err);
    if (revision->latest)
        return report_change(session, target, arena_printf("is already at revision %lld", revision->number));
    if (restore(session, target, revision, &err) < 0)
        return report_error(&err);
    const char *note = resource_is_paused(target->resource, target->object) ? "; its pods wait for rollout resume" : "";
    return report_change(session, target, arena_printf("rolled back to revision %lld%s", revision->number, note));
}
