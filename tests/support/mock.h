/* A loopback HTTP or HTTPS server that stands in for a service which cannot be installed, and records its requests. */
#pragma once

#include "support/exchange.h"

typedef struct Mock Mock;

typedef struct MockReply {
    int status;          /* 0 is 200 */
    const char *body;    /* text; NULL is empty */
    const char *headers; /* "Name: value" lines; the Content-Type defaults to JSON */
    bool hang;           /* never answer */
    bool drop;           /* close the connection instead */
} MockReply;

/* Runs on a thread of the server, one call at a time, with a scratch arena. It must not use cr_assert.
 * Keep `context` off the stack: a request may come just after the test has returned. */
typedef MockReply MockHandler(const Exchange *request, void *context);

Mock *mock_start(MockHandler *handler, void *context) ALLOCATES;
/* With a new self-signed certificate for 127.0.0.1 and localhost. */
Mock *mock_start_tls(MockHandler *handler, void *context) ALLOCATES;
/* With no trailing slash. */
const char *mock_url(const Mock *mock);
const char *mock_ca_file(const Mock *mock);

/* The patterns are those of exchange_matches. */
Exchanges mock_requests(Mock *mock, const char *method, const char *path);
int mock_count(Mock *mock, const char *method, const char *path);

/* Keeps the handler out while the test changes what it reads: LOCK(mock_mutex(mock)). */
pthread_mutex_t *mock_mutex(Mock *mock);
