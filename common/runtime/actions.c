/* Collects a pass's actions and carries them out. Actions are addressed by index, as one may add more. */
#include "runtime/private.h"

#include "base/metrics.h"
#include "base/text.h"

enum { BATCH_WINDOW = 32, BATCH_SHARE = 4 };

static Metric actions_total = {
    "watchbill_actions_total", METRIC_COUNTER, "Actions, by how they ended.", {"controller", "action", "result"}};

typedef struct PlannedEvent {
    ObjectRef object;
    EventType type;
    const char *reason, *message;
} PlannedEvent;

void pass_add(Pass *pass, Action action) {
    PassState *state = (PassState *)pass;
    ARENA_USE(&state->arena);
    if (action.request)
        action.request = arena_copy(action.request, sizeof *action.request);
    VEC_PUSH(&state->actions, action);
}

Action *pass_write(Pass *pass, const char *name, KubeRequest request) {
    PassState *state = (PassState *)pass;
    pass_add(pass, (Action){.name = name, .request = &request});
    return &state->actions.items[state->actions.count - 1];
}

static int accept_absence(UNUSED Pass *pass, UNUSED void *params, int result, UNUSED const KubeReply *reply,
                          UNUSED Error *err) {
    return result == KUBE_NOT_FOUND ? ACTION_SKIP : result;
}

void pass_write_status(Pass *pass, const Entry *object, const cJSON *current, const cJSON *status) {
    ARENA_USE(pass_arena(pass));
    cJSON *patch = json_diff(json_make("{'status': %p}", current), json_make("{'status': %p}", status));
    if (!patch)
        return;
    Action *action = pass_write(pass, "write-status",
                                (KubeRequest){.verb = KUBE_MERGE_PATCH,
                                              .kind = object->kind,
                                              .namespace = object->namespace,
                                              .name = object->name,
                                              .subresource = "status",
                                              .body = patch,
                                              .version = object->version,
                                              .metadata_only = true});
    action->finish = accept_absence;
    action->always = true;
}

static int record_event(Pass *pass, void *params, UNUSED Error *err) {
    const PlannedEvent *event = params;
    recorder_add(pass->runtime->recorder, &((PassState *)pass)->guard, event->object, event->type, event->reason,
                 event->message);
    return 0;
}

void pass_event(Pass *pass, ObjectRef object, EventType type, const char *reason, const char *format, ...) {
    ARENA_USE(pass_arena(pass));
    va_list arguments;
    va_start(arguments, format);
    PlannedEvent event = {object, type, reason, arena_vprintf(format, arguments)};
    va_end(arguments);
    if (((PassState *)pass)->acting)
        record_event(pass, &event, NULL);
    else
        pass_add(pass, (Action){.name = "record-event",
                                .description = arena_printf("record the Event %s: %s", reason, event.message),
                                .params = arena_copy(&event, sizeof event),
                                .run = record_event});
}

static const char *describe(const Action *action) {
    if (action->description)
        return action->description;
    return action->request ? kube_request_describe(action->request) : action->name;
}

static void record_outcome(PassState *state, const Action *action, int result, const Error *err) {
    const ActionEvent *event = &action->event;
    bool raced = result == KUBE_CONFLICT || result == KUBE_FENCED;
    const char *reason = result == 0 ? event->success : result < 0 && !raced ? event->failure : NULL;
    if (!reason)
        return;
    const char *message = event->message ? event->message : describe(action);
    recorder_add(state->pass.runtime->recorder, &state->guard, event->object, result < 0 ? EVENT_WARNING : EVENT_NORMAL,
                 reason, result < 0 ? arena_printf("%s, error: %s", message, err->text) : message);
}

static void settle(PassState *state, const Action *action, int result, const Error *err) {
    ARENA_SCOPE(scratch);
    const char *outcome = result < 0 ? "error" : result == 0 ? "success" : "skipped";
    metric_add(&actions_total, LABELS(state->controller->spec.name, action->name, outcome), 1);
    log_debug("%s: %s: %s", state->title, describe(action), result < 0 ? err->text : outcome);
    record_outcome(state, action, result, err);
    state->stopped |= result < 0 || result == ACTION_STOP;
    if (result < 0 && state->failure == 0) {
        state->failure = result;
        state->error = *err;
    }
}

static void collect_one(PassState *state, KubeBatch *batch) {
    ARENA_SCOPE(scratch);
    void *tag;
    KubeReply reply;
    Error err = {""};
    int result = kube_batch_collect(batch, &tag, &reply, &err);
    Action action = state->actions.items[*(size_t *)tag];
    free(tag);
    if (action.finish)
        result = action.finish(&state->pass, action.params, result, &reply, &err);
    settle(state, &action, result, &err);
}

/* Returns 0 if the request is on its way. */
static int send_request(PassState *state, KubeBatch *batch, size_t index, Error *err) {
    ARENA_SCOPE(scratch);
    Action action = state->actions.items[index];
    KubeRequest request = action.request ? *action.request : (KubeRequest){0};
    int r = action.build ? action.build(&state->pass, action.params, &request, err) : 0;
    if (r != 0)
        return r;
    size_t *tag = heap_alloc(sizeof *tag);
    *tag = index;
    kube_batch_send(batch, &request, tag);
    return 0;
}

/* Returns false once the grant is gone. */
static bool start_action(PassState *state, KubeBatch *batch, size_t index) {
    Action action = state->actions.items[index];
    if (state->pass.dry_run) {
        log_info("%s: dry run: would %s", state->title, describe(&action));
        return true;
    }
    /* A request that waits in line only holds memory. Each pass gets a share, so that a large one starves no other. */
    while (batch->in_flight >= (kube_is_full(batch->kube) ? BATCH_SHARE : BATCH_WINDOW))
        collect_one(state, batch);
    Error err = {""};
    uint64_t deadline = NEVER;
    int r = guard_check(&state->guard, &deadline, &err);
    bool granted = r >= 0;
    if (granted)
        r = action.run ? action.run(&state->pass, action.params, &err) : send_request(state, batch, index, &err);
    if (r != 0 || action.run)
        settle(state, &action, r, &err);
    return granted;
}

void actions_run(PassState *state) {
    state->acting = true;
    KubeBatch batch = {.kube = state->pass.kube};
    bool granted = true;
    for (size_t i = 0; granted && i < state->actions.count;) {
        unsigned number = state->actions.items[i].batch;
        bool stopped = state->stopped; /* within a batch, one failure stops no other */
        do {
            if (!stopped || state->actions.items[i].always)
                granted = start_action(state, &batch, i);
            i++;
        } while (granted && number != 0 && i < state->actions.count && state->actions.items[i].batch == number);
        while (batch.in_flight > 0)
            collect_one(state, &batch);
    }
}
