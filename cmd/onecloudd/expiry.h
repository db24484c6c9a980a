/* The gauge of when each platform's certificates end. Any thread may call these. */
#pragma once

#include "objects/certificates.h"
#include "runtime/grants.h"

/* Replaces one cluster's series. With NULL `secrets`, it has none. */
void expiry_publish(unsigned shard, const char *namespace, const char *name, const cJSON *const *secrets);
/* Drops the series of shards that another replica now serves. */
void expiry_withdraw(void *context, ShardSet shards);
