#include "sync/controller.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/metrics.h"
#include "base/text.h"
#include "home.h"
#include "runtime/pass.h"
#include "sync/plan.h"
#include <stdatomic.h>

/* A checkout or a ConfigMap may change while it is read, so even one deletion needs a second look. */
#define SECOND_LOOK SECOND
enum { NOTE_LIMIT = 20, SECRET_BATCH = 1, OBJECT_BATCH };

/* What is remembered between the polls of one kind. Only that kind's pass touches it, except for `lapsed`. */
typedef struct Poller {
    Agreement agreement;
    uint64_t noted[NOTE_LIMIT]; /* what the last poll reported, so that an unchanged poll reports nothing */
    unsigned failures;
    _Atomic bool lapsed; /* another replica may have polled in between */
} Poller;

typedef struct Poll {
    Pass *pass;
    const SyncKind *kind;
    Poller *poller;
    uint64_t notes[NOTE_LIMIT];
    size_t note_count;
    Strings unwritten_secrets;
} Poll;

typedef struct Write {
    Poll *poll;
    const Kind *kind;
    SyncStep step;
} Write;

static Poller pollers[SYNC_KIND_COUNT];

static Metric polls_total = {
    "watchbill_sync_polls_total", METRIC_COUNTER, "Polls of the source, by result.", {"kind", "result"}};
static Metric last_success = {"watchbill_sync_last_success_timestamp_seconds",
                              METRIC_GAUGE,
                              "When the source was last read with no problem.",
                              {"kind"}};
static Metric objects_gauge = {
    "watchbill_sync_objects", METRIC_GAUGE, "What the last poll found, by state.", {"kind", "state"}};

static const WatchSpec watch_credentials = {&kind_secret, HOME_NAMESPACE, .label_selector = CREDENTIALS_LABEL "=true"};

/* Logs `text`, and records it on `object` if there is one, unless the last poll did. */
static void note(Poll *poll, ObjectRef object, const char *reason, const char *text) {
    if (poll->note_count == NOTE_LIMIT)
        return;
    uint64_t hash = poll->notes[poll->note_count++] = hash_text(text);
    ARRAY_EACH(earlier, poll->poller->noted)
        if (*earlier == hash)
            return;
    log_warn("sync %s: %s", poll->pass->name, text);
    if (object.kind)
        pass_event(poll->pass, object, EVENT_WARNING, reason, "%s", text);
}

static void note_on_home(Poll *poll, const char *reason, const char *text) {
    const Entry *home = view_get(poll->pass->view, &watch_home, NULL, HOME_NAMESPACE);
    note(poll, home ? entry_ref(home) : (ObjectRef){0}, reason, text);
}

static int build_write(UNUSED Pass *pass, void *params, KubeRequest *request, UNUSED Error *err) {
    const Write *write = params;
    const SyncStep *step = &write->step;
    if (write->kind != &kind_secret && step->verb != KUBE_DELETE &&
        strings_contain(&write->poll->unwritten_secrets, credentials_secret_name(step->name)))
        return ACTION_SKIP;
    *request = (KubeRequest){.verb = step->verb,
                             .kind = write->kind,
                             .namespace = HOME_NAMESPACE,
                             .name = step->name,
                             .body = step->body,
                             .uid = json_string(step->object, "metadata.uid"),
                             .version = json_string(step->object, "metadata.resourceVersion"),
                             .query = step->verb == KUBE_DELETE ? NULL : "fieldValidation=Strict",
                             .metadata_only = true};
    return 0;
}

