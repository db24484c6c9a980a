/* Replicas for the election's tests. */
#include "replica.h"

#include <utlist.h>

struct Replica {
    Replica *next;
    Loop *loop;
    Leadership *leadership;
    CommonOptions options;
    KubeConfig config;
    /* Guarded by the mutex. */
    bool able;
    ShardSet writing;
    Grants grants;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Replica *replicas;

static ShardSet granted_now(const Replica *replica) {
    ShardSet shards = 0;
    for (unsigned shard = 0; shard < SHARD_LIMIT; shard++)
        if (replica->grants.shards[shard].epoch && clock_now() < replica->grants.shards[shard].deadline)
            shards |= shard_bit(shard);
    return shards;
}

static void report(void *context) {
    Replica *replica = context;
    LOCK(&mutex);
    Standing standing = {replica->able, replica->grants.serial, granted_now(replica) | replica->writing};
    leadership_report(replica->leadership, &standing);
}

static bool take_grants(Replica *replica, const Grants *grants) {
    LOCK(&mutex);
    replica->grants = *grants;
    const Replica *other = NULL;
    LL_FOREACH(replicas, other) {
        ShardSet ours = granted_now(replica), theirs = granted_now(other) | other->writing;
        if (other != replica && ours && theirs && (ours & theirs || other->options.shards != replica->options.shards))
            return false;
    }
    return true;
}

static void on_grants(void *context, const Grants *grants) {
    if (!take_grants(context, grants))
        test_fail("two replicas may write to the same namespaces");
    report(context);
}

static void forget(void *context) {
    Replica *replica = context;
    LOCK(&mutex);
    LL_DELETE(replicas, replica);
}

static void stop(void *context) {
    Replica *replica = context;
    if (!replica->loop)
        return;
    forget(replica);
    leadership_stop(replica->leadership);
    loop_free(replica->loop);
    replica->loop = NULL;
}

void replica_stop(Replica *replica) {
    stop(replica);
}

static void enlist(Replica *replica) {
    LOCK(&mutex);
    LL_APPEND(replicas, replica);
}

Replica *replica_start_with(ReplicaOptions options) {
    Replica *replica = arena_alloc(sizeof *replica);
    Strings argv = {0};
    VEC_PUSH(&argv, "demo");
    for (const char *const *arg = options.args; *arg; arg++)
        VEC_PUSH(&argv, *arg);
    CommandLine line;
    Error err;
    FlagSet flags = {common_flags, &replica->options};
    LeadershipHandler handler = {.granted = on_grants, .context = replica};
    if (flags_parse(&flags, 1, (int)argv.count, (char **)argv.items, &line, &err) < 0 ||
        kubeconfig_load(options.kubeconfig ?: cluster_kubeconfig(), NULL, &replica->config, &err) < 0 ||
        loop_new("replica", &replica->loop, &err) < 0 ||
        leadership_start(replica->loop, "demo", &replica->config, &replica->options, &handler, &replica->leadership,
                         &err) < 0)
        test_fail("%s", err.text);
    enlist(replica);
    test_at_end(END_PROCESSES, stop, replica);
    replica_report(replica, !options.unable, 0);
    return replica;
}

static void set_standing(Replica *replica, bool able, ShardSet writing) {
    LOCK(&mutex);
    replica->able = able;
    replica->writing = writing;
}

void replica_report(Replica *replica, bool able, ShardSet writing) {
    set_standing(replica, able, writing);
    loop_call(replica->loop, report, replica);
}

Grants replica_grants(Replica *replica) {
    LOCK(&mutex);
    return replica->grants;
}

ShardSet replica_shards(Replica *replica) {
    LOCK(&mutex);
    return granted_now(replica);
}

void replica_await(Replica *replica, ShardSet shards) {
    EVENTUALLY(replica_shards(replica) == shards, "the shards granted are %#llx, not %#llx",
               (unsigned long long)replica_shards(replica), (unsigned long long)shards);
}

const char *holder_of(const char *key) {
    return api_field("Lease", key, "spec.holderIdentity");
}

void hold_by_hand(const char *name, const char *holder, int seconds) {
    api_namespace("watchbill-system");
    api_apply("{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: %s, namespace: watchbill-system, "
              "annotations: {note: kept}}, spec: {holderIdentity: '%s', leaseDurationSeconds: %d, "
              "renewTime: '2001-01-01T00:00:00.000000Z'}}",
              name, holder, seconds);
}

void await_standby(Proxy *proxy) {
    EVENTUALLY(proxy_count(proxy, "WATCH", "*/leases") > 0 && proxy_count(proxy, "GET", "*/leases") >= 2,
               "the replica does not watch the Leases");
}

void await_renewals(const char *key) {
    for (int i = 0; i < 3; i++) {
        const char *last = api_field("Lease", key, "spec.renewTime");
        EVENTUALLY(!api_is("Lease", key, "spec.renewTime", last), "%s is not renewed", key);
    }
}
