/* Where a daemon's grants come from: the supervisor that forked it, an election of its own, or, with
 * --leader-elect=false or --dry-run, nowhere: then every shard is granted for good while the daemon is able. */
#pragma once

#include "base/buf.h"
#include "kube/config.h"
#include "net/loop.h"
#include "runtime/grants.h"
#include "runtime/options.h"

typedef struct Leadership Leadership;

/* All are called on the daemon's loop. */
typedef struct LeadershipHandler {
    void (*granted)(void *context, const Grants *grants);
    /* For the supervisor's /readyz: whether the daemon is ready. `why` takes a line on its state. */
    bool (*ready)(void *context, Buf *why);
    /* The supervisor is gone. */
    void (*orphaned)(void *context);
    void *context;
} LeadershipHandler;

/* Whether the supervisor forked this process. If so, it serves HTTP and talks to systemd in our place. */
bool leadership_supervised(void);

/* For the main thread. The daemon starts as not able. Under the supervisor, `loop` sends the heartbeat, so a daemon
 * whose loop hangs is restarted. `config` and `options` must outlive the result. */
int leadership_start(Loop *loop, const char *daemon, const KubeConfig *config, const CommonOptions *options,
                     const LeadershipHandler *handler, Leadership **out, Error *err);
/* For the daemon's loop. Call it after each Grants and whenever the standing changes. */
void leadership_report(Leadership *leadership, const Standing *standing);
/* For the main thread, once all writes have ended. Releases the Leases, waiting a bounded time, and frees it. */
void leadership_stop(Leadership *leadership);