static int finish_write(Pass *pass, void *params, int result, const KubeReply *reply, UNUSED Error *err) {
    const Write *write = params;
    if (result < 0 && write->kind == &kind_secret) {
        ARENA_USE(pass_arena(pass));
        VEC_PUSH(&write->poll->unwritten_secrets, write->step.name);
    }
    if (result < 0 || write->kind == &kind_secret)
        return result;

    ObjectRef object = {write->kind, HOME_NAMESPACE, write->step.name,
                        scan_string(scan_path(reply->body, "metadata.uid"))};
    const char *kind = write->kind->name;
    if (write->step.verb == KUBE_DELETE) {
        log_info("deleted %s %s, which the source no longer has", kind, object.name);
        if (sync_kind_field(write->poll->kind, "credentials"))
            pass_requeue(pass, 0); /* its Secret is unused now */
    } else if (write->step.verb == KUBE_CREATE) {
        pass_event(pass, object, EVENT_NORMAL, "SyncCreate", "created %s %s from the source", kind, object.name);
    } else if (!object_annotation(write->step.object, SYNCED_ANNOTATION)) {
        pass_event(pass, object, EVENT_NORMAL, "SyncAdopt", "adopted %s %s, which the source has", kind, object.name);
    } else {
        pass_event(pass, object, EVENT_NORMAL, write->poll->kind->update_event, "updated %s %s from the source", kind,
                   object.name);
    }
    return 0;
}

/* Every step runs `always`, so that one refused object holds up no other. */
static void add_steps(Poll *poll, const Kind *kind, const SyncSteps *steps) {
    static const char *const verbs[] = {
        [KUBE_CREATE] = "create", [KUBE_MERGE_PATCH] = "update", [KUBE_DELETE] = "delete"};
    VEC_EACH(step, steps) {
        Write write = {poll, kind, *step};
        pass_add(poll->pass, (Action){.name = verbs[step->verb],
                                      .description = arena_printf("%s %s " HOME_NAMESPACE "/%s", verbs[step->verb],
                                                                  kind->name, step->name),
                                      .params = arena_copy(&write, sizeof write),
                                      .build = build_write,
                                      .finish = finish_write,
                                      .batch = kind == &kind_secret ? SECRET_BATCH : OBJECT_BATCH,
                                      .always = true});
    }
}

static JsonNodes read_objects(Pass *pass, const WatchSpec *watch) {
    JsonNodes objects = {0};
    Entries entries = view_list(pass->view, watch, HOME_NAMESPACE);
    VEC_EACH(entry, &entries) {
        cJSON *object = entry_json(*entry);
        if (object)
            VEC_PUSH(&objects, object);
    }
    return objects;
}

/* Returns whether the deletions are due. */
static bool weigh_deletions(Poll *poll, const Listing *listing, const SyncPlan *plan) {
    const Settings *settings = poll->pass->context;
    uint64_t patience = MIN(SECOND_LOOK, settings->interval);
    if (listing->items.count == 0)
        patience = MAX(patience, settings->interval * (uint64_t)(settings->empty_polls - 1));
    uint64_t wait = agreement_note(&poll->poller->agreement, &plan->deletions, patience, clock_now());
    if (wait == 0)
        return true;
    pass_requeue(poll->pass, wait);
    if (listing->items.count == 0)
        note_on_home(poll, "SourceEmpty",
                     arena_printf("the source lists no %s; the %zu that were synced are deleted if that lasts for %s",
                                  poll->pass->name, plan->deletions.count, duration_format(patience)));
    return false;
}

