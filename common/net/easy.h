/* Turns an HttpRequest into the options of a libcurl easy handle.
 * For the HTTP client, and for code that speaks another protocol over a connection that libcurl makes. */
#pragma once

#include "net/http.h"
#include <curl/curl.h>

typedef struct Easy {
    CURL *handle;
    struct curl_slist *headers, *connect_to; /* libcurl does not copy these */
    bool tls_proxy;
    char detail[CURL_ERROR_SIZE];
} Easy;

/* It must not move afterwards. Release it after a failure too. */
int easy_prepare(Easy *easy, const HttpRequest *request, Error *err);
void easy_release(Easy *easy);

/* The proxy that the environment names for a scheme and host, or "" for none. libcurl applies NO_PROXY. */
const char *easy_default_proxy(const char *scheme, const char *host);
const char *easy_explain(const Easy *easy, CURLcode code);
/* The code that http_call documents for a failed transfer. */
int easy_result(CURLcode code, bool sent);
