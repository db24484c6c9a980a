/* Unary gRPC calls over libcurl, and as much of protobuf as their messages use: integers and strings. */
#include "etcd/members.h"

#include "base/clock.h"
#include "base/text.h"

enum { WIRE_VARINT = 0, WIRE_BYTES = 2, FRAME_HEADER = 5, REPLY_LIMIT = 1 << 20, GRPC_OUT_OF_RANGE = 11 };

typedef struct Bytes {
    const char *start;
    size_t size;
} Bytes;

typedef struct Field {
    uint64_t number, value;
    Bytes bytes;
} Field;

static bool take_varint(Bytes *in, uint64_t *value) {
    *value = 0;
    for (unsigned shift = 0; in->size > 0 && shift < 64; shift += 7) {
        unsigned char byte = *in->start++;
        in->size--;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

/* At the end or at a malformed field it returns false, and leaves `in` as it was. */
static bool take_field(Bytes *in, Field *field) {
    Bytes rest = *in;
    uint64_t tag;
    *field = (Field){0};
    if (!take_varint(&rest, &tag) || !take_varint(&rest, &field->value))
        return false;
    field->number = tag >> 3;
    if ((tag & 7) == WIRE_BYTES && field->value <= rest.size) {
        field->bytes = (Bytes){rest.start, field->value};
        rest = (Bytes){rest.start + field->value, rest.size - field->value};
    } else if ((tag & 7) != WIRE_VARINT) {
        return false;
    }
    *in = rest;
    return true;
}

static Field find_field(Bytes message, uint64_t number) {
    Field field;
    while (take_field(&message, &field))
        if (field.number == number)
            return field;
    return (Field){0};
}

static void put_varint(Buf *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        buf_append(out, &(unsigned char){(value & 0x7f) | 0x80}, 1);
    buf_append(out, &(unsigned char){value}, 1);
}

static void put_number(Buf *out, unsigned number, uint64_t value) {
    put_varint(out, number << 3 | WIRE_VARINT);
    put_varint(out, value);
}

bool etcd_members_decode(const char *bytes, size_t size, EtcdMembers *out) {
    enum { LIST_MEMBER = 2, MEMBER_ID = 1, MEMBER_NAME = 2, MEMBER_PEER_URL = 3, MEMBER_LEARNER = 5 };
    Bytes message = {bytes, size};
    Field field;
    *out = (EtcdMembers){0};
    while (take_field(&message, &field)) {
        if (field.number != LIST_MEMBER)
            continue;
        Bytes url = find_field(field.bytes, MEMBER_PEER_URL).bytes;
        const char *peer_url = url.size ? arena_copy(url.start, url.size) : "", *host = strstr(peer_url, "://");
        if (!host)
            return false;
        host += strlen("://");
        VEC_PUSH(out, (EtcdMember){find_field(field.bytes, MEMBER_ID).value, arena_copy(host, strcspn(host, ".:")),
                                   peer_url, find_field(field.bytes, MEMBER_LEARNER).value != 0,
                                   find_field(field.bytes, MEMBER_NAME).bytes.size > 0});
    }
    return message.size == 0 && out->count > 0;
}

/* A call with `reply` only reads. */
static int call(const EtcdServer *server, const char *method, const Buf *message, Bytes *reply, Error *err) {
    AUTO(buf_release) Buf frame = {0};
    size_t size = message ? message->size : 0;
    buf_append(&frame, (unsigned char[FRAME_HEADER]){0, size >> 24, size >> 16, size >> 8, size}, FRAME_HEADER);
    if (message)
        buf_append(&frame, message->data, size);
    HttpRequest request = {"POST",
                           arena_printf("%s/etcdserverpb.%s", server->url, method),
                           .body = frame.data,
                           .body_size = frame.size,
                           .route = server->route,
                           .timeout = 5 * SECOND,
                           .reply_limit = REPLY_LIMIT,
                           .read_only = reply != NULL,
                           .http2_only = true};
    VEC_PUSH(&request.headers, "Content-Type: application/grpc");
    VEC_PUSH(&request.headers, "TE: trailers");
    HttpReply answer;
    int r = http_call(server->http, &request, &answer, err);
    if (r == -ECONNREFUSED || r == -ETIMEDOUT)
        return error_set(err, r, "etcd at %s does not answer", server->url);
    if (r < 0)
        return error_wrap(err, r, "etcd at %s", server->url);
    int64_t status = -1;
    text_to_int(text_or(http_header(&answer, "grpc-status"), ""), &status);
    if (status != 0 || answer.size < FRAME_HEADER)
        return error_set(err, status == GRPC_OUT_OF_RANGE ? -ERANGE : -EIO, "etcd at %s: %s: %s", server->url, method,
                         text_cut(text_or(http_header(&answer, "grpc-message"), "no gRPC reply"), 200));
    if (reply)
        *reply = (Bytes){answer.body + FRAME_HEADER, answer.size - FRAME_HEADER};
    return 0;
}

static int call_with_number(const EtcdServer *server, const char *method, uint64_t value, Error *err) {
    AUTO(buf_release) Buf message = {0};
    put_number(&message, 1, value);
    return call(server, method, &message, NULL, err);
}

int etcd_list(const EtcdServer *server, EtcdMembers *out, Error *err) {
    Bytes reply = {0};
    int r = call(server, "Cluster/MemberList", NULL, &reply, err);
    if (r == 0 && !etcd_members_decode(reply.start, reply.size, out))
        return error_set(err, -EBADMSG, "etcd at %s sent a malformed list of members", server->url);
    return r;
}

int etcd_add_learner(const EtcdServer *server, const char *peer_url, Error *err) {
    AUTO(buf_release) Buf message = {0};
    put_varint(&message, 1 << 3 | WIRE_BYTES);
    put_varint(&message, strlen(peer_url));
    buf_puts(&message, peer_url);
    put_number(&message, 2, true);
    return call(server, "Cluster/MemberAdd", &message, NULL, err);
}

int etcd_promote(const EtcdServer *server, uint64_t id, Error *err) {
    return call_with_number(server, "Cluster/MemberPromote", id, err);
}

int etcd_remove(const EtcdServer *server, uint64_t id, Error *err) {
    return call_with_number(server, "Cluster/MemberRemove", id, err);
}

int etcd_shrink(const EtcdServer *server, uint64_t limit, Error *err) {
    enum { STATUS_HEADER = 1, STATUS_SIZE = 3, HEADER_REVISION = 3 };
    Bytes status = {0};
    int r = call(server, "Maintenance/Status", NULL, &status, err);
    if (r < 0 || find_field(status, STATUS_SIZE).value <= limit)
        return r;
    AUTO(buf_release) Buf message = {0};
    put_number(&message, 1, find_field(find_field(status, STATUS_HEADER).bytes, HEADER_REVISION).value);
    put_number(&message, 2, true); /* answer only once the old revisions are gone */
    r = call(server, "KV/Compact", &message, NULL, err);
    if (r == 0 || r == -ERANGE) /* it was compacted already */
        r = call(server, "Maintenance/Defragment", NULL, NULL, err);
    return r ?: 1;
}
