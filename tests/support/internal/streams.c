/* Passes watch events on line by line. Each line is stamped as it arrives and waits in a queue until its lag is over.
 * The test's thread only sets flags and appends to the output; the connection's own thread does the rest. */
#include "support/internal/streams.h"

#include "base/clock.h"
#include "base/text.h"
#include <utlist.h>

typedef struct Event {
    uint64_t arrival;
    struct Event *prev, *next;
    size_t size;
    char text[];
} Event;

typedef enum Flow { FLOW_OPEN, FLOW_SILENT, FLOW_BREAKS_MID_LINE, FLOW_BROKEN, FLOW_ENDED } Flow;

typedef struct Stream {
    Streams *streams;
    Visit visit;
    Upstream *upstream;
    Event *events;
    Flow flow;
    Buf output; /* sent before the flow ends */
    struct Stream *prev, *next;
} Stream;

typedef struct Lag {
    const char *path;
    uint64_t delay;
    struct Lag *next;
} Lag;

struct Streams {
    pthread_mutex_t mutex;
    Stream *open;
    Lag *lags; /* the latest first */
};

Streams *streams_new(void) {
    Streams *streams = arena_alloc(sizeof *streams);
    pthread_mutex_init(&streams->mutex, NULL);
    return streams;
}

static uint64_t lag_of(const Stream *stream) {
    for (const Lag *lag = stream->streams->lags; lag; lag = lag->next)
        if (exchange_matches(stream->visit.request, NULL, lag->path))
            return server_draining(stream->visit.server) ? 0 : lag->delay;
    return 0;
}

static void queue_whole_lines(Stream *stream) {
    Buf *body = &stream->upstream->body;
    const char *start = buf_text(body);
    for (const char *end; (end = strchr(start, '\n')) != NULL; start = end + 1) {
        size_t size = (size_t)(end + 1 - start);
        Event *event = heap_alloc(sizeof *event + size);
        event->arrival = clock_now();
        event->size = size;
        memcpy(event->text, start, size);
        DL_APPEND(stream->events, event);
    }
    buf_consume(body, (size_t)(start - buf_text(body)));
}

static void drop_first_event(Stream *stream) {
    Event *event = stream->events;
    DL_DELETE(stream->events, event);
    free(event);
}

static bool is_flowing(const Stream *stream) {
    return stream->flow == FLOW_OPEN || stream->flow == FLOW_BREAKS_MID_LINE;
}

static void release_due_events(Stream *stream) {
    uint64_t lag = lag_of(stream);
    while (is_flowing(stream) && stream->events && clock_now() - stream->events->arrival >= lag) {
        bool breaks = stream->flow == FLOW_BREAKS_MID_LINE;
        buf_append(&stream->output, stream->events->text, stream->events->size / (breaks ? 2 : 1));
        drop_first_event(stream);
        if (breaks)
            stream->flow = FLOW_BROKEN;
    }
    if (is_flowing(stream) && !stream->events && stream->upstream->ended)
        stream->flow = stream->upstream->broken ? FLOW_BROKEN : FLOW_ENDED;
}

/* As libmicrohttpd's reader, with 0 for "nothing yet". */
static ssize_t take_output(Stream *stream, char *bytes, size_t limit) {
    LOCK(&stream->streams->mutex);
    queue_whole_lines(stream);
    release_due_events(stream);
    size_t size = MIN(limit, stream->output.size);
    if (size > 0) {
        memcpy(bytes, stream->output.data, size);
        buf_consume(&stream->output, size);
        return (ssize_t)size;
    }
    if (stream->flow == FLOW_BROKEN)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    return stream->flow == FLOW_ENDED ? MHD_CONTENT_READER_END_OF_STREAM : 0;
}

static ssize_t read_stream(void *context, UNUSED uint64_t position, char *bytes, size_t limit) {
    Stream *stream = context;
    while (visit_wanted(&stream->visit, 0)) {
        ssize_t result = take_output(stream, bytes, limit);
        if (result != 0)
            return result;
        upstream_pump(stream->upstream);
    }
    return MHD_CONTENT_READER_END_WITH_ERROR;
}

static void free_stream(void *context) {
    Stream *stream = context;
    LOCK(&stream->streams->mutex);
    DL_DELETE(stream->streams->open, stream);
    while (stream->events)
        drop_first_event(stream);
    upstream_close(stream->upstream);
    buf_release(&stream->output);
    free(stream);
}

void streams_serve(Streams *streams, const Visit *visit, Upstream *upstream) {
    Stream *stream = heap_alloc(sizeof *stream);
    *stream = (Stream){streams, *visit, upstream};
    {
        LOCK(&streams->mutex);
        DL_APPEND(streams->open, stream);
    }
    visit_respond(visit, 200, buf_text(&upstream->headers),
                  MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, 16384, read_stream, stream, free_stream));
}

void streams_lag(Streams *streams, const char *path, uint64_t delay) {
    LOCK(&streams->mutex);
    Lag *lag = arena_alloc(sizeof *lag);
    *lag = (Lag){arena_strdup(path), delay};
    LL_PREPEND(streams->lags, lag);
}

bool streams_strike(Streams *streams, const char *path, StreamFault fault, const char *line) {
    static const Flow flow_after[] = {
        [STREAM_SILENCE] = FLOW_SILENT, [STREAM_CUT] = FLOW_BROKEN, [STREAM_CUT_MID_LINE] = FLOW_BREAKS_MID_LINE,
        [STREAM_INJECT] = FLOW_OPEN,    [STREAM_END] = FLOW_ENDED,
    };
    LOCK(&streams->mutex);
    bool struck = false;
    for (Stream *stream = streams->open; stream; stream = stream->next) {
        if (stream->flow != FLOW_OPEN || !exchange_matches(stream->visit.request, NULL, path))
            continue;
        if (line)
            buf_printf(&stream->output, "%s\n", line);
        stream->flow = flow_after[fault];
        struck = true;
    }
    return struck;
}
