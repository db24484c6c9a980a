/* The node's half of upgraded. It takes no Lease, and stays at work through a termination, so that the trigger file and
 * the keys go when their objects do. */
#pragma once

#include "containership/cloud.h"
#include "runtime/daemon.h"

typedef struct AgentOptions {
    bool enabled, authorized_keys;
    const char *node, *folder;
} AgentOptions;

extern const Flag agent_flags[];

/* Both arguments must last. With a NULL `cloud`, upgrades are off. */
int agent_setup(Runtime *runtime, AgentOptions *options, const Cloud *cloud, Error *err);
