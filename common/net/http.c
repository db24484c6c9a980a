#include "net/http.h"

#include "base/clock.h"
#include "base/text.h"
#include "net/h2.h"
#include <semaphore.h>
#include <utlist.h>

#define DEFAULT_TIMEOUT (10 * SECOND)
enum { DEFAULT_REPLY_LIMIT = 16 << 20, HEADER_LIMIT = 256 << 10 };

struct Http {
    Loop *loop;
    Sockets sockets;
    H2Pool h2;
    HttpTransfer *transfers;
};

bool transfer_may_send(HttpTransfer *transfer) {
    if (transfer->writes && transfer->sent) /* libcurl means to send it again */
        transfer->refusal = error_set(&transfer->error, -ECONNRESET, "the connection closed before the reply");
    else if (transfer->writes)
        transfer->refusal = guard_check(&transfer->handler.guard, &transfer->deadline, &transfer->error);
    transfer->sent |= transfer->refusal >= 0;
    return transfer->refusal >= 0;
}

bool transfer_take_headers(HttpTransfer *transfer, const char *bytes, size_t size) {
    if (transfer->headers.size + size > HEADER_LIMIT)
        transfer->refusal = error_set(&transfer->error, -EFBIG, "the reply's headers exceed %d bytes", HEADER_LIMIT);
    else
        buf_append(&transfer->headers, bytes, size);
    return transfer->refusal >= 0;
}

bool transfer_take_body(HttpTransfer *transfer, const char *bytes, size_t size) {
    if (transfer->handler.data && transfer->status / 100 == 2)
        transfer->refusal = transfer->handler.data(transfer->handler.context, bytes, size, &transfer->error);
    else if (transfer->body.size + size > transfer->reply_limit)
        transfer->refusal =
            error_set(&transfer->error, -EFBIG, "the reply exceeds the limit of %zu bytes", transfer->reply_limit);
    else
        buf_append(&transfer->body, bytes, size);
    return transfer->refusal >= 0;
}

static void detach(HttpTransfer *transfer) {
    Http *http = transfer->http;
    if (transfer->stream)
        h2_remove(transfer);
    else
        curl_multi_remove_handle(http->sockets.multi, transfer->easy.handle);
    easy_release(&transfer->easy);
    loop_timer_free(transfer->timer);
    DL_DELETE(http->transfers, transfer);
}

static void destroy(HttpTransfer *transfer) {
    buf_release(&transfer->headers);
    buf_release(&transfer->body);
    free(transfer);
}

void http_cancel(HttpTransfer *transfer) {
    detach(transfer);
    destroy(transfer);
}

void transfer_finish(HttpTransfer *transfer, int result) {
    HttpReply reply = {.status = transfer->status,
                       .body = buf_text(&transfer->body),
                       .size = transfer->body.size,
                       .headers = buf_text(&transfer->headers),
                       .sent = transfer->sent};
    detach(transfer);
    transfer->handler.done(transfer->handler.context, MIN(result, 0), &reply, &transfer->error);
    destroy(transfer);
}

static void on_deadline(void *context) {
    HttpTransfer *transfer = context;
    uint64_t now = clock_now(), waited = now - transfer->started;
    /* A connection that other replies still arrive on is slow, not dead. */
    if (transfer->stream)
        h2_break_silent(transfer, now - waited / 2);
    else if (transfer->local_port > 0)
        sockets_break_silent(&transfer->http->sockets, transfer->local_port, now - waited / 2);
    transfer_finish(transfer, error_set(&transfer->error, -ETIMEDOUT, "no %s within %.1fs",
                                        transfer->sent ? "complete reply" : "connection", (double)waited / SECOND));
}

static size_t on_header(char *bytes, UNUSED size_t one, size_t size, void *context) {
    HttpTransfer *transfer = context;
    long status = 0;
    curl_easy_getinfo(transfer->easy.handle, CURLINFO_RESPONSE_CODE, &status);
    transfer->status = (int)status;
    return transfer_take_headers(transfer, bytes, size) ? size : 0;
}

static size_t on_body(char *bytes, UNUSED size_t one, size_t size, void *transfer) {
    return transfer_take_body(transfer, bytes, size) ? size : 0;
}

static int on_connected(void *context, UNUSED char *remote, UNUSED char *local, UNUSED int port, int local_port) {
    HttpTransfer *transfer = context;
    transfer->local_port = local_port;
    return transfer_may_send(transfer) ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

static void on_completed(void *context, CURLcode code) {
    HttpTransfer *transfer = context;
    int result = transfer->refusal;
    if (result >= 0 && code != CURLE_OK)
        result =
            error_set(&transfer->error, easy_result(code, transfer->sent), "%s", easy_explain(&transfer->easy, code));
    transfer_finish(transfer, result);
}

static int hand_to_libcurl(HttpTransfer *transfer, const HttpRequest *request, Error *err) {
    int r = easy_prepare(&transfer->easy, request, err);
    if (r < 0)
        return r;
    CURL *handle = transfer->easy.handle;
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, on_connected);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, transfer);
    transfer->completion = (Completion){on_completed, transfer};
    sockets_add(&transfer->http->sockets, handle, &transfer->completion);
    return 0;
}

static bool has_byte_below(const char *text, unsigned char least) {
    while ((unsigned char)*text >= least && *text != '\x7f')
        text++;
    return *text != '\0';
}

