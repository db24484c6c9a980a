/* Who leads, read from a list of Leases. Pure. */
#pragma once

#include "base/json.h"

/* {name, shards: [{shard, lease, state, holder, since, renewed}], standbys: [{holder, since}]}
 * A state is Leading, Expired or Vacant. A daemon with no Lease has no shards.
 * Leases of an earlier --shards stay behind, so only those of the count in use are shown. */
cJSON *leaders_of(const char *daemon, const cJSON *leases, int64_t now);
/* The table of an array of those. */
const char *leaders_render(const cJSON *daemons, int64_t now);
