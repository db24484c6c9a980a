#include "net/http.h"

#include "base/clock.h"
#include "base/text.h"
#include "net/easy.h"
#include "net/sockets.h"
#include <semaphore.h>
#include <utlist.h>

#define DEFAULT_TIMEOUT (10 * SECOND)
enum { DEFAULT_REPLY_LIMIT = 16 << 20, HEADER_LIMIT = 256 << 10 };

struct Http {
    Loop *loop;
    Sockets sockets;
    HttpTransfer *transfers;
};

struct HttpTransfer {
    Http *http;
    Easy easy;
    HttpHandler handler;
    bool writes, sent;
    int local_port;
    uint64_t started, deadline;
    Timer *timer; /* libcurl's own time-out does not run while a transfer waits for a connection */
    size_t reply_limit;
    Buf headers, body;
    int refusal; /* why a callback of ours ended it */
    Error error;
    char detail[CURL_ERROR_SIZE];
    HttpTransfer *prev, *next;
};

static int status_of(const HttpTransfer *transfer) {
    long status = 0;
    curl_easy_getinfo(transfer->easy.handle, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static size_t on_header(char *bytes, UNUSED size_t one, size_t size, void *context) {
    HttpTransfer *transfer = context;
    if (transfer->headers.size + size > HEADER_LIMIT) {
        transfer->refusal = error_set(&transfer->error, -EFBIG, "the reply's headers exceed %d bytes", HEADER_LIMIT);
        return 0;
    }
    buf_append(&transfer->headers, bytes, size);
    return size;
}

static size_t on_body(char *bytes, UNUSED size_t one, size_t size, void *context) {
    HttpTransfer *transfer = context;
    if (transfer->handler.data && status_of(transfer) / 100 == 2)
        transfer->refusal = transfer->handler.data(transfer->handler.context, bytes, size, &transfer->error);
    else if (transfer->body.size + size > transfer->reply_limit)
        transfer->refusal =
            error_set(&transfer->error, -EFBIG, "the reply exceeds the limit of %zu bytes", transfer->reply_limit);
    else
        buf_append(&transfer->body, bytes, size);
    return transfer->refusal < 0 ? 0 : size;
}

/* The last moment before bytes leave. libcurl comes here a second time when it means to send the request again. */
static int on_connected(void *context, UNUSED char *remote, UNUSED char *local, UNUSED int port, int local_port) {
    HttpTransfer *transfer = context;
    if (transfer->writes && transfer->sent)
        transfer->refusal = error_set(&transfer->error, -ECONNRESET, "the connection closed before the reply");
    else if (transfer->writes)
        transfer->refusal = guard_check(&transfer->handler.guard, &transfer->deadline, &transfer->error);
    if (transfer->refusal < 0)
        return CURL_PREREQFUNC_ABORT;
    transfer->sent = true;
    transfer->local_port = local_port;
    return CURL_PREREQFUNC_OK;
}

static void detach(HttpTransfer *transfer) {
    Http *http = transfer->http;
    curl_multi_remove_handle(http->sockets.multi, transfer->easy.handle);
    easy_release(&transfer->easy);
    loop_timer_free(transfer->timer);
    DL_DELETE(http->transfers, transfer);
    http->sockets.awaited -= !transfer->handler.data;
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

static void finish(HttpTransfer *transfer, int result) {
    HttpReply reply = {.status = status_of(transfer),
                       .body = buf_text(&transfer->body),
                       .size = transfer->body.size,
                       .headers = buf_text(&transfer->headers),
                       .sent = transfer->sent};
    detach(transfer);
    transfer->handler.done(transfer->handler.context, result, &reply, &transfer->error);
    destroy(transfer);
}

static void on_deadline(void *context) {
    HttpTransfer *transfer = context;
    uint64_t now = clock_now(), waited = now - transfer->started;
    /* A connection that other replies still arrive on is slow, not dead. */
    if (transfer->local_port > 0)
        sockets_break_silent(&transfer->http->sockets, transfer->local_port, now - waited / 2);
    finish(transfer, error_set(&transfer->error, -ETIMEDOUT, "no %s within %.1fs",
                               transfer->sent ? "complete reply" : "connection", (double)waited / SECOND));
}

static void finish_ended_transfers(void *context) {
    Http *http = context;
    int left;
    for (CURLMsg *message; (message = curl_multi_info_read(http->sockets.multi, &left));) {
        char *attached;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &attached);
        HttpTransfer *transfer = (HttpTransfer *)attached;
        CURLcode code = message->data.result;
        int result = MIN(transfer->refusal, 0);
        if (result == 0 && code != CURLE_OK)
            result = error_set(&transfer->error, easy_result(code, transfer->sent), "%s",
                               text_or(transfer->detail, curl_easy_strerror(code)));
        finish(transfer, result);
    }
}

static void set_callbacks(HttpTransfer *transfer) {
    CURL *handle = transfer->easy.handle;
    curl_easy_setopt(handle, CURLOPT_PRIVATE, transfer);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, transfer->detail);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, on_header);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, on_body);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, transfer);
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, on_connected);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, transfer);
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
        r = easy_prepare(&transfer->easy, request, err);
    if (r < 0) {
        easy_release(&transfer->easy);
        destroy(transfer);
        return r;
    }
    set_callbacks(transfer);
    transfer->timer = loop_timer_new(http->loop, on_deadline, transfer);
    loop_timer_set(transfer->timer, transfer->deadline);
    DL_APPEND(http->transfers, transfer);
    http->sockets.awaited += !handler->data;
    sockets_add(&http->sockets, transfer->easy.handle);
    if (out)
        *out = transfer;
    return 0;
}

void http_disconnect(Http *http) {
    sockets_break_silent(&http->sockets, 0, NEVER);
}

uint64_t http_last_heard(const Http *http) {
    return http->sockets.last_heard;
}

static void open_on_loop(void *context) {
    Http *http = context;
    sockets_open(&http->sockets, http->loop, finish_ended_transfers, http);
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
