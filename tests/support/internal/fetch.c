/* Blocking requests, one at a time, on connections that stay open between them. */
#include "support/internal/fetch.h"

#include "support/fixture.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static CURLSH *connections; /* lasts as long as the process */

size_t fetch_collect(char *bytes, size_t size, size_t count, void *buf) {
    buf_append(buf, bytes, size * count);
    return size * count;
}

CURL *fetch_handle(const char *method, const char *url, const char *ca_file, Buf *body) {
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, method);
    curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file);
    curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, fetch_collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, body);
    return curl;
}

void fetch_disconnect(void) {
    LOCK(&mutex);
    curl_share_cleanup(connections);
    connections = NULL;
}

int fetch(Fetch request, const char **reply) {
    LOCK(&mutex);
    if (!connections) {
        connections = curl_share_init();
        curl_share_setopt(connections, CURLSHOPT_SHARE, CURL_LOCK_DATA_CONNECT);
    }
    AUTO(buf_release) Buf body = {0};
    CURL *curl = fetch_handle(request.method, request.url, request.ca_file, &body);
    struct curl_slist *headers = request.header ? curl_slist_append(NULL, request.header) : NULL;
    if (request.token)
        headers = curl_slist_append(headers, arena_printf("Authorization: Bearer %s", request.token));
    curl_easy_setopt(curl, CURLOPT_SHARE, connections);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)(PATIENCE / SECOND));
    if (request.body)
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body);

    long status = 0;
    CURLcode result = curl_easy_perform(curl);
    if (result == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    if (reply)
        *reply = arena_strdup(result == CURLE_OK ? buf_text(&body) : curl_easy_strerror(result));
    return (int)status;
}
