/* Forwards requests with libcurl. Idle connections are kept for as long as the test's process lives. */
#include "support/internal/upstream.h"

#include "base/text.h"
#include "support/internal/server.h"
#include <utlist.h>

/* A multi handle, which holds one connection. */
typedef struct Line {
    CURLM *multi;
    struct Line *next;
} Line;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static Line *idle_lines;

static Line *take_line(void) {
    LOCK(&mutex);
    Line *line = idle_lines;
    if (line) {
        idle_lines = line->next;
        return line;
    }
    line = heap_alloc(sizeof *line);
    line->multi = curl_multi_init();
    return line;
}

Upstream *upstream_open(const Exchange *request, const char *server, const char *ca_file) {
    Upstream *upstream = heap_alloc(sizeof *upstream);
    upstream->request_headers = curl_slist_append(NULL, "Expect:");
    Strings headers = strings_split(request->headers, '\n');
    VEC_EACH(header, &headers) {
        if (**header && (!header_is_local(*header) || text_after(*header, "Host:")))
            upstream->request_headers = curl_slist_append(upstream->request_headers, *header);
    }
    const char *url = arena_printf("%s%s%s%s", server, request->path, *request->query ? "?" : "", request->query);
    CURL *curl = upstream->curl = fetch_handle(request->method, url, ca_file, &upstream->body);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, upstream->request_headers);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, fetch_collect);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, &upstream->headers);
    if (request->body_size > 0) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, (long)request->body_size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body);
    }
    upstream->line = take_line();
    curl_multi_add_handle(upstream->line->multi, curl);
    return upstream;
}

void upstream_pump(Upstream *upstream) {
    int count;
    CURLM *multi = upstream->line->multi;
    curl_multi_poll(multi, NULL, 0, 20, NULL);
    curl_multi_perform(multi, &count);
    const CURLMsg *message = curl_multi_info_read(multi, &count);
    if (message) {
        upstream->ended = true;
        upstream->broken = message->data.result != CURLE_OK;
    }
    if (!upstream->status && text_ends_with(buf_text(&upstream->headers), "\r\n\r\n")) {
        long status = 0;
        curl_easy_getinfo(upstream->curl, CURLINFO_RESPONSE_CODE, &status);
        upstream->status = (int)status;
    }
}

void upstream_close(Upstream *upstream) {
    curl_multi_remove_handle(upstream->line->multi, upstream->curl);
    curl_easy_cleanup(upstream->curl);
    curl_slist_free_all(upstream->request_headers);
    buf_release(&upstream->headers);
    buf_release(&upstream->body);
    LOCK(&mutex);
    LL_PREPEND(idle_lines, upstream->line);
    free(upstream);
}