static int check_request(const HttpRequest *request, Error *err) {
    if (has_byte_below(text_or(request->url, ""), '!'))
        return error_set(err, -EINVAL, "not a valid http or https URL: it holds a space or a control character");
    VEC_EACH(header, &request->headers)
        if (has_byte_below(*header, ' '))
            return error_set(err, -EINVAL, "the header %.*s holds a line break or another control character",
                             (int)strcspn(*header, ":\r\n"), *header);
    return 0;
}

static int dispatch(HttpTransfer *transfer, const HttpRequest *request, Error *err) {
    int r = check_request(request, err);
    if (r < 0)
        return r;
    r = request->same_server ? h2_add(&transfer->http->h2, transfer, request, err) : -ENOTSUP;
    return r == -ENOTSUP ? hand_to_libcurl(transfer, request, err) : r;
}

int http_start(Http *http, const HttpRequest *request, const HttpHandler *handler, HttpTransfer **out, Error *err) {
    const char *method = text_or(request->method, "GET");
    HttpTransfer *transfer = heap_alloc(sizeof *transfer);
    transfer->http = http;
    transfer->handler = *handler;
    transfer->writes = !request->read_only && !text_equal(method, "GET") && !text_equal(method, "HEAD");
    transfer->reply_limit = request->reply_limit ? request->reply_limit : DEFAULT_REPLY_LIMIT;
    transfer->started = clock_now();
    transfer->deadline = transfer->started + (request->timeout ? request->timeout : DEFAULT_TIMEOUT);

    int r = transfer->writes ? guard_check(&handler->guard, &transfer->deadline, err) : 0;
    if (r >= 0)
        r = dispatch(transfer, request, err);
    if (r < 0) {
        easy_release(&transfer->easy);
        destroy(transfer);
        return r;
    }
    transfer->timer = loop_timer_new(http->loop, on_deadline, transfer);
    loop_timer_set(transfer->timer, transfer->deadline);
    DL_APPEND(http->transfers, transfer);
    if (out)
        *out = transfer;
    return 0;
}

void http_disconnect(Http *http) {
    h2_break_all(&http->h2);
    sockets_break_silent(&http->sockets, 0, NEVER);
}

uint64_t http_last_heard(const Http *http) {
    return http->sockets.last_heard;
}

static void open_on_loop(void *context) {
    Http *http = context;
    sockets_open(&http->sockets, http->loop);
    http->h2.sockets = &http->sockets;
}

Http *http_new(Loop *loop) {
    Http *http = heap_alloc(sizeof *http);
    http->loop = loop;
    loop_call(loop, open_on_loop, http);
    return http;
}

static void close_on_loop(void *context) {
    Http *http = context;
    for (HttpTransfer *transfer = http->transfers, *next; transfer; transfer = next) {
        next = transfer->next;
        http_cancel(transfer);
    }
    h2_close(&http->h2);
    sockets_close(&http->sockets);
}

void http_free(Http *http) {
    if (!http)
        return;
    loop_call(http->loop, close_on_loop, http);
    free(http);
}

/* A blocking call. Its thread sleeps meanwhile, so the loop may read its request and fill its arena. */
typedef struct Waiter {
    Http *http;
    const HttpRequest *request;
    WriteGuard guard;
    Arena *arena;
    HttpReply reply;
    Error *err;
    int result;
    sem_t done;
} Waiter;

static void wake_waiter(void *context, int result, const HttpReply *reply, const Error *err) {
    Waiter *waiter = context;
    ARENA_USE(waiter->arena);
    waiter->reply = *reply;
    waiter->reply.body = arena_copy(reply->body, reply->size);
    waiter->reply.headers = arena_strdup(reply->headers);
    waiter->result = result < 0 ? error_set(waiter->err, result, "%s", err->text) : 0;
    sem_post(&waiter->done);
}

static void start_for_waiter(void *context) {
    Waiter *waiter = context;
    HttpHandler handler = {.done = wake_waiter, .context = waiter, .guard = waiter->guard};
    waiter->result = http_start(waiter->http, waiter->request, &handler, NULL, waiter->err);
    if (waiter->result < 0)
        sem_post(&waiter->done);
}

int http_call(Http *http, const HttpRequest *request, HttpReply *reply, Error *err) {
    Waiter waiter = {.http = http,
                     .request = request,
                     .guard = caller_current()->guard,
                     .arena = arena_enter(NULL),
                     .reply = {.body = "", .headers = ""},
                     .err = err};
    arena_enter(waiter.arena);
    CALLER_WAITS();
    sem_init(&waiter.done, 0, 0);
    loop_post(http->loop, start_for_waiter, &waiter);
    while (sem_wait(&waiter.done) < 0)
        continue;
    sem_destroy(&waiter.done);
    if (reply)
        *reply = waiter.reply;
    return waiter.result;
}

const char *http_header(const HttpReply *reply, const char *name) {
    size_t length = strlen(name);
    for (const char *line = reply->headers; line && *line;) {
        size_t size = strcspn(line, "\n");
        if (strncasecmp(line, name, length) == 0 && line[length] == ':')
            return text_trim(arena_copy(line + length + 1, size - length - 1));
        line += size + (line[size] == '\n');
    }
    return NULL;
}
