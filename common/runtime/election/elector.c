/* What a process's elections share: the thread, the client, the identity, the namespace and one watch.
 * The watch has no selector. The namespace holds few Leases, and so one that lacks our labels is seen like any other.
 */
#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "runtime/election/internal.h"
#include <limits.h>
#include <utlist.h>

#define RELEASE_WAIT (3 * SECOND)

uint64_t elector_timeout(const Elector *elector) {
    return elector->options->election.renew_deadline / 2;
}

const char *elector_identity(const Elector *elector) {
    return elector->identity;
}

/* All lanes fail alike in an outage, so failures are told apart by their code only. */
void elector_complain(Elector *elector, int result, const Error *err) {
    uint64_t now = clock_now();
    uint64_t *last = &elector->complained_at[(unsigned)-result % COUNT(elector->complained_at)];
    if (*last && now < *last + MINUTE) {
        log_debug("election: %s", err->text);
        return;
    }
    *last = now;
    const char *remedy = "trying again";
    if (result == KUBE_FORBIDDEN)
        remedy = arena_printf("make sure that namespace %s exists, and allow get, list, watch, create, update and "
                              "delete on its Leases",
                              elector->options->election.namespace);
    log_warn("election: %s; %s", err->text, remedy);
}

static void on_lease(void *context, JsonText object, bool deleted) {
    const Elector *elector = context;
    Election *election = NULL;
    LL_FOREACH(elector->elections, election)
        election_note_event(election, object, deleted);
}

/* The watch's list cannot be ordered against our own writes, so a list of our own finds what is gone. */
static void on_listed(void *context) {
    const Elector *elector = context;
    Election *election = NULL;
    LL_FOREACH(elector->elections, election) {
        election->campaign.survey_due = true;
        election_wake(election);
    }
}

static void on_watch_failed(void *context, int result, const Error *err) {
    Elector *elector = context;
    elector_complain(elector, result, err);
    Election *election = NULL;
    LL_FOREACH(elector->elections, election)
        election_wake(election);
}

void elector_watch(Elector *elector) {
    if (elector->watch)
        return;
    const CommonOptions *options = elector->options;
    WatchTarget target = {&kind_lease, options->election.namespace, .timeout = options->watch_timeout};
    WatchHandler handler = {.object = on_lease, .list_ended = on_listed, .failed = on_watch_failed, .context = elector};
    elector->watch = watch_start(elector->kube, &target, &handler);
}

static void on_namespace_created(void *context, int result, UNUSED const KubeReply *reply, const Error *err) {
    Elector *elector = context;
    elector->namespace_call = NULL;
    if (result < 0 && result != KUBE_EXISTS) {
        elector_complain(elector, result, err);
        return;
    }
    if (result >= 0)
        log_info("created namespace %s for the Leases", elector->options->election.namespace);
    Election *election = NULL;
    LL_FOREACH(elector->elections, election) {
        campaign_hurry(&election->campaign);
        election_wake(election);
    }
}

void elector_create_namespace(Elector *elector) {
    const ElectionOptions *options = &elector->options->election;
    uint64_t now = clock_now();
    if (elector->namespace_call || elector->leaving || now < elector->namespace_tried_at + options->retry_period / 2)
        return;
    elector->namespace_tried_at = now;
    KubeRequest request = {KUBE_CREATE, &kind_namespace, .body = object_new(&kind_namespace, NULL, options->namespace),
                           .timeout = elector_timeout(elector)};
    elector->namespace_call =
        kube_start(elector->kube, &request, &(KubeHandler){.done = on_namespace_created, .context = elector});
}

static char *make_identity(void) {
    ARENA_SCOPE(scratch);
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    return heap_strdup(
        arena_printf("%s_%d_%s", text_or(host, "unknown"), (int)getpid(), random_text(16, "0123456789abcdef")));
}

int elector_new(Loop *home, const char *program, const KubeConfig *config, const CommonOptions *options, Elector **out,
                Error *err) {
    Loop *loop = NULL;
    int r = loop_new("election", &loop, err);
    if (r < 0)
        return r;
    Kube *kube = NULL;
    r = kube_new(loop, config, &(KubeOptions){.program = program, .idle_probe = options->idle_probe}, &kube, err);
    if (r < 0) {
        loop_free(loop);
        return r;
    }
    Elector *elector = heap_alloc(sizeof *elector);
    *elector = (Elector){home, loop, kube, options, make_identity()};
    pthread_mutex_init(&elector->mutex, NULL);
    pthread_cond_init(&elector->changed, NULL);
    *out = elector;
    return 0;
}

void elector_check_left(Elector *elector) {
    if (!elector->leaving)
        return;
    const Election *election = NULL;
    LL_FOREACH(elector->elections, election)
        if (!campaign_has_left(&election->campaign))
            return;
    LOCK(&elector->mutex);
    elector->left = true;
    pthread_cond_signal(&elector->changed);
}

static void mute(void *context) {
    ((Elector *)context)->muted = true;
}

static void leave(void *context) {
    Elector *elector = context;
    elector->leaving = true;
    Election *election = NULL;
    LL_FOREACH(elector->elections, election)
        election_leave(election);
    elector_check_left(elector);
}

static bool wait_until_left(Elector *elector) {
    uint64_t deadline = clock_now() + RELEASE_WAIT;
    LOCK(&elector->mutex);
    while (!elector->left && clock_wait(&elector->changed, &elector->mutex, deadline))
        continue;
    return elector->left;
}

static void close_all(void *context) {
    Elector *elector = context;
    watch_free(elector->watch);
    kube_cancel(elector->namespace_call);
    Election *election = NULL;
    LL_FOREACH(elector->elections, election)
        election_close(election);
}

void elector_stop(Elector *elector) {
    if (!elector)
        return;
    loop_call(elector->home, mute, elector);
    loop_call(elector->loop, leave, elector);
    if (!wait_until_left(elector))
        log_warn("could not release the Leases; other replicas take over when they expire");
    loop_call(elector->loop, close_all, elector);
    kube_free(elector->kube);
    loop_free(elector->loop);
    loop_call(elector->home, mute, elector); /* waits for the grants that are still on their way */
    Election *election = NULL, *next = NULL;
    LL_FOREACH_SAFE(elector->elections, election, next)
        free(election);
    pthread_cond_destroy(&elector->changed);
    pthread_mutex_destroy(&elector->mutex);
    free(elector->identity);
    free(elector);
}
