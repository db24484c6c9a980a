#include "faults/harness/replicas.h"

#define LEASES "/apis/coordination.k8s.io/*"

static const char *const *ended(Strings strings) {
    VEC_PUSH(&strings, NULL);
    return strings.items;
}

void replicas_start(Replicas *replicas) {
    const Subject *subject = replicas->subject;
    const Proxy *proxy = replicas->second_proxy ? replicas->second_proxy : replicas->launch.proxy;
    replicas->leader =
        daemon_start(text_or(subject->program, subject->daemon), .kubeconfig = proxy_kubeconfig(proxy, replicas->token),
                     .args = ended(replicas->launch.args), .env = ended(replicas->launch.env));
}

void replicas_crash(Replicas *replicas) {
    process_kill(replicas->leader);
    replicas_start(replicas);
}

void replicas_freeze(Replicas *replicas) {
    process_signal(replicas->leader, SIGSTOP);
    replicas->deposed = replicas->leader;
    replicas->frozen = true;
    replicas->second_proxy = proxy_start();
    replicas_start(replicas);
}

void replicas_wake(Replicas *replicas) {
    replicas->frozen = false;
    replicas->woke_at = clock_now();
    process_signal(replicas->deposed, SIGCONT);
}

static size_t requests_through(Proxy *proxy) {
    if (!proxy)
        return 0;
    ARENA_SCOPE(scratch);
    Exchanges requests = proxy_requests(proxy, NULL, NULL);
    size_t count = 0;
    VEC_EACH(request, &requests)
        count += !exchange_matches(request, NULL, LEASES) && !exchange_matches(request, "WATCH", NULL);
    return count;
}

size_t replicas_requests(const Replicas *replicas) {
    return requests_through(replicas->launch.proxy) + requests_through(replicas->second_proxy);
}

DaemonWork replicas_work(const Replicas *replicas) {
    DaemonWork work = daemon_work(replicas->leader);
    if (!replicas->deposed || replicas->frozen)
        return work;
    DaemonWork other = daemon_work(replicas->deposed);
    return (DaemonWork){work.leading || other.leading, work.busy || other.busy, work.pending || other.pending,
                        work.passes + other.passes};
}

/* One write may have been frozen between the check of its grant and the socket. On a starved machine the first leader
 * may also win the Lease back. */
void replicas_check_fence(const Replicas *replicas) {
    if (!replicas->woke_at)
        return;
    Exchanges requests = proxy_requests(replicas->launch.proxy, NULL, NULL), writes = {0};
    VEC_EACH(request, &requests) {
        if (request->time < replicas->woke_at || !strstr(request->headers, replicas->token))
            continue;
        if (exchange_matches(request, "PUT", LEASES) && request->status == 200)
            break;
        if (exchange_matches(request, "WRITE", NULL))
            VEC_PUSH(&writes, *request);
    }
    if (writes.count > 1)
        test_fail("the deposed leader wrote after it woke:\n%s", exchanges_describe(writes));
}
