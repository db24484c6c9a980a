/* The proxy's side towards the API server: one forwarded request, driven by the thread that serves it. */
#pragma once

#include "support/exchange.h"
#include "support/internal/fetch.h"

typedef struct Upstream {
    int status; /* 0 until the headers are whole */
    Buf headers, body;
    bool ended, broken;

    CURL *curl;
    struct curl_slist *request_headers;
    struct Line *line;
} Upstream;

/* `request` must outlive the result. */
Upstream *upstream_open(const Exchange *request, const char *server, const char *ca_file) ALLOCATES;
/* Waits a moment for more, and takes in what has come. */
void upstream_pump(Upstream *upstream);
void upstream_close(Upstream *upstream);
