/* A replica within the test's own process: the real leadership module, and a daemon that only keeps its grants.
 * The test fails if two replicas are ever granted the same namespaces. */
#pragma once

#include "runtime/leadership.h"
#include "support/harness.h"

#define LEASE "watchbill-system/watchbill-demo"
/* Renewed often, but never expired. */
#define BUSY_LEASE LONG_LEASE, "--leader-elect-retry-period=100ms"

typedef struct Replica Replica;

typedef struct ReplicaOptions {
    const char *const *args;
    const char *kubeconfig; /* default: the administrator's */
    bool unable;
} ReplicaOptions;

#define replica_start(...) replica_start_with((ReplicaOptions){__VA_ARGS__})
Replica *replica_start_with(ReplicaOptions options) ALLOCATES;
void replica_stop(Replica *replica);
/* `writing` are shards that stay busy after their grant is withdrawn. */
void replica_report(Replica *replica, bool able, ShardSet writing);

Grants replica_grants(Replica *replica);
/* The shards whose deadline has not passed. */
ShardSet replica_shards(Replica *replica);
void replica_await(Replica *replica, ShardSet shards);

const char *holder_of(const char *key);
/* Makes or takes a Lease by hand, without our labels. */
void hold_by_hand(const char *name, const char *holder, int seconds);
/* Waits until a replica behind the proxy has read the Leases and is watching them. */
void await_standby(Proxy *proxy);
/* Waits for several more renewals of a Lease. */
void await_renewals(const char *key);
