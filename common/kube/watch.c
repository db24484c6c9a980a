/* A watch is listing, following or pausing.
 * A list never names a resourceVersion, so it is never older than what we saw before. A stream that ends or breaks is
 * resumed at once. After an outage we list instead: etcd may have been restored, and a watch from a version that the
 * server has not reached would stay silent. */
#include "kube/watch.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "kube/split.h"

#define DEFAULT_TIMEOUT (5 * MINUTE)
#define LIST_TIMEOUT (90 * SECOND)
#define FIRST_PAUSE (800 * MSEC)
#define LONGEST_PAUSE (30 * SECOND)
#define QUIET_PERIOD (2 * MINUTE)
#define SHORTEST_STREAM SECOND
enum { PAGE_SIZE = 500 };

typedef enum WatchState { WATCH_LISTING, WATCH_FOLLOWING, WATCH_PAUSING } WatchState;

/* A page names its successor before its items, so the server can work on that while this one arrives. */
typedef struct Page {
    Watch *watch;
    KubeCall *call;
    ListSplitter splitter;
    bool continuing; /* it is not the list's first */
    bool headed;     /* its metadata has been read */
} Page;

struct Watch {
    Kube *kube;
    WatchTarget target;
    WatchHandler handler;
    WatchState state;
    KubeCall *call;
    Timer *timer;
    char *version; /* where to resume; NULL when we must list */
    Page pages[2];
    char *token; /* of a page that is still to be requested */
    Buf line;
    uint64_t stream_began, listed_at;
    bool heard;  /* this stream has brought an event */
    bool outage; /* the server caused this pause */
    unsigned failures;
    uint64_t failed_at, stale_since;
};

static void follow(Watch *watch);
static void request_page(Watch *watch, bool paged);

static void stop_page(Page *page) {
    kube_cancel(page->call);
    split_list_release(&page->splitter);
    *page = (Page){0};
}

static void stop_request(Watch *watch) {
    kube_cancel(watch->call);
    watch->call = NULL;
    ARRAY_EACH(page, watch->pages)
        stop_page(page);
    heap_replace(&watch->token, NULL);
    buf_release(&watch->line);
    loop_timer_set(watch->timer, NEVER);
}

static void begin_list(Watch *watch, bool paged) {
    stop_request(watch);
    heap_replace(&watch->version, NULL);
    watch->state = WATCH_LISTING;
    if (!watch->stale_since)
        watch->stale_since = clock_now();
    if (watch->handler.list_began)
        watch->handler.list_began(watch->handler.context);
    request_page(watch, paged);
}

static void request_next_page(Watch *watch) {
    if (watch->token && !(watch->pages[0].call && watch->pages[1].call))
        request_page(watch, true);
}

static void resume(void *context) {
    Watch *watch = context;
    if (watch->state == WATCH_LISTING)
        request_next_page(watch);
    else if (watch->version)
        follow(watch);
    else
        begin_list(watch, true);
}

static void pause_after(Watch *watch, int result, const Error *err) {
    uint64_t now = clock_now();
    if (now - watch->failed_at > QUIET_PERIOD)
        watch->failures = 0;
    uint64_t pause = backoff_delay(FIRST_PAUSE, LONGEST_PAUSE, watch->failures++);
    stop_request(watch);
    watch->state = WATCH_PAUSING;
    watch->outage = kube_unreachable(result) || result == KUBE_SERVER_ERROR;
    watch->failed_at = now;
    if (!watch->stale_since)
        watch->stale_since = now;
    loop_timer_set(watch->timer, now + pause + random_below(pause));
    if (watch->handler.failed)
        watch->handler.failed(watch->handler.context, result, err);
}

static KubeRequest request_for(const Watch *watch) {
    const WatchTarget *target = &watch->target;
    return (KubeRequest){.kind = target->kind,
                         .namespace = target->namespace,
                         .label_selector = target->label_selector,
                         .field_selector = target->field_selector,
                         .metadata_only = target->metadata_only};
}

