/* Shares are counts, not fixed sets: a member keeps what it has up to its share, and fills up from what is free. */
#include "runtime/election/division.h"

unsigned division_share(unsigned shards, unsigned members, unsigned rank) {
    return shards / members + (rank < shards % members);
}

ShardSet division_choose(const Division *division) {
    unsigned room = division_share(division->shards, division->members, division->rank);
    /* Members start looking at different shards, so that they seldom race for one. */
    unsigned start = division->rank * division->shards / division->members;
    const ShardSet preferences[] = {division->held, division->begun, division->free};
    ShardSet chosen = 0;
    ARRAY_EACH(candidates, preferences) {
        for (unsigned i = 0; i < division->shards && room > 0; i++) {
            ShardSet shard = shard_bit((start + i) % division->shards);
            if (*candidates & shard & ~chosen) {
                chosen |= shard;
                room--;
            }
        }
    }
    return chosen;
}
