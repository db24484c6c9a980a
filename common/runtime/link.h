/* One end of the socket pair between the supervisor and a child. It never blocks. Of each type, at most one message
 * waits to be sent: a newer one replaces it. So a peer that stops reading costs bounded memory, and then gets the
 * latest state. Everything here is for the loop's thread. */
#pragma once

#include "net/loop.h"
#include "runtime/message.h"

/* In a child's environment: the number of its end's descriptor. */
#define LINK_VARIABLE "WATCHBILL_SUPERVISOR_FD"

typedef struct Link Link;

/* Neither may free the link, and neither is called from within link_send. */
typedef struct LinkHandler {
    void (*received)(void *context, const Message *message);
    /* Called once, and last. `result` is -EBADMSG after a malformed message, and -EPIPE when the peer is gone. */
    void (*closed)(void *context, int result, const Error *err);
    void *context;
} LinkHandler;

/* Takes `fd`, also when it fails. */
int link_new(Loop *loop, int fd, const LinkHandler *handler, Link **out, Error *err);
/* Both accept NULL. */
void link_free(Link *link);
void link_send(Link *link, const Message *message);
