/* How replicas divide the shards. Each decides alone, from the members that it sees. Pure functions. */
#pragma once

#include "runtime/grants.h"

typedef struct Division {
    unsigned shards;
    unsigned members, rank; /* the live members, and our place among them from the oldest, at 0 */
    ShardSet held;
    ShardSet begun; /* not held, but being acquired, or still in our name */
    ShardSet free;
} Division;

/* How many shards a member gets. A joiner raises nobody's share and a leaver lowers nobody's, so few shards move. */
unsigned division_share(unsigned shards, unsigned members, unsigned rank);
/* The shards to keep or acquire. */
ShardSet division_choose(const Division *division);
