#include "net/easy.h"

#include "base/text.h"
#include <arpa/inet.h>

enum { CONNECT_TIMEOUT_MS = 10000, UPLOAD_BUFFER = 16384, HTTP_PORT = 80 };

static void url_release(CURLU **url) {
    curl_url_cleanup(*url);
}

static const char *url_part(CURLU *url, CURLUPart part) {
    char *text = NULL;
    curl_url_get(url, part, &text, part == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0);
    const char *copy = arena_strdup(text ? text : "");
    curl_free(text);
    return copy;
}

static bool is_loopback(const char *host) {
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) == 1)
        return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
    return strcasecmp(host, "localhost") == 0 || text_equal(host, "[::1]");
}

const char *easy_default_proxy(const char *scheme, const char *host) {
    if (is_loopback(host))
        return "";
    if (text_equal(scheme, "https"))
        return text_or(getenv("HTTPS_PROXY"), text_or(getenv("https_proxy"), ""));
    return text_or(getenv("HTTP_PROXY"), text_or(getenv("http_proxy"), ""));
}

static void set_blob(CURL *handle, CURLoption option, const char *pem) {
    struct curl_blob blob = {.data = (void *)pem, .len = strlen(pem), .flags = CURL_BLOB_COPY};
    curl_easy_setopt(handle, option, &blob);
}

static void set_trust(CURL *handle, const HttpRoute *route) {
    if (route->ca || route->insecure) { /* else the system's roots stay trusted, and are loaded */
        curl_easy_setopt(handle, CURLOPT_CAINFO, NULL);
        curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    }
    if (route->ca)
        set_blob(handle, CURLOPT_CAINFO_BLOB, route->ca);
    if (route->insecure) {
        curl_easy_setopt(handle, CURLOPT_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(handle, CURLOPT_SSL_VERIFYHOST, 0L);
    }
    if (route->certificate && route->key) {
        set_blob(handle, CURLOPT_SSLCERT_BLOB, route->certificate);
        set_blob(handle, CURLOPT_SSLKEY_BLOB, route->key);
    }
}

/* Reads a proxy's URL as kubectl does, where libcurl would differ. */
static void set_proxy(Easy *easy, const HttpRoute *route, const char *proxy) {
    CURL *handle = easy->handle;
    const char *scheme_end = strstr(proxy, "://");
    if (strncasecmp(proxy, "socks5://", strlen("socks5://")) == 0) /* the proxy resolves the name */
        proxy = arena_printf("socks5h%s", scheme_end);
    else if (!scheme_end || strncasecmp(proxy, "http://", strlen("http://")) == 0) /* unless the URL names a port */
        curl_easy_setopt(handle, CURLOPT_PROXYPORT, (long)HTTP_PORT);
    curl_easy_setopt(handle, CURLOPT_PROXY, proxy);
    if (route->proxy)
        curl_easy_setopt(handle, CURLOPT_NOPROXY, "");
    easy->tls_proxy = strncasecmp(proxy, "https://", strlen("https://")) == 0;
    if (!easy->tls_proxy)
        return;
    if (route->ca) /* beside the system's roots */
        set_blob(handle, CURLOPT_PROXY_CAINFO_BLOB, route->ca);
    if (route->insecure) {
        curl_easy_setopt(handle, CURLOPT_PROXY_SSL_VERIFYPEER, 0L);
        curl_easy_setopt(handle, CURLOPT_PROXY_SSL_VERIFYHOST, 0L);
    }
}

static int set_destination(Easy *easy, const HttpRequest *request, Error *err) {
    const HttpRoute *route = &request->route;
    AUTO(url_release) CURLU *url = curl_url();
    CURLUcode code = curl_url_set(url, CURLUPART_URL, text_or(request->url, ""), CURLU_PATH_AS_IS);
    if (code != CURLUE_OK)
        return error_set(err, -EINVAL, "not a valid http or https URL: %s", curl_url_strerror(code));
    const char *host = url_part(url, CURLUPART_HOST), *scheme = url_part(url, CURLUPART_SCHEME);

    set_proxy(easy, route, route->proxy ? route->proxy : easy_default_proxy(scheme, host));
    /* Only TLS negotiates HTTP/2. Waiting for it elsewhere would queue requests behind a slow one. */
    curl_easy_setopt(easy->handle, CURLOPT_PIPEWAIT, (long)text_equal(scheme, "https"));
    if (request->http2_only && text_equal(scheme, "http")) {
        /* libcurl 7.88 fails on a second request over such a connection. */
        curl_easy_setopt(easy->handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE);
        curl_easy_setopt(easy->handle, CURLOPT_FRESH_CONNECT, 1L);
        curl_easy_setopt(easy->handle, CURLOPT_FORBID_REUSE, 1L);
    }

    VEC_EACH(rule, &route->connect_to)
        easy->connect_to = curl_slist_append(easy->connect_to, *rule);
    const char *target = request->url;
    if (!text_empty(route->server_name)) {
        const char *port = url_part(url, CURLUPART_PORT), *name = route->server_name;
        if (curl_url_set(url, CURLUPART_HOST, strchr(name, ':') ? arena_printf("[%s]", name) : name, 0) != CURLUE_OK)
            return error_set(err, -EINVAL, "the TLS server name \"%s\" is not a host name", name);
        easy->connect_to = curl_slist_append(easy->connect_to, arena_printf("::%s:%s", host, port));
        easy->headers = curl_slist_append(easy->headers, arena_printf("Host: %s:%s", host, port));
        target = url_part(url, CURLUPART_URL);
    }
    curl_easy_setopt(easy->handle, CURLOPT_URL, target);
    curl_easy_setopt(easy->handle, CURLOPT_CONNECT_TO, easy->connect_to);
    return 0;
}

static void set_headers(Easy *easy, const HttpRequest *request) {
    size_t size = 0;
    VEC_EACH(header, &request->headers) {
        easy->headers = curl_slist_append(easy->headers, *header);
        size += strlen(*header);
    }
    /* Over HTTP/1.1 with TLS, libcurl stalls on a GET whose headers far exceed this buffer. */
    curl_easy_setopt(easy->handle, CURLOPT_UPLOAD_BUFFERSIZE, (long)(UPLOAD_BUFFER + size));
    if (request->body && !request->aws_sigv4) /* which would sign the empty header */
        easy->headers = curl_slist_append(easy->headers, "Expect:");
    curl_easy_setopt(easy->handle, CURLOPT_HTTPHEADER, easy->headers);
}

static void set_method(CURL *handle, const HttpRequest *request) {
    const char *method = text_or(request->method, "GET");
    if (request->body || text_equal(method, "POST") || text_equal(method, "PUT")) {
        const char *body = request->body ? request->body : "";
        curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE_LARGE,
                         (curl_off_t)(request->body_size ? request->body_size : strlen(body)));
        curl_easy_setopt(handle, CURLOPT_COPYPOSTFIELDS, body);
    }
    if (text_equal(method, "HEAD"))
        curl_easy_setopt(handle, CURLOPT_NOBODY, 1L);
    else
        curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, method);
}

