/* `rollout status`. It outlasts a lost connection: an upgrade restarts the very API server that it watches. */
#include "commands.h"

#include "base/clock.h"
#include "base/text.h"
#include "feed.h"
#include "output.h"
#include "progress.h"

static const Verdict deleted = {OUTCOME_DELETED, "Deleted", ""};

/* Whether trying again is of no use. A server that is starting refuses what it will allow a moment later. */
static bool is_lasting(int failure, unsigned in_a_row) {
    bool refused = failure == KUBE_FORBIDDEN || failure == KUBE_UNAUTHORIZED || failure == KUBE_NOT_SERVED ||
                   failure == KUBE_INVALID;
    return refused && in_a_row >= 3;
}

/* Renews `verdict`, which `keep` holds, until it is final or the time is up. */
static int await_end(const Session *session, const Target *target, Verdict *verdict, Arena *keep, Error *err) {
    AUTO(progress_end) Progress progress = progress_begin(target->label);
    AUTO(feed_close) Feed *feed = feed_open(session, target->ref);
    int last_failure = 0;
    unsigned in_a_row = 0;
    uint64_t failed_at = 0;
    while (verdict->outcome == OUTCOME_UNFINISHED && clock_now() < session->deadline) {
        ARENA_SCOPE(scratch);
        progress_show(&progress, verdict);
        News news = feed_wait(feed, MIN(session->deadline, progress.live ? clock_now() + SECOND : NEVER));
        if (news.object) {
            arena_reset(keep);
            ARENA_USE(keep);
            *verdict = verdict_of(target->resource->judge, json_copy(news.object));
        }
        if (news.gone && verdict->outcome == OUTCOME_UNFINISHED)
            *verdict = deleted;
        if (!news.failure || verdict->outcome != OUTCOME_UNFINISHED)
            continue;
        bool again = news.failure == last_failure && clock_now() - failed_at < 2 * MINUTE;
        in_a_row = again ? in_a_row + 1 : 1;
        last_failure = news.failure;
        failed_at = clock_now();
        if (is_lasting(news.failure, in_a_row))
            return error_set(err, news.failure, "%s", news.error.text);
        if (!again) {
            progress_erase(&progress);
            complain("warning: %s; trying again", news.error.text);
        }
    }
    return 0;
}

static void report_end(const Options *options, const char *label, const Verdict *verdict) {
    const char *text = verdict_text(verdict);
    if (verdict->outcome == OUTCOME_DONE)
        say("%s rolled out: %s", label, text);
    else if (verdict->outcome == OUTCOME_FAILED)
        complain("error: %s failed: %s", label, text);
    else if (verdict->outcome == OUTCOME_PAUSED)
        complain("error: %s is paused: %s; rollout resume continues it", label, text_or(verdict->message, text));
    else if (verdict->outcome == OUTCOME_DELETED)
        complain("error: %s was deleted", label);
    else if (options->watch)
        complain("error: %s is unfinished after %s: %s", label, duration_format(options->timeout), text);
    else
        say("%s is unfinished: %s", label, text);
}

/* The targets before this one may have used up the time, while this one ended. */
static Verdict judge_late(const Session *session, const Target *target) {
    cJSON *fresh = NULL;
    if (session_get(session, target->ref, &fresh, NULL) == KUBE_NOT_FOUND)
        return deleted;
    const cJSON *object = fresh ?: target->object;
    bool same = text_equal(json_string(object, "metadata.uid"), target->ref.uid);
    return same ? verdict_of(target->resource->judge, object) : deleted;
}

Outcome follow_rollout(const Session *session, const Target *target) {
    Error err;
    AUTO(arena_release) Arena keep = {0};
    Verdict verdict = verdict_of(target->resource->judge, target->object);
    if (verdict.outcome == OUTCOME_UNFINISHED && clock_now() >= session->deadline)
        verdict = judge_late(session, target);
    if (verdict.outcome == OUTCOME_UNFINISHED && session->options->watch &&
        await_end(session, target, &verdict, &keep, &err) < 0)
        return report_error(&err);
    report_end(session->options, target->label, &verdict);
    return verdict.outcome;
}
