/* Keeps a list of the clusters that have series, so that they can be dropped by shard. */
#include "expiry.h"

#include "base/metrics.h"
#include "base/text.h"
#include <utlist.h>

typedef struct Published {
    char *namespace, *name;
    unsigned shard;
    struct Published *next;
} Published;

static Metric expiry = {"watchbill_onecloud_certificate_expiry_timestamp_seconds",
                        METRIC_GAUGE,
                        "When a platform's certificate ends, in Unix seconds.",
                        {"namespace", "name", "certificate"}};

static const struct {
    const char *label;
    int secret;
    const char *key;
} series[] = {
    {"ca", SECRET_SERVICE, "ca.crt"},
    {"service", SECRET_SERVICE, "service.crt"},
    {"etcd-ca", SECRET_ETCD_CA, "ca.crt"},
    {"etcd-server", SECRET_ETCD_SERVER, "server.crt"},
    {"etcd-peer", SECRET_ETCD_PEER, "peer.crt"},
    {"etcd-client", SECRET_ETCD_CLIENT, "etcd-client.crt"},
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Published *published;

static void drop(Published *cluster) {
    ARRAY_EACH(row, series)
        metric_forget(&expiry, LABELS(cluster->namespace, cluster->name, row->label));
    LL_DELETE(published, cluster);
    free(cluster->namespace);
    free(cluster->name);
    free(cluster);
}

void expiry_publish(unsigned shard, const char *namespace, const char *name, const cJSON *const *secrets) {
    LOCK(&lock);
    Published *cluster = published;
    while (cluster && !(text_equal(cluster->namespace, namespace) && text_equal(cluster->name, name)))
        cluster = cluster->next;
    if (!secrets) {
        if (cluster)
            drop(cluster);
        return;
    }
    if (!cluster) {
        cluster = heap_alloc(sizeof *cluster);
        *cluster = (Published){heap_strdup(namespace), heap_strdup(name), shard};
        LL_PREPEND(published, cluster);
    }
    ARRAY_EACH(row, series) {
        int64_t end = certificate_end(secrets[row->secret], row->key);
        if (end)
            metric_set(&expiry, LABELS(namespace, name, row->label), (double)end);
        else
            metric_forget(&expiry, LABELS(namespace, name, row->label));
    }
}

void expiry_withdraw(UNUSED void *context, ShardSet shards) {
    LOCK(&lock);
    Published *cluster, *next;
    LL_FOREACH_SAFE(published, cluster, next)
        if (shards & shard_bit(cluster->shard))
            drop(cluster);
}