int easy_prepare(Easy *easy, const HttpRequest *request, Error *err) {
    ARENA_SCOPE(scratch);
    CURL *handle = easy->handle = curl_easy_init();
    if (!handle)
        return error_set(err, -ENOMEM, "libcurl could not start a transfer");
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, easy->detail);
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT_MS, (long)CONNECT_TIMEOUT_MS);
    curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "watchbill/" WATCHBILL_VERSION);
    if (request->user) {
        curl_easy_setopt(handle, CURLOPT_USERNAME, request->user);
        curl_easy_setopt(handle, CURLOPT_PASSWORD, text_or(request->password, ""));
    }
    if (request->aws_sigv4)
        curl_easy_setopt(handle, CURLOPT_AWS_SIGV4, request->aws_sigv4);
    set_trust(handle, &request->route);
    set_method(handle, request);
    int r = set_destination(easy, request, err);
    if (r >= 0)
        set_headers(easy, request);
    return r;
}

void easy_release(Easy *easy) {
    curl_easy_cleanup(easy->handle);
    curl_slist_free_all(easy->headers);
    curl_slist_free_all(easy->connect_to);
    *easy = (Easy){0};
}

const char *easy_explain(const Easy *easy, CURLcode code) {
    return text_or(easy->detail, curl_easy_strerror(code));
}

int easy_result(CURLcode code, bool sent) {
    switch (code) {
    case CURLE_OPERATION_TIMEDOUT:
        return -ETIMEDOUT;
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
        return sent ? -ECONNRESET : -EINVAL;
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CACERT_BADFILE:
        return -EPROTO;
    default:
        return sent ? -ECONNRESET : -ECONNREFUSED;
    }
}
