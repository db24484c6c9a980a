/* What the daemon remembers of one cluster between passes, to spare its servers: a token, and the steps that were
 * found right. None of it is needed to act correctly. Only the pass that holds the cluster's key may use it. */
#pragma once

#include "base/buf.h"
#include "servers/site.h"

typedef struct Memory {
    Session session;
    Buf done;        /* the steps, each between line ends */
    uint64_t inputs; /* a hash of what they rest on */
    uint64_t verify_at, check_replication_at, defragment_at;
    unsigned troubled_passes;
} Memory;

/* A new UID under an old name starts afresh. Each controller has a memory of its own. */
Memory *memory_of(const char *controller, const char *namespace, const char *name, const char *uid);
void memory_forget(const char *controller, const char *namespace, const char *name);

bool memory_has_step(const Memory *memory, const char *step);
void memory_add_step(Memory *memory, const char *step);
