/* The gauge of when each control plane's certificates expire. Any thread may call these. */
#pragma once

#include "model/world.h"
#include "runtime/grants.h"

void expiry_publish(const World *world);
void expiry_forget(const char *namespace, const char *name);
/* For the control planes of `lost`, out of `shards` in all. */
void expiry_forget_shards(ShardSet lost, unsigned shards);
