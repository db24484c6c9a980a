#include "feed.h"

#include "base/clock.h"
#include "kube/watch.h"

struct Feed {
    Kube *kube;
    WatchTarget target;
    const char *uid;
    Watch *watch;
    bool listed; /* the present list has shown the object */

    pthread_mutex_t lock; /* of the rest */
    pthread_cond_t changed;
    Buf text;
    News news;
};

static void on_list_began(void *context) {
    Feed *feed = context;
    feed->listed = false;
}

static void on_object(void *context, JsonText object, bool deleted) {
    Feed *feed = context;
    feed->listed = true;
    LOCK(&feed->lock);
    if (deleted || !scan_is(scan_path(object, "metadata.uid"), feed->uid)) {
        feed->news.gone = true;
    } else {
        buf_release(&feed->text);
        buf_append(&feed->text, object.start, object.size);
    }
    pthread_cond_signal(&feed->changed);
}

static void on_list_ended(void *context) {
    Feed *feed = context;
    if (!feed->listed)
        on_object(feed, (JsonText){0}, true);
}

static void on_failed(void *context, int result, const Error *err) {
    Feed *feed = context;
    LOCK(&feed->lock);
    feed->news.failure = result;
    feed->news.error = *err;
    pthread_cond_signal(&feed->changed);
}

static void start_watch(void *context) {
    Feed *feed = context;
    feed->watch =
        watch_start(feed->kube, &feed->target,
                    &(WatchHandler){on_list_began, on_object, on_list_ended, .failed = on_failed, .context = feed});
}

static void stop_watch(void *context) {
    const Feed *feed = context;
    watch_free(feed->watch);
}

Feed *feed_open(const Session *session, ObjectRef ref) {
    Feed *feed = arena_alloc(sizeof *feed);
    *feed = (Feed){session->kube,
                   {ref.kind, ref.namespace, .field_selector = arena_printf("metadata.name=%s", ref.name)},
                   ref.uid,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .changed = PTHREAD_COND_INITIALIZER};
    loop_call(session->loop, start_watch, feed);
    return feed;
}

void feed_close(Feed **feed) {
    if (!*feed)
        return;
    loop_call(kube_loop((*feed)->kube), stop_watch, *feed);
    buf_release(&(*feed)->text);
}

News feed_wait(Feed *feed, uint64_t deadline) {
    LOCK(&feed->lock);
    while (feed->text.size == 0 && !feed->news.gone && !feed->news.failure)
        if (!clock_wait(&feed->changed, &feed->lock, deadline))
            break;
    News news = feed->news;
    news.object = feed->text.size ? json_from((JsonText){feed->text.data, feed->text.size}) : NULL;
    feed->news.failure = 0;
    buf_release(&feed->text);
    return news;
}
