#include "net/h2_streams.h"

#include "base/slab.h"
#include "base/text.h"
#include <utlist.h>

enum {
    WINDOW = 16 << 20, /* costs no memory here, as bytes are handed on when they are read */
    REQUEST_HEADER_LIMIT = 4 << 20,
    OUTPUT_PIECE = 16 << 10,
    OWN_FIELDS = 5,
};

/* nghttp2 holds no pointer to a stream, so one can be freed at any time. */
static H2Stream *find_live(const H2Streams *streams, int32_t id) {
    H2Stream *stream;
    DL_SEARCH_SCALAR(streams->all, stream, id, id);
    return stream && !stream->ended ? stream : NULL;
}

void h2_stream_fail(H2Stream *stream, int result, const char *why) {
    if (!stream->ended)
        stream->transfer->refusal = error_set(&stream->transfer->error, result, "%s", why);
    stream->ended = true;
}

static int on_field(UNUSED nghttp2_session *session, const nghttp2_frame *frame, const uint8_t *name, size_t name_size,
                    const uint8_t *value, size_t value_size, UNUSED uint8_t flags, void *streams) {
    H2Stream *stream = find_live(streams, frame->hd.stream_id);
    if (!stream)
        return 0;
    HttpTransfer *transfer = stream->transfer;
    if (*name == ':') /* nghttp2 lets only :status through, and only three digits */
        transfer->status = (int)strtol((const char *)value, NULL, 10);
    else
        stream->ended = !transfer_take_headers(transfer, (const char *)name, name_size) ||
                        !transfer_take_headers(transfer, ":", 1) ||
                        !transfer_take_headers(transfer, (const char *)value, value_size) ||
                        !transfer_take_headers(transfer, "\n", 1);
    return 0;
}

static int on_data(UNUSED nghttp2_session *session, UNUSED uint8_t flags, int32_t id, const uint8_t *bytes, size_t size,
                   void *streams) {
    H2Stream *stream = find_live(streams, id);
    if (stream)
        stream->ended = !transfer_take_body(stream->transfer, (const char *)bytes, size);
    return 0;
}

static int on_frame(nghttp2_session *session, const nghttp2_frame *frame, void *context) {
    H2Streams *streams = context;
    uint8_t type = frame->hd.type;
    if (type == NGHTTP2_SETTINGS)
        streams->limit = MAX(nghttp2_session_get_remote_settings(session, NGHTTP2_SETTINGS_MAX_CONCURRENT_STREAMS), 1);
    bool last = (type == NGHTTP2_HEADERS || type == NGHTTP2_DATA) && frame->hd.flags & NGHTTP2_FLAG_END_STREAM;
    H2Stream *stream = last ? find_live(streams, frame->hd.stream_id) : NULL;
    if (stream)
        stream->ended = true;
    return 0;
}

static int on_close(UNUSED nghttp2_session *session, int32_t id, uint32_t code, void *context) {
    const H2Streams *streams = context;
    H2Stream *stream;
    DL_SEARCH_SCALAR(streams->all, stream, id, id);
    if (!stream)
        return 0;
    stream->closed = true;
    if (stream->ended)
        return 0;
    /* RFC 9113, section 8.7: the server has done nothing with it. A GOAWAY ends later streams in this way too. */
    if (code == NGHTTP2_REFUSED_STREAM && stream->transfer->status == 0) {
        stream->transfer->sent = false;
        h2_stream_fail(stream, -EAGAIN, "the server turned the request away");
    } else {
        h2_stream_fail(stream, -ECONNRESET, arena_printf("the reply broke off: %s", nghttp2_http2_strerror(code)));
    }
    return 0;
}

static ssize_t on_upload(UNUSED nghttp2_session *session, int32_t id, uint8_t *bytes, size_t room, uint32_t *flags,
                         UNUSED nghttp2_data_source *source, void *streams) {
    H2Stream *stream = find_live(streams, id);
    if (!stream)
        return NGHTTP2_ERR_DEFERRED; /* its removal resets it */
    size_t size = MIN(room, stream->upload_size);
    memcpy(bytes, stream->upload, size);
    stream->upload += size;
    stream->upload_size -= size;
    if (stream->upload_size == 0) {
        *flags |= NGHTTP2_DATA_FLAG_EOF;
        arena_release(&stream->arena); /* the wait for the reply is the long part */
    }
    return (ssize_t)size;
}

