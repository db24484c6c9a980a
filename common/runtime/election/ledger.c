/* Orders the news of Leases. A deleted one leaves a record for a while, so that a late reply cannot revive it. */
#include "runtime/election/ledger.h"

void ledger_release(Ledger *ledger) {
    VEC_EACH(record, ledger)
        free(record->object);
    free(ledger->items);
    *ledger = (Ledger){0};
}

static Record *find(const Ledger *ledger, LeaseId id) {
    VEC_EACH(record, ledger)
        if (lease_id_equal(record->lease.id, id))
            return record;
    return NULL;
}

const Record *ledger_find(const Ledger *ledger, LeaseId id) {
    return find(ledger, id);
}

static bool is_news(const Record *record, uint64_t version, Heard heard) {
    return heard.asked_at > record->heard_at || version > record->lease.version;
}

void ledger_note(Ledger *ledger, const Lease *lease, JsonText object, Heard heard) {
    Record *record = find(ledger, lease->id);
    if (!record) {
        ledger->items = heap_resize(ledger->items, (ledger->count + 1) * sizeof(Record));
        record = &ledger->items[ledger->count++];
        *record = (Record){0};
    } else if (!is_news(record, lease->version, heard)) {
        return;
    }
    if (!record->object || record->lease.renewal != lease->renewal)
        record->held_until = lease->holder[0] ? heard.now + lease->duration : 0;
    record->lease = *lease;
    record->heard_at = heard.now;
    record->object = heap_resize(record->object, object.size + 1);
    memcpy(record->object, object.start, object.size);
    record->object[object.size] = '\0';
}

void ledger_note_deleted(Ledger *ledger, LeaseId id, uint64_t version, Heard heard) {
    Record *record = find(ledger, id);
    if (!record || !is_news(record, version, heard))
        return;
    heap_replace(&record->object, NULL);
    record->lease.version = MAX(record->lease.version, version);
    record->heard_at = heard.now;
    record->held_until = MIN(record->held_until, heard.now + ledger->deletion_grace);
}

void ledger_note_list_end(Ledger *ledger, Heard heard) {
    VEC_EACH(record, ledger)
        if (record->object)
            ledger_note_deleted(ledger, record->lease.id, 0, heard);
}

void ledger_prune(Ledger *ledger, uint64_t before) {
    size_t kept = 0;
    VEC_EACH(record, ledger)
        if (record->object || record->heard_at >= before)
            ledger->items[kept++] = *record;
    ledger->count = kept;
}
