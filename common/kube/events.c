/* Sends Events, one at a time, from the client's loop. event_ledger.c decides what they say.
 * A letter holds a whole Event with a fixed name and an absolute count, so sending it twice does no harm, and a repeat
 * replaces a letter that still waits. */
#include "kube/events.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/log.h"
#include "kube/event_ledger.h"
#include <utlist.h>

enum { QUEUE_LIMIT = 1000, TRY_LIMIT = 12 };

#define FIRST_PAUSE (250 * MSEC)
#define PAUSE_CAP (10 * SECOND)

typedef struct Letter {
    uint64_t name_hash;
    char *event; /* JSON */
    bool stored; /* the server is thought to have an earlier form */
    unsigned tries;
    WriteGuard guard;
    struct Letter *prev, *next;
} Letter;

struct Recorder {
    Kube *kube;
    char *component;

    pthread_mutex_t mutex;
    EventLedger ledger;
    Letter *queue;
    size_t queued;
    bool wake_posted;
    bool in_flight;
    unsigned in_flight_shard;

    /* The loop's thread only. */
    Letter *current; /* in flight, or pausing before its next try */
    KubeCall *call;
    Timer *pause;
    bool warned, closed;
};

static void letter_free(Letter *letter) {
    if (letter)
        free(letter->event);
    free(letter);
}

static void destroy(Recorder *recorder) {
    Letter *letter, *next;
    DL_FOREACH_SAFE(recorder->queue, letter, next)
        letter_free(letter);
    letter_free(recorder->current);
    event_ledger_release(&recorder->ledger);
    pthread_mutex_destroy(&recorder->mutex);
    free(recorder->component);
    free(recorder);
}

static void set_in_flight(Recorder *recorder, bool in_flight) {
    LOCK(&recorder->mutex);
    recorder->in_flight = in_flight;
    recorder->in_flight_shard = recorder->current->guard.shard;
}

static void on_reply(void *context, int result, const KubeReply *reply, const Error *err);

static void send_current(void *context) {
    Recorder *recorder = context;
    Letter *letter = recorder->current;
    ARENA_SCOPE(scratch);
    const cJSON *event = json_from((JsonText){letter->event, strlen(letter->event)});
    ObjectRef target = object_ref(&kind_event, event);
    KubeRequest request = {
        .verb = KUBE_CREATE,
        .kind = &kind_event,
        .namespace = target.namespace,
        .name = target.name,
        .body = event,
        .no_retry = true,
    };
    if (letter->stored) {
        request.verb = KUBE_MERGE_PATCH;
        request.body = json_make("{'count': %p, 'lastTimestamp': %p, 'message': %p}", json_member(event, "count"),
                                 json_member(event, "lastTimestamp"), json_member(event, "message"));
    }
    letter->tries++;
    set_in_flight(recorder, true);
    recorder->call = kube_start(recorder->kube, &request,
                                &(KubeHandler){.done = on_reply, .context = recorder, .guard = letter->guard});
}

static Letter *take_letter(Recorder *recorder) {
    LOCK(&recorder->mutex);
    Letter *letter = recorder->queue;
    if (letter) {
        DL_DELETE(recorder->queue, letter);
        recorder->queued--;
    }
    return letter;
}

static void send_next(Recorder *recorder) {
    letter_free(recorder->current);
    recorder->current = take_letter(recorder);
    if (recorder->current)
        send_current(recorder);
}

/* Warns once for each spell of failures. A lost grant or a vanishing namespace is no fault. */
static void report(Recorder *recorder, int result, const Error *err) {
    bool expected = result == KUBE_FENCED || result == KUBE_NAMESPACE_TERMINATING || result == KUBE_NOT_FOUND;
    if (result >= 0) {
        recorder->warned = false;
    } else if (expected || recorder->warned) {
        log_debug("an Event was dropped: %s", err->text);
    } else {
        log_warn("an Event was dropped: %s", err->text);
        recorder->warned = true;
    }
}

static void on_reply(void *context, int result, UNUSED const KubeReply *reply, const Error *err) {
    Recorder *recorder = context;
    Letter *letter = recorder->current;
    recorder->call = NULL;
    set_in_flight(recorder, false);
    bool wrong_verb = result == (letter->stored ? KUBE_NOT_FOUND : KUBE_EXISTS);
    bool passing = kube_unreachable(result) || result == KUBE_THROTTLED || result == KUBE_SERVER_ERROR;
    if (wrong_verb && letter->tries < TRY_LIMIT) {
        letter->stored = !letter->stored;
        send_current(recorder);
    } else if (passing && letter->tries < TRY_LIMIT) {
        if (!recorder->pause)
            recorder->pause = loop_timer_new(kube_loop(recorder->kube), send_current, recorder);
        loop_timer_set(recorder->pause, clock_now() + backoff_delay(FIRST_PAUSE, PAUSE_CAP, letter->tries - 1));
    } else {
        report(recorder, result, err);
        send_next(recorder);
    }
}

static void wake(void *context) {
    Recorder *recorder = context;
    pthread_mutex_lock(&recorder->mutex);
    recorder->wake_posted = false;
    pthread_mutex_unlock(&recorder->mutex);
    if (recorder->closed)
        destroy(recorder);
    else if (!recorder->current)
        send_next(recorder);
}

/* The caller holds the mutex. */
static void enqueue(Recorder *recorder, const WriteGuard *guard, const cJSON *event) {
    uint64_t name_hash = hash_text(json_string(event, "metadata.name"));
    Letter *letter = NULL;
    DL_SEARCH_SCALAR(recorder->queue, letter, name_hash, name_hash);
    if (!letter) {
        if (recorder->queued >= QUEUE_LIMIT)
            return;
        letter = heap_alloc(sizeof *letter);
        letter->name_hash = name_hash;
        letter->stored = json_int(event, "count", 1) > 1;
        DL_APPEND(recorder->queue, letter);
        recorder->queued++;
    }
    letter->guard = guard ? *guard : (WriteGuard){0};
    heap_replace(&letter->event, json_print(event));
    if (!recorder->wake_posted)
        loop_post(kube_loop(recorder->kube), wake, recorder);
    recorder->wake_posted = true;
}

Recorder *recorder_new(Kube *kube, const char *component) {
    Recorder *recorder = heap_alloc(sizeof *recorder);
    recorder->kube = kube;
    recorder->component = heap_strdup(component);
    pthread_mutex_init(&recorder->mutex, NULL);
    return recorder;
}

static void close_on_loop(void *context) {
    Recorder *recorder = context;
    kube_cancel(recorder->call);
    loop_timer_free(recorder->pause);
    recorder->closed = true;
    /* When freed from the loop's own thread, a wake may still be due, and finishes the job. */
    if (!recorder->wake_posted)
        destroy(recorder);
}

void recorder_free(Recorder *recorder) {
    if (recorder)
        loop_call(kube_loop(recorder->kube), close_on_loop, recorder);
}

void recorder_add(Recorder *recorder, const WriteGuard *guard, ObjectRef object, EventType type, const char *reason,
                  const char *message) {
    ARENA_SCOPE(scratch);
    LOCK(&recorder->mutex);
    Occurrence occurrence = {recorder->component, object, type, reason, message, clock_wall()};
    const cJSON *event = event_ledger_note(&recorder->ledger, &occurrence);
    if (event)
        enqueue(recorder, guard, event);
}

bool recorder_busy(Recorder *recorder, unsigned shard) {
    LOCK(&recorder->mutex);
    return recorder->in_flight && recorder->in_flight_shard == shard;
}
