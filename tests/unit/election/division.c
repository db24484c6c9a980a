/* How namespaces fall into shards, and shards to members. */
#include "runtime/election/division.h"
#include "support/fixture.h"
#include "support/seeded.h"

PLAIN_SUITE(division);

Test(division, the_shard_of_a_namespace_never_changes) {
    cr_expect_eq(shard_of(NULL, 12), 0);
    cr_expect_eq(shard_of("", 12), 0);
    cr_expect_eq(shard_of("default", 1), 0);
    /* FNV-1a of "a" is 0xaf63dc4c8601ec8c. */
    cr_expect_eq(shard_of("a", 64), 0);
    cr_expect_eq(shard_of("a", 61), UINT64_C(0xaf63dc4c296230c0) % 61);
}

Test(division, numbered_namespaces_spread_evenly) {
    static const unsigned counts[] = {2, 3, 12, 16, 64};
    ARRAY_EACH(shards, counts) {
        unsigned sizes[SHARD_LIMIT] = {0};
        for (unsigned i = 0; i < 200 * *shards; i++)
            sizes[shard_of(arena_printf("team-%u", i), *shards)]++;
        for (unsigned shard = 0; shard < *shards; shard++)
            cr_expect(sizes[shard] > 140 && sizes[shard] < 260, "%u of %u: %u", shard, *shards, sizes[shard]);
    }
}

Test(division, shares_are_even_add_up_and_never_grow_when_a_member_joins) {
    for (unsigned shards = 1; shards <= SHARD_LIMIT; shards++) {
        for (unsigned members = 1; members <= 70; members++) {
            unsigned total = 0;
            bool fair = true;
            for (unsigned rank = 0; rank < members; rank++) {
                unsigned share = division_share(shards, members, rank);
                total += share;
                fair &= share - shards / members <= 1 && division_share(shards, members + 1, rank) <= share;
            }
            cr_assert(fair && total == shards, "%u shards, %u members", shards, members);
        }
    }
}

Test(division, a_member_keeps_before_it_takes) {
    static const struct {
        const char *why;
        Division division;
        ShardSet want;
    } rows[] = {
        {"alone", {4, 1, 0, .free = 0xf}, 0xf},
        {"the last bit", {64, 1, 0, .free = UINT64_MAX}, UINT64_MAX},
        {"the elder starts low", {4, 2, 0, .free = 0xf}, 0x3},
        {"the younger starts high", {4, 2, 1, .free = 0xf}, 0xc},
        {"above its share", {4, 2, 0, .held = 0xf}, 0x3},
        {"it swaps nothing", {4, 2, 0, .held = 0xc, .free = 0x3}, 0xc},
        {"its own name first", {4, 2, 0, .held = 0x4, .begun = 0x8, .free = 0x3}, 0xc},
        {"nothing is free", {4, 2, 1, .held = 0x1}, 0x1},
        {"more members than shards", {2, 3, 2, .free = 0x3}, 0},
    };
    ARRAY_EACH(row, rows)
        cr_expect_eq(division_choose(&row->division), row->want, "%s", row->why);
}

enum { MEMBER_LIMIT = 12 };

/* What each member holds, from the oldest. */
typedef struct Crew {
    unsigned shards, members;
    ShardSet held[MEMBER_LIMIT];
} Crew;

static unsigned size_of(ShardSet set) {
    return (unsigned)__builtin_popcountll(set);
}

static ShardSet free_shards(const Crew *crew) {
    ShardSet rest = UINT64_MAX >> (SHARD_LIMIT - crew->shards);
    for (unsigned rank = 0; rank < crew->members; rank++)
        rest &= ~crew->held[rank];
    return rest;
}

/* Each member chooses once, from a random one on. Returns how many shards were given up. */
static unsigned let_all_choose(Crew *crew, uint64_t *random, unsigned seed) {
    unsigned first = seeded_below(random, crew->members), given_up = 0;
    for (unsigned i = 0; i < crew->members; i++) {
        unsigned rank = (first + i) % crew->members;
        Division division = {crew->shards, crew->members, rank, .held = crew->held[rank], .free = free_shards(crew)};
        ShardSet chosen = division_choose(&division);
        if (chosen & ~(division.held | division.free))
            test_fail("seed %u: member %u takes another's shard", seed, rank);
        given_up += size_of(division.held & ~chosen);
        crew->held[rank] = chosen;
    }
    return given_up;
}

/* Returns whether it was a join. */
static bool join_or_leave(Crew *crew, uint64_t *random) {
    if (crew->members <= 1 || (crew->members < MEMBER_LIMIT && seeded_below(random, 2))) {
        crew->held[crew->members++] = 0;
        return true;
    }
    unsigned leaver = seeded_below(random, crew->members--);
    memmove(&crew->held[leaver], &crew->held[leaver + 1], (crew->members - leaver) * sizeof(ShardSet));
    return false;
}

Test(division, after_any_joins_and_leaves_it_is_whole_and_even_and_only_a_joiners_share_has_moved) {
    for (unsigned seed = 0; seed < 300; seed++) {
        uint64_t random = seed;
        Crew crew = {.shards = 1 + seed % SHARD_LIMIT};
        for (int round = 0; round < 40; round++) {
            bool joined = join_or_leave(&crew, &random);
            unsigned moved = let_all_choose(&crew, &random, seed);
            moved += let_all_choose(&crew, &random, seed);
            bool even = true;
            for (unsigned rank = 0; rank < crew.members; rank++)
                even &= size_of(crew.held[rank]) - crew.shards / crew.members <= 1;
            if (!even || free_shards(&crew) || moved > (joined ? crew.shards / crew.members : 0))
                test_fail("seed %u, round %d: %u moved, %u are free, and it is %s", seed, round, moved,
                          size_of(free_shards(&crew)), even ? "even" : "uneven");
        }
    }
}
