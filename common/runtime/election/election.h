/* Lease elections, for a daemon that runs alone and for the supervisor. An Elector is a process's thread, connection
 * and identity; it has no rate limit, so no burst of work can delay a renewal. It runs one Election for each daemon,
 * and sends nothing until one of them is able. */
#pragma once

#include "kube/config.h"
#include "net/loop.h"
#include "runtime/grants.h"
#include "runtime/options.h"

typedef struct Elector Elector;
typedef struct Election Election;

typedef void GrantsFn(void *context, const Grants *grants);

/* Grants are delivered on `home`. It and `options` must outlive the result. */
int elector_new(Loop *home, const char *program, const KubeConfig *config, const CommonOptions *options, Elector **out,
                Error *err);
/* For any thread but home's, once all writes have ended. Releases the Leases, waiting a few seconds at most, and frees
 * the elector and its elections. Accepts NULL. */
void elector_stop(Elector *elector);
/* The holderIdentity of its Leases. */
const char *elector_identity(const Elector *elector);

/* Any thread. The daemon starts as not able. `daemon` must outlive the result. */
Election *election_new(Elector *elector, const char *daemon, unsigned shards, GrantsFn *granted, void *context);

/* These two are for home's thread. */
void election_report(Election *election, const Standing *standing);
/* Another process takes over the daemon's work: the Leases are kept, and each grant gets a new epoch. */
void election_new_epoch(Election *election);