static void advance_to(Watch *watch, const char *version) {
    heap_replace(&watch->version, version);
    if (watch->handler.progress)
        watch->handler.progress(watch->handler.context, version);
}

static bool is_wanted(const Watch *watch, JsonText text, const char *namespace_path) {
    const WatchHandler *handler = &watch->handler;
    return !handler->wants || handler->wants(handler->context, scan_string(scan_peek(text, namespace_path)));
}

static int on_item(void *context, JsonText item, UNUSED Error *err) {
    const Watch *watch = context;
    ARENA_SCOPE(scratch);
    if (is_wanted(watch, item, "metadata.namespace"))
        watch->handler.object(watch->handler.context, item, false);
    return 0;
}

static const char *page_member(const Page *page, const char *key) {
    return scan_string(scan_member((JsonText){page->splitter.metadata.data, page->splitter.metadata.size}, key));
}

static int on_page_data(void *context, const char *bytes, size_t size, Error *err) {
    Page *page = context;
    Watch *watch = page->watch;
    int r = split_list(&page->splitter, bytes, size, on_item, watch, err);
    if (r >= 0 && !page->headed && page->splitter.metadata.size > 0) {
        page->headed = true;
        heap_replace(&watch->token, text_or(page_member(page, "continue"), NULL));
        loop_timer_set(watch->timer, 0);
    }
    return r;
}

static void end_list(Watch *watch, const char *version) {
    watch->listed_at = clock_now();
    if (watch->failures == 0)
        watch->stale_since = 0;
    heap_replace(&watch->version, version);
    follow(watch);
    if (watch->handler.list_ended)
        watch->handler.list_ended(watch->handler.context);
    if (watch->handler.progress)
        watch->handler.progress(watch->handler.context, version);
}

static void on_page_done(void *context, int result, UNUSED const KubeReply *reply, const Error *err) {
    Page *page = context;
    Watch *watch = page->watch;
    page->call = NULL;
    if (result == KUBE_EXPIRED && page->continuing) { /* paging took too long, and would again */
        begin_list(watch, false);
        return;
    }
    if (result < 0) {
        pause_after(watch, result, err);
        return;
    }
    const char *version = page_member(page, "resourceVersion"); /* the same on every page */
    Error problem;
    result = split_list_end(&page->splitter, &problem);
    if (result >= 0 && text_empty(version))
        result = error_set(&problem, -EBADMSG, "the list has no resourceVersion");
    stop_page(page);
    if (result < 0)
        pause_after(watch, error_wrap(&problem, result, "list %s", watch->target.kind->plural), &problem);
    else if (watch->token || watch->pages[0].call || watch->pages[1].call)
        request_next_page(watch);
    else
        end_list(watch, version);
}

static void request_page(Watch *watch, bool paged) {
    ARENA_SCOPE(scratch);
    const char *token = watch->token;
    Page *page = &watch->pages[watch->pages[0].call != NULL];
    *page = (Page){watch, .continuing = token != NULL};
    KubeRequest request = request_for(watch);
    request.timeout = LIST_TIMEOUT;
    if (paged)
        request.query = arena_printf("limit=%d%s%s", PAGE_SIZE, token ? "&continue=" : "", url_escape(token));
    heap_replace(&watch->token, NULL);
    page->call = kube_start(watch->kube, &request, &(KubeHandler){on_page_data, on_page_done, page});
}

