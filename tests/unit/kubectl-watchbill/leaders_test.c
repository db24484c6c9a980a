#include "base/text.h"
#include "leaders.h"
#include "support/objects.h"

PLAIN_SUITE(leaders);

enum { NOW = 1704164645 };

/* It was won ten minutes ago, and renewed `silence` seconds ago. */
static cJSON *lease(const char *suffix, const char *holder, int silence) {
    return json_make("{'metadata': {'name': %s}, 'spec': {'holderIdentity': %s, 'leaseDurationSeconds': 15,"
                     " 'acquireTime': %s, 'renewTime': %s}}",
                     arena_printf("watchbill-%s", suffix), holder, time_format(NOW - 600), time_format(NOW - silence));
}

static const char *table_of(const cJSON *leases) {
    return leaders_render(json_make("[%p]", leaders_of("tappd", leases, NOW)), NOW);
}

Test(leaders, every_shard_and_standby_has_a_row) {
    const cJSON *leases =
        json_make("[%p, %p, %p, %p, %p, %p, %p]", lease("tappd-0-of-4", "a", 1), lease("tappd-1-of-4", "b", 40),
                  lease("tappd-2-of-4", "", 5), lease("tappd-member-4-000000000000000a", "a", 1),
                  lease("tappd-member-4-000000000000000c", "c", 1), lease("tappd-member-4-000000000000000d", "d", 99),
                  lease("registryd", "other", 1));
    cr_expect_str_eq(table_of(leases), "DAEMON   SHARD   STATE     HOLDER   SINCE\n"
                                       "tappd    0/4     Leading   a        10m\n"
                                       "tappd    1/4     Expired   b        40s\n"
                                       "tappd    2/4     Vacant    -        5s\n"
                                       "tappd    3/4     Vacant    -        -\n"
                                       "tappd    -       Standby   c        10m\n");
}

Test(leaders, only_the_shard_count_in_use_is_shown) {
    const struct {
        const char *why;
        const cJSON *first, *second;
        int shards;
    } rows[] = {
        {"a leader beats a later release", lease("tappd", "a", 2), lease("tappd-0-of-3", "", 0), 1},
        {"a leader beats its successor", lease("tappd-member-3-000000000000000b", "b", 0), lease("tappd", "a", 2), 1},
        {"a member beats a dead leader", lease("tappd", "a", 60), lease("tappd-member-3-000000000000000b", "b", 0), 3},
        {"the last to go", lease("tappd", "", 60), lease("tappd-1-of-2", "", 30), 2},
        {"a count that no daemon takes", lease("tappd-0-of-4000000", "a", 0), NULL, 0},
        {"someone else's", lease("tappd-backup", "a", 0), NULL, 0},
    };
    ARRAY_EACH(row, rows) {
        const cJSON *daemon = leaders_of("tappd", json_make("[%p, %p]", row->first, row->second), NOW);
        cr_expect_eq(cJSON_GetArraySize(json_member(daemon, "shards")), row->shards, "%s", row->why);
    }
    cr_expect(strstr(table_of(NULL), "NoLease"));
}
