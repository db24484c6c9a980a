/* A fault proxy between a daemon and the API server. It speaks HTTP/1.1 over TLS, passes the sender's own token on,
 * and records every request. `method` and `path` are patterns, as for exchange_matches. */
#pragma once

#include "support/exchange.h"

typedef struct Proxy Proxy;

Proxy *proxy_start(void) ALLOCATES;
/* One before another server on loopback, such as a mock. That sees the sender's own Host header. */
Proxy *proxy_start_before(const char *url, const char *ca_file) ALLOCATES;
const char *proxy_url(const Proxy *proxy);
/* Its certificate, which is its own CA. */
const char *proxy_ca_file(const Proxy *proxy);
/* The path of a kubeconfig that leads through it. A NULL token is the administrator's. */
const char *proxy_kubeconfig(const Proxy *proxy, const char *token);

Exchanges proxy_requests(Proxy *proxy, const char *method, const char *path);
int proxy_count(Proxy *proxy, const char *method, const char *path);
/* Empties the record. */
void proxy_forget(Proxy *proxy);
/* Fails the test, and lists them, if the record holds any write but to a Lease. */
void proxy_assert_no_writes(Proxy *proxy);

/* Runs on the request's own thread, with a scratch arena, and may block. It must not use cr_assert. */
typedef void ProxyHook(const Exchange *request, void *context);
typedef bool ProxyFilter(const Exchange *request, void *context);

typedef struct Fault {
    /* Which requests. Counting starts when the fault is added. Of several faults, the oldest applies. */
    const char *method, *path;
    const char *containing; /* text in the query or the body */
    ProxyFilter *when;      /* asked once about each request that matches so far, one at a time */
    int nth;                /* the first match to strike, from 1 */
    int times;              /* how many to strike; 0 is one if `nth` is set, and otherwise all */

    /* What happens to them, in this order. With none of these, they are only counted. */
    ProxyHook *before;
    bool hold;         /* wait for proxy_lift, then go on, even if the sender has gone: a write that lands late */
    bool hang;         /* never forward or answer */
    bool drop;         /* close the connection without forwarding */
    bool lose_reply;   /* forward, then close the connection, or answer with `status` */
    ProxyHook *after;  /* the server has answered, and the sender does not know yet. Not for watches */
    int status;        /* answer with this instead of forwarding */
    const char *reply; /* its body; by default a Status with the usual reason */
    int retry_after;   /* seconds */
    void *context;     /* for the filter and the hooks */
} Fault;

typedef struct Rule Rule;

/* proxy_fault(proxy, .method = "POST", .path = "*secrets", .nth = 2, .status = 500) */
#define proxy_fault(proxy, ...) proxy_add((proxy), (Fault){__VA_ARGS__})
Rule *proxy_add(Proxy *proxy, Fault fault) ALLOCATES;
/* How many requests it has struck, counted on their arrival. */
int proxy_hits(const Rule *rule);
/* Ends the fault. Held requests go on, and hung ones are closed. */
void proxy_lift(Rule *rule);

/* Delays the events of open and future watches. NEVER holds them back, and 0 lets all through. */
void proxy_lag_watches(Proxy *proxy, const char *path, uint64_t delay);

/* These wait until a matching watch is open, and act on all that are. Events that were held back are lost. */

/* They stay open, and never send again. */
void proxy_silence_watches(Proxy *proxy, const char *path);
void proxy_cut_watches(Proxy *proxy, const char *path);
/* They break off halfway through their next event. */
void proxy_cut_watches_mid_line(Proxy *proxy, const char *path);
/* They send an ERROR event and end. Code 410 makes the client list again. */
void proxy_fail_watches(Proxy *proxy, const char *path, int code);
/* They send this line, and go on. */
void proxy_inject(Proxy *proxy, const char *path, const char *line);
