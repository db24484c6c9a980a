#include "etcd/reply.h"

#include "base/text.h"
#include <ctype.h>

enum { SWITCHING_PROTOCOLS = 101 };

/* Each of these two returns the end of the body, or 0, or an error. */
static int read_chunks(const char *bytes, size_t at, size_t size, HttpReply *out, Error *err) {
    AUTO(buf_release) Buf body = {0};
    for (;;) {
        const char *line_end = memmem(bytes + at, size - at, "\r\n", 2);
        if (!line_end)
            return 0;
        unsigned long length = isxdigit((unsigned char)bytes[at]) ? strtoul(bytes + at, NULL, 16) : ULONG_MAX;
        if (length > REPLY_LIMIT)
            return error_set(err, -EBADMSG, "the reply has a malformed chunk");
        at = (size_t)(line_end - bytes);
        if (length == 0)
            break;
        if (size - at < length + 4)
            return 0;
        buf_append(&body, bytes + at + 2, length);
        at += length + 4;
    }
    const char *trailers_end = memmem(bytes + at, size - at, "\r\n\r\n", 4);
    if (!trailers_end)
        return 0;
    out->body = arena_copy(buf_text(&body), body.size);
    out->size = body.size;
    return (int)(trailers_end + 4 - bytes);
}

static int read_body(const char *bytes, size_t at, size_t size, bool closed, HttpReply *out, Error *err) {
    if (out->status == SWITCHING_PROTOCOLS)
        return (int)at;
    if (strcasecmp(text_or(http_header(out, "Transfer-Encoding"), ""), "chunked") == 0)
        return read_chunks(bytes, at, size, out, err);
    const char *stated = http_header(out, "Content-Length");
    int64_t length = (int64_t)(size - at);
    if (stated && (!text_to_int(stated, &length) || length < 0 || length > REPLY_LIMIT))
        return error_set(err, -EBADMSG, "the reply has a bad Content-Length");
    if (stated ? size - at < (size_t)length : !closed)
        return 0;
    out->size = (size_t)length;
    out->body = arena_copy(bytes + at, out->size);
    return (int)(at + out->size);
}

int reply_parse(const char *bytes, size_t size, bool closed, HttpReply *out, Error *err) {
    const char *head_end = memmem(bytes, MIN(size, REPLY_HEAD_LIMIT), "\r\n\r\n", 4);
    if (size > REPLY_LIMIT || (!head_end && size >= REPLY_HEAD_LIMIT))
        return error_set(err, -EFBIG, "the reply is too long");
    int r = 0;
    if (head_end) {
        const char *head = arena_copy(bytes, (size_t)(head_end + 2 - bytes));
        const char *rest = text_after(head, "HTTP/1."), *headers = strchr(head, '\n');
        if (!rest || !headers || strlen(rest) < 5 || rest[1] != ' ' || strspn(rest + 2, "0123456789") != 3)
            return error_set(err, -EBADMSG, "the reply is not HTTP");
        *out = (HttpReply){.status = (int)strtol(rest + 2, NULL, 10), .headers = headers + 1, .body = ""};
        r = read_body(bytes, (size_t)(head_end + 4 - bytes), size, closed, out, err);
    }
    return r == 0 && closed ? error_set(err, -EBADMSG, "the connection closed before the reply was whole") : r;
}
