/* Connects a daemon to the source of its grants. A supervised daemon that wants no election grants itself everything,
 * as a lone one does, and uses its link only for heartbeats and metrics. */
#include "runtime/leadership.h"

#include "base/clock.h"
#include "base/metrics.h"
#include "base/text.h"
#include "runtime/election/election.h"
#include "runtime/link.h"
#include <fcntl.h>

struct Leadership {
    Loop *loop;
    LeadershipHandler handler;
    unsigned shards;
    bool elected, stopped;
    Link *link;       /* under the supervisor */
    Elector *elector; /* alone and elected */
    Election *election;
    Grants unelected; /* what we have granted ourselves */
    Timer *announce;  /* delivers those, so that the handler never runs within leadership_report */
};

typedef struct Opening {
    Leadership *leadership;
    int result;
    Error *err;
} Opening;

bool leadership_supervised(void) {
    return getenv(LINK_VARIABLE) != NULL;
}

static void send_heartbeat(Leadership *leadership) {
    AUTO(buf_release) Buf why = {0};
    bool ready = leadership->handler.ready(leadership->handler.context, &why);
    link_send(leadership->link, &(Message){MESSAGE_HEARTBEAT, .ready = ready, .text = why.data, .size = why.size});
}

static void send_metrics(Leadership *leadership) {
    AUTO(buf_release) Buf text = {0};
    metrics_render(&text);
    if (text.size > MESSAGE_SIZE_LIMIT) {
        log_warn("the metrics are larger than %d bytes, so watchbilld leaves them out", MESSAGE_SIZE_LIMIT);
        buf_release(&text);
    }
    link_send(leadership->link, &(Message){MESSAGE_METRICS, .text = text.data, .size = text.size});
}

static void on_message(void *context, const Message *message) {
    Leadership *leadership = context;
    if (message->type == MESSAGE_GRANTS && leadership->elected)
        leadership->handler.granted(leadership->handler.context, &message->grants);
    else if (message->type == MESSAGE_ASK_HEARTBEAT)
        send_heartbeat(leadership);
    else if (message->type == MESSAGE_ASK_METRICS)
        send_metrics(leadership);
}

static void on_link_closed(void *context, int result, const Error *err) {
    const Leadership *leadership = context;
    if (result == -EBADMSG)
        log_error("watchbilld: %s", err->text);
    leadership->handler.orphaned(leadership->handler.context);
}

static int open_link(Leadership *leadership, Error *err) {
    int64_t fd = -1;
    if (!text_to_int(getenv(LINK_VARIABLE), &fd) || fd <= STDERR_FILENO || fd > INT32_MAX ||
        fcntl((int)fd, F_SETFD, FD_CLOEXEC) < 0)
        return error_set(err, -EINVAL, "$" LINK_VARIABLE " names no open descriptor; only watchbilld may set it");
    LinkHandler handler = {on_message, on_link_closed, leadership};
    int r = link_new(leadership->loop, (int)fd, &handler, &leadership->link, err);
    if (r < 0)
        return error_wrap(err, r, "connect to watchbilld");
    link_send(leadership->link, &(Message){MESSAGE_HELLO, .shards = leadership->elected ? leadership->shards : 0});
    return 0;
}

static void announce_unelected(void *context) {
    const Leadership *leadership = context;
    leadership->handler.granted(leadership->handler.context, &leadership->unelected);
}

static void grant_unelected(Leadership *leadership, bool able) {
    Grants *grants = &leadership->unelected;
    if (able == (grants->shards[0].epoch != 0))
        return;
    grants->serial++;
    for (unsigned shard = 0; shard < leadership->shards; shard++)
        grants->shards[shard] = able ? (Grant){grants->serial, NEVER, NEVER} : (Grant){0};
    loop_timer_set(leadership->announce, clock_now());
}

static void open_on_loop(void *context) {
    Opening *opening = context;
    Leadership *leadership = opening->leadership;
    leadership->announce = loop_timer_new(leadership->loop, announce_unelected, leadership);
    if (leadership_supervised())
        opening->result = open_link(leadership, opening->err);
}

static void close_on_loop(void *context) {
    Leadership *leadership = context;
    leadership->stopped = true;
    loop_timer_free(leadership->announce);
    if (leadership->elected)
        link_send(leadership->link, &(Message){MESSAGE_STANDING, .standing = {.serial = UINT64_MAX}});
    link_free(leadership->link);
}

int leadership_start(Loop *loop, const char *daemon, const KubeConfig *config, const CommonOptions *options,
                     const LeadershipHandler *handler, Leadership **out, Error *err) {
    Leadership *leadership = heap_alloc(sizeof *leadership);
    *leadership = (Leadership){loop, *handler, (unsigned)options->shards,
                               .elected = options->election.enabled && !options->dry_run};
    if (leadership->elected && !leadership_supervised()) {
        int r = elector_new(loop, daemon, config, options, &leadership->elector, err);
        if (r < 0) {
            free(leadership);
            return r;
        }
        leadership->election =
            election_new(leadership->elector, daemon, leadership->shards, handler->granted, handler->context);
    }
    *out = leadership; /* before any handler can run */
    Opening opening = {leadership, .err = err};
    loop_call(loop, open_on_loop, &opening);
    if (opening.result < 0) {
        leadership_stop(leadership);
        *out = NULL;
    }
    return opening.result;
}

void leadership_report(Leadership *leadership, const Standing *standing) {
    if (leadership->stopped)
        return;
    if (!leadership->elected)
        grant_unelected(leadership, standing->able);
    else if (leadership->election)
        election_report(leadership->election, standing);
    else
        link_send(leadership->link, &(Message){MESSAGE_STANDING, .standing = *standing});
}

void leadership_stop(Leadership *leadership) {
    if (!leadership)
        return;
    loop_call(leadership->loop, close_on_loop, leadership);
    elector_stop(leadership->elector);
    free(leadership);
}
