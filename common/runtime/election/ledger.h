/* The latest that we know of one daemon's Leases. It reads no clock and sends nothing.
 * News comes from a watch and from replies, in any order. A reply to a request that left after we last heard of a Lease
 * is always believed, so a server restored from a backup is followed. Otherwise the higher resourceVersion wins.
 * Expiry is counted on our own clock, from when we saw a Lease change; its timestamps are never trusted. */
#pragma once

#include "runtime/election/lease.h"

typedef struct Record {
    Lease lease;
    char *object; /* as JSON text; NULL once it is deleted */
    uint64_t heard_at;
    uint64_t held_until; /* its holder may be at work until then; 0 if it has none */
} Record;

typedef struct Ledger {
    Record *items; /* every call that takes news may move them */
    size_t count;
    /* How long a deleted Lease is left to its holder, who may not have noticed yet. */
    uint64_t deletion_grace;
} Ledger;

/* When the request was sent that brought the news (0 for a watch event), and when the news came. */
typedef struct Heard {
    uint64_t asked_at, now;
} Heard;

void ledger_release(Ledger *ledger);
const Record *ledger_find(const Ledger *ledger, LeaseId id);

void ledger_note(Ledger *ledger, const Lease *lease, JsonText object, Heard heard);
/* `version` is that of the deletion, or 0 if unknown. */
void ledger_note_deleted(Ledger *ledger, LeaseId id, uint64_t version, Heard heard);
/* After noting each item of a whole list: the rest is deleted. */
void ledger_note_list_end(Ledger *ledger, Heard heard);
/* Forgets deleted Leases that were last heard of before `before`. */
void ledger_prune(Ledger *ledger, uint64_t before);
