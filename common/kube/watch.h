/* Follows a set of objects: a paged list in no order, then a watch. It resumes after a break, lists again when it must,
 * and never gives up. It stores nothing. Everything here is for the client's loop thread. */
#pragma once

#include "kube/client.h"

typedef struct Watch Watch;

typedef struct WatchTarget {
    const Kind *kind;
    const char *namespace; /* NULL is all */
    const char *label_selector, *field_selector;
    bool metadata_only;
    uint64_t timeout; /* each watch request lasts between this and twice this; 0 is 5 minutes */
} WatchTarget;

/* Only `object` is required. The text is valid during the call. A handler must not free the watch, and `object` and
 * `progress` must not start or cancel any call: set a timer or post to the loop instead. */
typedef struct WatchHandler {
    /* A list starts. It may be abandoned, and another begin. */
    void (*list_began)(void *context);
    /* A listed, added or changed object; or, with `deleted`, one that is gone or no longer selected. */
    void (*object)(void *context, JsonText object, bool deleted);
    /* The list is whole: what it did not show is gone. */
    void (*list_ended)(void *context);
    /* All changes up to this resourceVersion have been shown. */
    void (*progress)(void *context, const char *version);
    /* A try failed; another follows. */
    void (*failed)(void *context, int result, const Error *err);
    void *context;
    /* Whether to show a namespace's objects. Others are dropped once their namespace has been read. */
    bool (*wants)(void *context, const char *namespace);
} WatchHandler;

/* Copies both structs, but their strings must outlive the watch. */
Watch *watch_start(Kube *kube, const WatchTarget *target, const WatchHandler *handler);
void watch_free(Watch *watch); /* accepts NULL */
/* Drops what it is doing and lists afresh. */
void watch_relist(Watch *watch);
/* Ends a back-off at once. With `only_outage`, only one that an unreachable or failing server caused. */
void watch_retry(Watch *watch, bool only_outage);
/* Since when, on clock_now(), it has not been following the server; 0 while it is. */
uint64_t watch_stale_since(const Watch *watch);
