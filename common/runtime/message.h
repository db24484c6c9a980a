/* The messages between the supervisor and a child, as bytes. Pure functions.
 * A frame is its type and its payload's size, then the payload. Every number is 64 bits, little-endian. */
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "runtime/grants.h"

enum { MESSAGE_PROTOCOL = 1, MESSAGE_SIZE_LIMIT = 8 << 20 };

typedef enum MessageType {
    /* To the supervisor. */
    MESSAGE_HELLO = 1, /* shards; the first message, and the one that carries the protocol's number */
    MESSAGE_STANDING,  /* standing */
    MESSAGE_HEARTBEAT, /* ready, and a line of text on the daemon's state */
    MESSAGE_METRICS,   /* text */
    /* To the child. */
    MESSAGE_GRANTS, /* grants */
    MESSAGE_ASK_HEARTBEAT,
    MESSAGE_ASK_METRICS,
} MessageType;

typedef struct Message {
    MessageType type;
    unsigned shards; /* how many Leases to campaign for; 0 when the daemon wants no election */
    bool ready;
    Standing standing;
    Grants grants;
    const char *text; /* not followed by a NUL */
    size_t size;
} Message;

void message_encode(const Message *message, Buf *out);
/* Reads the frame at the start of `bytes`, into which `out->text` then points. Returns the frame's size, 0 while it is
 * incomplete, or -EBADMSG. */
int message_decode(const char *bytes, size_t size, Message *out, Error *err);