/* A session remembers recent header fields. On the heap, each would pin a page of the burst that brought it. */
static void *on_malloc(size_t size, UNUSED void *context) {
    return slab_alloc(size);
}

static void *on_calloc(size_t count, size_t size, UNUSED void *context) {
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? NULL : slab_alloc(total);
}

static void *on_realloc(void *block, size_t size, UNUSED void *context) {
    return slab_resize(block, size);
}

static void on_free(void *block, UNUSED void *context) {
    slab_free(block);
}

static int new_session(H2Streams *streams, nghttp2_session_callbacks *callbacks, nghttp2_option *options) {
    static const nghttp2_settings_entry settings[] = {{NGHTTP2_SETTINGS_ENABLE_PUSH, 0},
                                                      {NGHTTP2_SETTINGS_INITIAL_WINDOW_SIZE, WINDOW}};
    nghttp2_session_callbacks_set_on_header_callback(callbacks, on_field);
    nghttp2_session_callbacks_set_on_data_chunk_recv_callback(callbacks, on_data);
    nghttp2_session_callbacks_set_on_frame_recv_callback(callbacks, on_frame);
    nghttp2_session_callbacks_set_on_stream_close_callback(callbacks, on_close);
    nghttp2_option_set_max_send_header_block_length(options, REQUEST_HEADER_LIMIT);
    nghttp2_option_set_no_rfc9113_leading_and_trailing_ws_validation(options, 1); /* gateways add such headers */
    nghttp2_mem memory = {.malloc = on_malloc, .free = on_free, .calloc = on_calloc, .realloc = on_realloc};
    int r = nghttp2_session_client_new3(&streams->session, callbacks, streams, options, &memory);
    if (r == 0)
        r = nghttp2_submit_settings(streams->session, NGHTTP2_FLAG_NONE, settings, COUNT(settings));
    return r == 0 ? nghttp2_session_set_local_window_size(streams->session, NGHTTP2_FLAG_NONE, 0, WINDOW) : r;
}

int h2_streams_open(H2Streams *streams, Error *err) {
    *streams = (H2Streams){0};
    nghttp2_session_callbacks *callbacks = NULL;
    nghttp2_option *options = NULL;
    bool made = nghttp2_session_callbacks_new(&callbacks) == 0 && nghttp2_option_new(&options) == 0 &&
                new_session(streams, callbacks, options) == 0;
    nghttp2_session_callbacks_del(callbacks);
    nghttp2_option_del(options);
    return made ? 0 : error_set(err, -ENOMEM, "nghttp2 could not start a session");
}

void h2_streams_close(H2Streams *streams) {
    nghttp2_session_del(streams->session);
}

static void add_field(H2Stream *stream, const char *name, size_t name_size, const char *value, size_t value_size) {
    stream->fields[stream->field_count++] =
        (nghttp2_nv){arena_copy(name, name_size), arena_copy(value, value_size), name_size, value_size};
}

static void add_text_field(H2Stream *stream, const char *name, const char *value) {
    add_field(stream, name, strlen(name), value, strlen(value));
}

static void add_header(H2Stream *stream, const char *line) {
    size_t name_size = strcspn(line, ":");
    const char *value = line + name_size + (line[name_size] == ':');
    value += strspn(value, " ");
    size_t size = strlen(value);
    while (size > 0 && value[size - 1] == ' ') /* which HTTP/2 forbids */
        size--;
    if (size > 0)
        add_field(stream, line, name_size, value, size);
}

