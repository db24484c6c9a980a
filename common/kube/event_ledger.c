/* Remembers recent Events by hash alone, so its memory depends on neither names nor messages. */
#include "kube/event_ledger.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/slab.h"
#include "base/text.h"
#include "kube/names.h"
#include <inttypes.h>
#include <uthash.h>

enum { NAME_SUFFIX_SIZE = 17 };

typedef struct Budget {
    int64_t full_at; /* when all that was spent has been refilled */
} Budget;

typedef struct SimilarMessages {
    int64_t last_time;
    uint32_t count, hashes[EVENT_SIMILAR_LIMIT];
} SimilarMessages;

typedef struct Series {
    uint64_t name_suffix;
    int64_t first_time, count;
} Series;

typedef struct EventMemo {
    uint64_t key;
    union {
        SimilarMessages similar;
        Budget budget;
        Series series;
    };
    UT_hash_handle hh;
} EventMemo;

static void forget_oldest(EventLedger *ledger) {
    EventMemo *oldest = ledger->memos;
    HASH_DELETE(hh, ledger->memos, oldest); // NOLINT(clang-analyzer-unix.Malloc): it loses track inside uthash
    slab_free(oldest);
}

/* Zeroed if new. The table's order is that of last use. */
static EventMemo *recall(EventLedger *ledger, const char *sort, const char *subject) {
    uint64_t key = hash_text(arena_printf("%s\n%s", sort, subject));
    EventMemo *memo = NULL;
    HASH_FIND(hh, ledger->memos, &key, sizeof key, memo);
    if (memo) {
        HASH_DELETE(hh, ledger->memos, memo);
    } else {
        memo = slab_alloc(sizeof *memo);
        memo->key = key;
    }
    HASH_ADD(hh, ledger->memos, key, sizeof key, memo);
    if (event_ledger_size(ledger) > EVENT_MEMO_LIMIT)
        forget_oldest(ledger);
    return memo;
}

static bool spend(Budget *budget, int64_t now) {
    int64_t full_at = MAX(budget->full_at, now) + EVENT_REFILL_SECONDS;
    if (full_at - now > (int64_t)EVENT_BURST * EVENT_REFILL_SECONDS)
        return false;
    budget->full_at = full_at;
    return true;
}

static bool is_one_of_many(SimilarMessages *similar, const char *message, int64_t now) {
    if (now - similar->last_time > EVENT_SIMILAR_SECONDS)
        similar->count = 0;
    similar->last_time = now;
    uint32_t hash = (uint32_t)hash_text(message);
    bool known = false;
    for (size_t i = 0; i < similar->count; i++)
        known |= similar->hashes[i] == hash;
    if (!known && similar->count < EVENT_SIMILAR_LIMIT)
        similar->hashes[similar->count++] = hash;
    return similar->count == EVENT_SIMILAR_LIMIT;
}

static cJSON *render(const Occurrence *occurrence, const Series *series, const char *message) {
    ObjectRef object = occurrence->object;
    const char *namespace = text_or(object.namespace, NULL);
    const char *name = arena_printf(
        "%s.%016" PRIx64, name_fit_subdomain(object.name, SUBDOMAIN_LIMIT - NAME_SUFFIX_SIZE), series->name_suffix);
    cJSON *event = object_new(&kind_event, text_or(namespace, "default"), name);
    json_merge(event,
               json_make("{'involvedObject': {'apiVersion': %s, 'kind': %s, 'namespace': %s, 'name': %s, 'uid': %s},"
                         " 'type': %s, 'reason': %s, 'message': %s, 'source': {'component': %s},"
                         " 'reportingComponent': %s, 'count': %lld, 'firstTimestamp': %s, 'lastTimestamp': %s}",
                         object.kind->api_version, object.kind->name, namespace, object.name, object.uid,
                         occurrence->type == EVENT_WARNING ? "Warning" : "Normal", occurrence->reason,
                         text_cut(message, EVENT_MESSAGE_LIMIT), occurrence->component, occurrence->component,
                         (long long)MIN(series->count, INT32_MAX), time_format(series->first_time),
                         time_format(occurrence->time)));
    return event;
}

cJSON *event_ledger_note(EventLedger *ledger, const Occurrence *occurrence) {
    ObjectRef object = occurrence->object;
    /* Warnings have a budget of their own, so routine Events cannot drown them. */
    const char *subject = arena_printf("%s\n%s\n%s\n%s\n%d", object.kind->name, text_or(object.namespace, ""),
                                       text_or(object.name, ""), text_or(object.uid, ""), (int)occurrence->type);
    bool affordable = spend(&recall(ledger, "budget", subject)->budget, occurrence->time);

    const char *message = text_or(occurrence->message, "");
    subject = arena_printf("%s\n%s", subject, text_or(occurrence->reason, ""));
    if (is_one_of_many(&recall(ledger, "similar", subject)->similar, message, occurrence->time))
        message = arena_printf("(combined from similar events): %s", message);
    else
        subject = arena_printf("%s\n%s", subject, message);

    Series *series = &recall(ledger, "series", subject)->series;
    if (series->count++ == 0) {
        /* The time comes first, so that a listing by name is roughly in order. */
        series->name_suffix = (uint64_t)occurrence->time << 32 | random_below(UINT32_MAX);
        series->first_time = occurrence->time;
    }
    return affordable ? render(occurrence, series, message) : NULL;
}

size_t event_ledger_size(const EventLedger *ledger) {
    return HASH_COUNT(ledger->memos);
}

void event_ledger_release(EventLedger *ledger) {
    while (ledger->memos)
        forget_oldest(ledger);
}
