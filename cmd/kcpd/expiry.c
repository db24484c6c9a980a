#include "expiry.h"

#include "base/metrics.h"
#include "plan/secrets.h"

#define MACHINES "machines"

static Metric gauge = {"watchbill_kcpd_certificate_expiry_timestamp_seconds",
                       METRIC_GAUGE,
                       "When a control plane's certificate expires. For its Machines, the earliest.",
                       {"namespace", "name", "certificate"}};

static void publish(const World *world, const char *certificate, int64_t time) {
    if (time)
        metric_set(&gauge, LABELS(world->namespace, world->name, certificate), (double)time);
    else
        metric_forget(&gauge, LABELS(world->namespace, world->name, certificate));
}

void expiry_publish(const World *world) {
    for (SecretRole role = 0; role < SECRET_COUNT; role++)
        publish(world, secret_suffixes[role], secret_expiry(world, role));
    int64_t earliest = 0;
    VEC_EACH(machine, &world->machines) {
        int64_t expiry = machine_certificates_expiry(*machine);
        if (expiry && (!earliest || expiry < earliest))
            earliest = expiry;
    }
    publish(world, MACHINES, earliest);
}

void expiry_forget(const char *namespace, const char *name) {
    ARRAY_EACH(suffix, secret_suffixes)
        metric_forget(&gauge, LABELS(namespace, name, *suffix));
    metric_forget(&gauge, LABELS(namespace, name, MACHINES));
}

typedef struct Loss {
    ShardSet lost;
    unsigned shards;
} Loss;

static bool is_lost(const char *namespace, void *context) {
    const Loss *loss = context;
    return loss->lost & shard_bit(shard_of(namespace, loss->shards));
}

void expiry_forget_shards(ShardSet lost, unsigned shards) {
    metric_forget_if(&gauge, is_lost, &(Loss){lost, shards});
}