H2Stream *h2_streams_add(H2Streams *streams, HttpTransfer *transfer, const HttpRequest *request) {
    H2Stream *stream = heap_alloc(sizeof *stream);
    stream->transfer = transfer;
    ARENA_USE(&stream->arena);
    const char *authority = request->url + strlen("https://"), *path = strchrnul(authority, '/');
    stream->fields = arena_array(OWN_FIELDS + request->headers.count, sizeof *stream->fields);
    add_text_field(stream, ":method", text_or(request->method, "GET"));
    add_text_field(stream, ":scheme", "https");
    add_field(stream, ":authority", strlen(":authority"), authority, (size_t)(path - authority));
    add_text_field(stream, ":path", text_or(path, "/"));
    VEC_EACH(line, &request->headers)
        add_header(stream, *line);
    if (request->body) {
        stream->upload_size = request->body_size ?: strlen(request->body);
        stream->upload = arena_copy(request->body, stream->upload_size);
        add_text_field(stream, "content-length", arena_printf("%zu", stream->upload_size));
    }
    DL_APPEND(streams->all, stream);
    streams->count++;
    streams->awaited += !transfer->handler.data;
    return stream;
}

void h2_streams_remove(H2Streams *streams, H2Stream *stream) {
    if (stream->id > 0 && !stream->closed)
        nghttp2_submit_rst_stream(streams->session, NGHTTP2_FLAG_NONE, stream->id, NGHTTP2_CANCEL);
    DL_DELETE(streams->all, stream);
    streams->count--;
    streams->awaited -= !stream->transfer->handler.data;
    arena_release(&stream->arena);
    free(stream);
}

bool h2_streams_welcome(const H2Streams *streams) {
    return nghttp2_session_check_request_allowed(streams->session);
}

/* Past the server's limit nghttp2 would hold a request back, perhaps behind watches that never end. */
static void submit(H2Streams *streams, H2Stream *stream, unsigned ahead) {
    if (!h2_streams_welcome(streams) || (streams->limit && ahead >= streams->limit)) {
        h2_stream_fail(stream, -EAGAIN, "the server takes no more requests on this connection");
    } else if (!transfer_may_send(stream->transfer)) {
        stream->ended = true;
    } else {
        nghttp2_data_provider body = {.read_callback = on_upload};
        stream->id = nghttp2_submit_request(streams->session, NULL, stream->fields, stream->field_count,
                                            stream->upload_size ? &body : NULL, NULL);
        if (stream->id < 0)
            h2_stream_fail(stream, -ECONNRESET, nghttp2_strerror(stream->id));
    }
}

static int broken(ssize_t code, Error *err) {
    return error_set(err, -ECONNRESET, "the HTTP/2 connection failed: %s", nghttp2_strerror((int)code));
}

int h2_streams_input(H2Streams *streams, const void *bytes, size_t size, Error *err) {
    ssize_t taken = nghttp2_session_mem_recv(streams->session, bytes, size);
    return taken < 0 ? broken(taken, err) : 0;
}

static int take_frames(const H2Streams *streams, Buf *out, Error *err) {
    for (ssize_t size = 1; size > 0 && out->size < OUTPUT_PIECE;) {
        const uint8_t *bytes = NULL;
        size = nghttp2_session_mem_send(streams->session, &bytes);
        if (size < 0)
            return broken(size, err);
        if (size > 0)
            buf_append(out, bytes, (size_t)size);
    }
    return 0;
}

/* A request is submitted only when there is room for it, so that its grant is checked as it leaves. */
int h2_streams_output(H2Streams *streams, Buf *out, Error *err) {
    unsigned ahead = 0;
    int r = 0;
    for (H2Stream *stream = streams->all; stream && r >= 0 && out->size < OUTPUT_PIECE; stream = stream->next) {
        if (stream->id == 0 && !stream->ended) {
            submit(streams, stream, ahead);
            r = take_frames(streams, out, err);
        }
        ahead += !stream->ended;
    }
    if (r >= 0)
        r = take_frames(streams, out, err);
    if (r >= 0 && out->size == 0 && !nghttp2_session_want_read(streams->session))
        r = error_set(err, -ECONNRESET, "the HTTP/2 connection has ended");
    return r;
}
