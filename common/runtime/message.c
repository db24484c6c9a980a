/* Encodes and decodes the messages between the supervisor and a child. One function lists each message's fields for
 * both directions, so the two cannot disagree. */
#include "runtime/message.h"

#include <endian.h>
#include <inttypes.h>

enum { HEADER_SIZE = 2 * sizeof(uint64_t) };

/* Writes to `out` if that is set, and otherwise reads. */
typedef struct Codec {
    Buf *out;
    const char *next, *end;
    bool malformed;
    uint64_t protocol;
} Codec;

/* Writes `value` and returns it, or returns the next number, which must not be above `limit`. */
static uint64_t code_number(Codec *codec, uint64_t value, uint64_t limit) {
    uint64_t wire = htole64(value);
    if (codec->out) {
        buf_append(codec->out, &wire, sizeof wire);
        return value;
    }
    if ((size_t)(codec->end - codec->next) >= sizeof wire) {
        memcpy(&wire, codec->next, sizeof wire);
        codec->next += sizeof wire;
        if (le64toh(wire) <= limit)
            return le64toh(wire);
    }
    codec->malformed = true;
    return 0;
}

static void code_field(Codec *codec, uint64_t *field) {
    *field = code_number(codec, *field, UINT64_MAX);
}

static void code_text(Codec *codec, Message *message) {
    if (!codec->out) {
        message->text = codec->next;
        message->size = (size_t)(codec->end - codec->next);
        codec->next = codec->end;
    } else if (message->size > 0) {
        buf_append(codec->out, message->text, message->size);
    }
}

static void code_payload(Codec *codec, Message *message) {
    switch (message->type) {
    case MESSAGE_HELLO:
        code_field(codec, &codec->protocol);
        message->shards = (unsigned)code_number(codec, message->shards, SHARD_LIMIT);
        break;
    case MESSAGE_STANDING:
        message->standing.able = code_number(codec, message->standing.able, 1);
        code_field(codec, &message->standing.serial);
        code_field(codec, &message->standing.busy);
        break;
    case MESSAGE_HEARTBEAT:
        message->ready = code_number(codec, message->ready, 1);
        code_text(codec, message);
        break;
    case MESSAGE_METRICS:
        code_text(codec, message);
        break;
    case MESSAGE_GRANTS:
        code_field(codec, &message->grants.serial);
        ARRAY_EACH(grant, message->grants.shards) {
            code_field(codec, &grant->epoch);
            code_field(codec, &grant->deadline);
            code_field(codec, &grant->expiry);
        }
        break;
    case MESSAGE_ASK_HEARTBEAT:
    case MESSAGE_ASK_METRICS:
        break;
    }
}

void message_encode(const Message *message, Buf *out) {
    AUTO(buf_release) Buf payload = {0};
    Message copy = *message;
    code_payload(&(Codec){.out = &payload, .protocol = MESSAGE_PROTOCOL}, &copy);
    Codec header = {.out = out};
    code_number(&header, message->type, UINT64_MAX);
    code_number(&header, payload.size, UINT64_MAX);
    buf_append(out, buf_text(&payload), payload.size);
}

int message_decode(const char *bytes, size_t size, Message *out, Error *err) {
    if (size < HEADER_SIZE)
        return 0;
    Codec codec = {.next = bytes, .end = bytes + size, .protocol = MESSAGE_PROTOCOL};
    uint64_t type = code_number(&codec, 0, MESSAGE_ASK_METRICS);
    uint64_t payload_size = code_number(&codec, 0, MESSAGE_SIZE_LIMIT);
    if (codec.malformed || type == 0)
        return error_set(err, -EBADMSG, "a message is of an unknown type, or larger than %d bytes", MESSAGE_SIZE_LIMIT);
    if (size - HEADER_SIZE < payload_size)
        return 0;
    codec.end = codec.next + payload_size;
    *out = (Message){.type = (MessageType)type};
    code_payload(&codec, out);
    if (codec.protocol != MESSAGE_PROTOCOL)
        return error_set(err, -EBADMSG, "it speaks protocol %" PRIu64 ", not %d; install programs of one release",
                         codec.protocol, MESSAGE_PROTOCOL);
    if (codec.malformed || codec.next != codec.end)
        return error_set(err, -EBADMSG, "a message of type %d is malformed", (int)type);
    return (int)(HEADER_SIZE + payload_size);
}
