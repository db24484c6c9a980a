#include "leaders.h"

#include "base/clock.h"
#include "base/text.h"
#include "output.h"
#include "runtime/election/lease.h"
#include "runtime/grants.h"

typedef struct Seat {
    LeaseId id;
    const char *holder; /* NULL when released */
    int64_t acquired, renewed;
    bool live;
} Seat;

typedef VEC(Seat) Seats;

static Seats read_seats(const char *daemon, const cJSON *leases, int64_t now) {
    Seats seats = {0};
    JSON_EACH(lease, leases) {
        Seat seat = {.holder = text_or(json_string(lease, "spec.holderIdentity"), NULL),
                     .acquired = time_parse(json_string(lease, "spec.acquireTime")),
                     .renewed = time_parse(json_string(lease, "spec.renewTime"))};
        seat.live = seat.holder && now - seat.renewed <= json_int(lease, "spec.leaseDurationSeconds", 0);
        const char *name = text_or(json_string(lease, "metadata.name"), "");
        if (lease_name_parse(daemon, name, &seat.id) && seat.id.shards <= SHARD_LIMIT)
            VEC_PUSH(&seats, seat);
    }
    return seats;
}

/* That of a live leader, else of a live member, else of the Lease that was written last. */
static unsigned count_in_use(const Seats *seats) {
    const Seat *best = NULL;
    int best_rank = -1;
    VEC_EACH(seat, seats) {
        int rank = seat->live ? 1 + !seat->id.member : 0;
        if (!best || rank > best_rank || (rank == best_rank && seat->renewed > best->renewed)) {
            best = seat;
            best_rank = rank;
        }
    }
    return best ? best->id.shards : 0;
}

static const char *time_or_null(int64_t seconds) {
    return seconds ? time_format(seconds) : NULL;
}

static cJSON *describe_shard(const char *daemon, LeaseId id, const Seats *seats) {
    Seat found = {0};
    VEC_EACH(seat, seats)
        if (lease_id_equal(seat->id, id))
            found = *seat;
    const char *held = found.live ? "Leading" : "Expired";
    /* A release is the last renewal. */
    return json_make("{'shard': %d, 'lease': %s, 'state': %s, 'holder': %s, 'since': %s, 'renewed': %s}", (int)id.shard,
                     lease_name(daemon, id), found.holder ? held : "Vacant", found.holder,
                     time_or_null(found.live ? found.acquired : found.renewed),
                     time_or_null(found.holder ? found.renewed : 0));
}

cJSON *leaders_of(const char *daemon, const cJSON *leases, int64_t now) {
    Seats seats = read_seats(daemon, leases, now);
    unsigned count = count_in_use(&seats);
    cJSON *shards = cJSON_CreateArray(), *standbys = cJSON_CreateArray();
    for (unsigned shard = 0; shard < count; shard++)
        cJSON_AddItemToArray(shards, describe_shard(daemon, (LeaseId){count, shard}, &seats));
    VEC_EACH(seat, &seats)
        if (seat->id.member && seat->live && !json_find(shards, "holder", seat->holder))
            cJSON_AddItemToArray(standbys,
                                 json_make("{'holder': %s, 'since': %s}", seat->holder, time_or_null(seat->acquired)));
    return json_make("{'name': %s, 'shards': %p, 'standbys': %p}", daemon, shards, standbys);
}

static void add_row(Table *table, const cJSON *daemon, const char *shard, const char *state, const cJSON *seat,
                    int64_t now) {
    TABLE_ROW(table, json_string(daemon, "name"), shard, state, text_or(json_string(seat, "holder"), ""),
              age_format(time_parse(json_string(seat, "since")), now));
}

const char *leaders_render(const cJSON *daemons, int64_t now) {
    Table table = {0};
    TABLE_ROW(&table, "DAEMON", "SHARD", "STATE", "HOLDER", "SINCE");
    JSON_EACH(daemon, daemons) {
        const cJSON *shards = json_member(daemon, "shards");
        int count = cJSON_GetArraySize(shards);
        if (count == 0)
            add_row(&table, daemon, "", "NoLease", NULL, now);
        JSON_EACH(shard, shards)
            add_row(&table, daemon, count > 1 ? arena_printf("%d/%d", (int)json_int(shard, "shard", 0), count) : "",
                    json_string(shard, "state"), shard, now);
        JSON_EACH(standby, json_member(daemon, "standbys"))
            add_row(&table, daemon, "", "Standby", standby, now);
    }
    return table_render(&table);
}
