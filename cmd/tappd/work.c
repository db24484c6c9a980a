/* The bookkeeping of a pass's actions, and the two that end it: its Events and its status. */
#include "work.h"

#include "tapp/names.h"

void work_next_batch(Work *work) {
    work->batch++;
}

void work_add(Work *work, Action action) {
    action.batch = work->batch;
    action.always = true;
    pass_add(work->pass, action);
}

unsigned ramp_round(size_t position) {
    unsigned round = 1;
    for (size_t rest = position + 1; rest > 1; rest /= 2)
        round++;
    return round;
}

bool ramp_allows(const Ramp *ramp, unsigned round) {
    return ramp->failed_round == 0 || round <= ramp->failed_round;
}

int work_note(Work *work, int id, const char *reason, int result, const Error *err) {
    bool raced = result == KUBE_CONFLICT || result == KUBE_FENCED;
    if (result < 0 && !raced && (!work->failure.reason || id < work->failure_id)) {
        ARENA_USE(pass_arena(work->pass));
        work->failure = (Problem){reason, arena_strdup(err->text)};
        work->failure_id = id;
    }
    return result;
}

void work_tally(Work *work, Deed deed, const char *message) {
    Tally *tally = &work->tallies[deed];
    if (tally->count < SINGLE_EVENT_LIMIT) {
        ARENA_USE(pass_arena(work->pass));
        tally->messages[tally->count] = arena_strdup(message);
    }
    tally->count++;
}

ActionEvent work_failure_event(const Work *work, const char *reason, const char *message) {
    return (ActionEvent){.object = entry_ref(work->app->entry), .failure = reason, .message = message};
}

static int record_tallies(Pass *pass, void *params, UNUSED Error *err) {
    static const char *const reasons[DEED_COUNT] = {[DEED_CREATE] = "SuccessfulCreate",
                                                    [DEED_CREATE_CLAIM] = "SuccessfulCreate",
                                                    [DEED_UPDATE] = "SuccessfulUpdate",
                                                    [DEED_DELETE] = "SuccessfulDelete"};
    const Work *work = params;
    ObjectRef tapp = entry_ref(work->app->entry);
    for (Deed deed = 0; deed < DEED_COUNT; deed++) {
        const Tally *tally = &work->tallies[deed];
        if (tally->count > SINGLE_EVENT_LIMIT)
            pass_event(pass, tapp, EVENT_NORMAL, reasons[deed], "%s, and %d more", tally->messages[0],
                       tally->count - 1);
        else
            for (int i = 0; i < tally->count; i++)
                pass_event(pass, tapp, EVENT_NORMAL, reasons[deed], "%s", tally->messages[i]);
    }
    return 0;
}

static Report report_of(const Work *work) {
    const App *app = work->app;
    bool readable = app->plan.memories != NULL;
    return (Report){.generation = app->entry->generation,
                    .now = work->pass->now,
                    .observed = !work->stamps_missing, /* the take-over's verdicts depend on it */
                    .spec = readable ? &app->spec : NULL,
                    .plan = readable ? &app->plan : NULL,
                    .count = app->scene.count,
                    .current_revision = app->history.current,
                    .update_revision = app->history.update,
                    .problem = app->plan.problem.reason ? app->plan.problem : work->failure};
}

/* A new TApp that got all its pods needs no status that says it has none: the next pass follows at once. */
static bool is_outdated_already(const Work *work) {
    const App *app = work->app;
    return !json_first(app->saved.summary) && app->spec.replicas > 0 && !pass_failure(work->pass) &&
           work->tallies[DEED_CREATE].count == app->spec.replicas;
}

static int build_status(Pass *pass, void *params, KubeRequest *request, UNUSED Error *err) {
    const Work *work = params;
    const Entry *tapp = work->app->entry;
    if (is_outdated_already(work)) {
        pass_requeue(pass, 0);
        return ACTION_SKIP;
    }
    Report report = report_of(work);
    *request = (KubeRequest){.verb = KUBE_MERGE_PATCH,
                             .kind = &kind_tapp,
                             .namespace = tapp->namespace,
                             .name = tapp->name,
                             .subresource = "status",
                             .body = status_patch(&work->app->saved, &report),
                             .version = tapp->version,
                             .metadata_only = true};
    return request->body ? 0 : ACTION_SKIP;
}

/* A failed request has an Event of its own. */
static int finish_status(Pass *pass, void *params, int result, UNUSED const KubeReply *reply, UNUSED Error *err) {
    const Work *work = params;
    const Problem *problem = &work->app->plan.problem;
    if (result >= 0 && problem->reason && !status_reports(&work->app->saved, problem))
        pass_event(pass, entry_ref(work->app->entry), EVENT_WARNING, problem->reason, "%s", problem->message);
    return result == KUBE_NOT_FOUND ? ACTION_SKIP : result;
}

static bool status_is_right(const Work *work) {
    ARENA_SCOPE(scratch);
    Report report = report_of(work);
    return !status_patch(&work->app->saved, &report);
}

void act_on_status(Work *work) {
    const App *app = work->app;
    const History *history = &app->history;
    bool acts = app->plan.steps.count > 0 || app->claims.steps.count > 0 || app->verdicts.count > 0 ||
                history->create || history->renumber || history->expired.count > 0;
    acts &= !work->pass->dry_run;
    if (!acts && status_is_right(work))
        return;
    work_next_batch(work);
    if (acts)
        work_add(work, (Action){.name = "record-events", .params = work, .run = record_tallies});
    const char *problem = app->plan.problem.message;
    work_add(work, (Action){.name = "write-status",
                            .description = problem ? arena_printf("report that %s", problem) : "write the status",
                            .params = work,
                            .build = build_status,
                            .finish = finish_status});
}

void act_on_invalid(Work *work, const char *why) {
    problem_note(&work->app->plan.problem, "InvalidSpec", "%s", why);
    act_on_status(work);
}
