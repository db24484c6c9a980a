/* The harness's own HTTP client: plain libcurl, so that it does not depend on the code under test. */
#pragma once

#include "base/buf.h"
#include <curl/curl.h>

typedef struct Fetch {
    const char *method; /* NULL is GET */
    const char *url;
    const char *ca_file, *token;
    const char *header; /* one more, "Name: value" */
    const char *body;
} Fetch;

/* Any thread. Returns the status, or 0 with the cause as the reply. The reply is in the current arena. */
int fetch(Fetch request, const char **reply);

/* Closes the connections that stay open, as a process must before it forks a child that makes requests. */
void fetch_disconnect(void);

/* A handle for loopback: HTTP/1.1 and no proxy, with the body appended to `body`. */
CURL *fetch_handle(const char *method, const char *url, const char *ca_file, Buf *body);
/* A libcurl callback that appends to a Buf. */
size_t fetch_collect(char *bytes, size_t size, size_t count, void *buf);