static int on_event(void *context, JsonText line, Error *err) {
    Watch *watch = context;
    ARENA_SCOPE(scratch);
    JsonText type = scan_member(line, "type");
    if (scan_is(type, "ERROR"))
        return kube_status_error((int)scan_int(scan_path(line, "object.code"), 500), scan_member(line, "object"), err);
    const char *version = scan_string(scan_peek(line, "object.metadata.resourceVersion"));
    bool deleted = scan_is(type, "DELETED"), bookmark = scan_is(type, "BOOKMARK");
    bool known = deleted || bookmark || scan_is(type, "ADDED") || scan_is(type, "MODIFIED");
    bool shown = !bookmark && is_wanted(watch, line, "object.metadata.namespace");
    JsonText object = shown ? scan_member(line, "object") : (JsonText){0};
    if (text_empty(version) || !known || (shown && !object.start))
        return error_set(err, -EBADMSG, "the stream holds something that is not a watch event");
    watch->heard = true;
    watch->stale_since = 0;
    if (shown)
        watch->handler.object(watch->handler.context, object, deleted);
    advance_to(watch, version);
    return 0;
}

static int on_stream_data(void *context, const char *bytes, size_t size, Error *err) {
    Watch *watch = context;
    return split_lines(&watch->line, bytes, size, on_event, watch, err);
}

static void on_stream_done(void *context, int result, const KubeReply *reply, const Error *err) {
    Watch *watch = context;
    watch->call = NULL;
    uint64_t now = clock_now();
    bool accepted = reply->status / 100 == 2;
    bool worked = accepted && (watch->heard || now - watch->stream_began >= SHORTEST_STREAM);
    bool merely_ended = accepted && (result == 0 || kube_unreachable(result));
    if (worked)
        watch->stale_since = 0;

    if (merely_ended && worked) {
        follow(watch);
    } else if (result == KUBE_EXPIRED && (worked || now - watch->listed_at >= SHORTEST_STREAM)) {
        begin_list(watch, true);
    } else if (result == 0) {
        Error problem;
        pause_after(watch,
                    error_set(&problem, -ECONNRESET, "watch %s: the stream ended at once", watch->target.kind->plural),
                    &problem);
    } else {
        if (!merely_ended && result != KUBE_THROTTLED)
            heap_replace(&watch->version, NULL);
        pause_after(watch, result, err);
    }
}

static void follow(Watch *watch) {
    ARENA_SCOPE(scratch);
    stop_request(watch);
    watch->state = WATCH_FOLLOWING;
    watch->stream_began = clock_now();
    watch->heard = false;
    uint64_t seconds = MAX(watch->target.timeout / SECOND, 1);
    seconds += random_below(seconds + 1);
    KubeRequest request = request_for(watch);
    request.query = arena_printf("watch=1&allowWatchBookmarks=true&resourceVersion=%s&timeoutSeconds=%llu",
                                 url_escape(watch->version), (unsigned long long)seconds);
    /* The server ends the stream first, unless something in between has swallowed it. */
    request.timeout = (seconds + MIN(MAX(seconds / 10, 2), 15)) * SECOND;
    watch->call = kube_start(watch->kube, &request, &(KubeHandler){on_stream_data, on_stream_done, watch});
}

Watch *watch_start(Kube *kube, const WatchTarget *target, const WatchHandler *handler) {
    Watch *watch = heap_alloc(sizeof *watch);
    watch->kube = kube;
    watch->target = *target;
    watch->target.timeout = target->timeout ? target->timeout : DEFAULT_TIMEOUT;
    watch->handler = *handler;
    watch->timer = loop_timer_new(kube_loop(kube), resume, watch);
    begin_list(watch, true);
    return watch;
}

void watch_free(Watch *watch) {
    if (!watch)
        return;
    stop_request(watch);
    loop_timer_free(watch->timer);
    free(watch->version);
    free(watch);
}

void watch_relist(Watch *watch) {
    begin_list(watch, true);
}

void watch_retry(Watch *watch, bool only_outage) {
    if (watch->state == WATCH_PAUSING && (watch->outage || !only_outage))
        loop_timer_set(watch->timer, 0);
}

uint64_t watch_stale_since(const Watch *watch) {
    /* A quiet stream gives no sign that it was accepted, except that it is not refused. */
    if (watch->state == WATCH_FOLLOWING && clock_now() - watch->stream_began >= SHORTEST_STREAM)
        return 0;
    return watch->stale_since;
}