static void follow_listing(Poll *poll, const Listing *listing) {
    Pass *pass = poll->pass;
    const Kind *kind = poll->kind->watch.kind;
    JsonNodes objects = read_objects(pass, &poll->kind->watch), secrets = {0};
    if (sync_kind_field(poll->kind, "credentials"))
        secrets = read_objects(pass, &watch_credentials);
    SyncPlan plan = sync_plan(poll->kind, listing, &objects, &secrets);

    VEC_EACH(problem, &listing->problems)
        note_on_home(poll, "SourceInvalid", arena_printf("%s (no %s is deleted meanwhile)", *problem, kind->name));
    bool due = weigh_deletions(poll, listing, &plan);
    VEC_EACH(object, &plan.foreign)
        note(poll, object_ref(kind, *object), "NotAtSource",
             arena_printf("%s %s is not at the source, and is left alone", kind->name,
                          json_string(*object, "metadata.name")));
    add_steps(poll, &kind_secret, &plan.secrets);
    add_steps(poll, kind, &plan.writes);
    if (due)
        add_steps(poll, kind, &plan.deletions);

    metric_set(&objects_gauge, LABELS(kind->name, "listed"), (double)listing->items.count);
    metric_set(&objects_gauge, LABELS(kind->name, "invalid"), (double)listing->problems.count);
    metric_set(&objects_gauge, LABELS(kind->name, "foreign"), (double)plan.foreign.count);
    metric_set(&objects_gauge, LABELS(kind->name, "awaiting_deletion"), due ? 0 : (double)plan.deletions.count);
    if (listing->problems.count == 0)
        metric_set(&last_success, LABELS(kind->name), (double)pass->now);
}

static void poll_source(Poll *poll) {
    Pass *pass = poll->pass;
    const Settings *settings = pass->context;
    Listing listing;
    Error err;
    int r = settings->source.list(&settings->source, pass->http, poll->kind, &listing, &err);
    pass_requeue(pass, settings->interval + random_below(settings->interval / 10));
    if (r < 0) {
        poll->poller->agreement = (Agreement){0};
        pass_requeue(pass, backoff_delay(SECOND, 2 * settings->interval, poll->poller->failures++));
        note_on_home(poll, "SourceUnavailable",
                     arena_printf("%s (no %s is changed meanwhile)", err.text, poll->kind->watch.kind->name));
    } else {
        poll->poller->failures = 0;
        follow_listing(poll, &listing);
    }
    const char *result = r < 0 ? "error" : listing.problems.count > 0 ? "incomplete" : "success";
    metric_add(&polls_total, LABELS(poll->kind->watch.kind->name, result), 1);
}

static int reconcile(Pass *pass, UNUSED Error *err) {
    Poll *poll = arena_alloc(sizeof *poll);
    poll->pass = pass;
    poll->kind = sync_kind_named(pass->name);
    poll->poller = &pollers[poll->kind - sync_kinds];
    HomeState home = home_state(pass->view);
    if (atomic_exchange(&poll->poller->lapsed, false) || home != HOME_ACTIVE)
        poll->poller->agreement = (Agreement){0};

    if (home == HOME_ABSENT)
        note(poll, (ObjectRef){0}, NULL, "namespace " HOME_NAMESPACE " does not exist; create it to start");
    else if (home == HOME_ACTIVE && view_synced(pass->view, &poll->kind->watch))
        poll_source(poll);
    memcpy(poll->poller->noted, poll->notes, sizeof poll->notes);
    return 0;
}

static void wake_all(Controller *controller, UNUSED View *view) {
    ARRAY_EACH(kind, sync_kinds)
        controller_wake(controller, NULL, kind->watch.kind->plural);
}

static void on_home(const Change *change) {
    wake_all(change->controller, change->view);
}

static void on_stopped(UNUSED void *context, UNUSED ShardSet shards) {
    ARRAY_EACH(poller, pollers)
        poller->lapsed = true;
    metric_forget(&objects_gauge, NULL);
    metric_forget(&last_success, NULL);
}

int sync_setup(Runtime *runtime, const Settings *settings, Error *err) {
    static Trigger triggers[SYNC_KIND_COUNT + 3] = {[SYNC_KIND_COUNT] = {&watch_home, on_home}, {&watch_credentials}};
    for (size_t i = 0; i < SYNC_KIND_COUNT; i++)
        triggers[i].watch = &sync_kinds[i].watch;
    ControllerSpec spec = {.name = "sync",
                           .triggers = triggers,
                           .reconcile = reconcile,
                           .started = wake_all,
                           .stopped = on_stopped,
                           .context = (void *)settings,
                           .max_backoff = settings->interval};
    return runtime_register(runtime, &spec, err);
}
