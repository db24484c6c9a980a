/* Every credential that these tests plant holds MARK. They search for it as it is, and in base64 at any offset. */
#pragma once

#include "base/text.h"
#include "support/harness.h"

#define MARK "Canary7Qx"
#define MARKED(what) MARK "-" what
#define LOUDEST "-v=10"

/* Searches for this too: a part of credentials that a daemon makes itself. */
void search_also(const char *text);
/* The first line of `text` that holds a credential, or NULL. */
const char *find_leak(const char *text);

/* Each of these fails the test at a leak, and goes on. */
void search_log(const Process *process);
/* Those of a running process and of its children. */
void search_arguments(const Process *process);
/* Its log, arguments, metrics and probes. */
void search_daemon(Process *daemon);
/* Every Event and status that was ever sent through the proxy, and each URL. */
void search_writes(Proxy *proxy);

/* An error that quotes the request's headers and body, wherever one of our clients looks for a message. */
MockReply echo(const Exchange *request, void *unused);
