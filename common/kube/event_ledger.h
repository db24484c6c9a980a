/* Private to kube/: decides which Event an occurrence becomes. It does no I/O, reads no clock and takes no lock. */
#pragma once

#include "kube/events.h"

enum {
    EVENT_BURST = 25, /* for each object and type */
    EVENT_REFILL_SECONDS = 5 * 60,
    EVENT_SIMILAR_LIMIT = 10, /* from this many messages with one reason on, they are merged */
    EVENT_SIMILAR_SECONDS = 10 * 60,
    EVENT_MESSAGE_LIMIT = 1024,
    EVENT_MEMO_LIMIT = 4096, /* beyond it, the longest unused memo is forgotten */
};

typedef struct EventLedger {
    struct EventMemo *memos;
} EventLedger; /* {0} is empty */

typedef struct Occurrence {
    const char *component;
    ObjectRef object;
    EventType type;
    const char *reason, *message;
    int64_t time;
} Occurrence;

/* The whole Event as it should now be stored, in the current arena; NULL when the object's budget is spent.
 * A repeat has the name of the earlier Event and a higher count. */
cJSON *event_ledger_note(EventLedger *ledger, const Occurrence *occurrence);
size_t event_ledger_size(const EventLedger *ledger);
void event_ledger_release(EventLedger *ledger);
