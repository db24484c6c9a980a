/* The shard of a namespace. */
#include "runtime/grants.h"

#include "base/hash.h"
#include "base/text.h"

unsigned shard_of(const char *namespace, unsigned shards) {
    if (shards <= 1 || text_empty(namespace))
        return 0;
    /* FNV's low bits depend only on the low bits of each character, so the high half is folded in. */
    uint64_t hash = hash_text(namespace);
    return (unsigned)((hash ^ (hash >> 32)) % shards);
}
