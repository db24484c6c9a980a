/* All of a connection's work is done in turn(), which also frees it. The other functions note a wish and ask for a
 * turn, so a transfer's handler may call any of them. */
#include "net/h2.h"

#include "base/clock.h"
#include "net/h2_streams.h"
#include "net/wire.h"
#include <utlist.h>

#define GATHER_EACH (MSEC / 4)
#define GATHER_LIMIT (10 * MSEC)
enum { GATHER_FROM = 8, USUAL_STREAM_LIMIT = 100, READ_SIZE = 16 << 10, READS_IN_A_TURN = 32 };

typedef struct H2Connection {
    H2Pool *pool;
    Wire wire;
    H2Streams streams;
    Buf output;
    Timer *next_turn;
    struct H2Connection *next;
} H2Connection;

static void ask_for_turn(const H2Connection *connection) {
    loop_timer_set(connection->next_turn, 0);
}

static void close_connection(H2Connection *connection) {
    LL_DELETE(connection->pool->connections, connection);
    wire_close(&connection->wire);
    h2_streams_close(&connection->streams);
    loop_timer_free(connection->next_turn);
    buf_release(&connection->output);
    free(connection);
}

/* Waking up costs more than a reply does. So with many awaited, they gather for a moment between reads. A few requests
 * are never delayed. */
static void receive(H2Connection *connection) {
    Wire *wire = &connection->wire;
    for (int reads = 0; wire->readable && wire->result == 0 && reads < READS_IN_A_TURN; reads++) {
        char bytes[READ_SIZE];
        size_t size = wire_read(wire, bytes, sizeof bytes);
        if (size > 0)
            wire->result = h2_streams_input(&connection->streams, bytes, size, &wire->error);
        else if (connection->streams.awaited >= GATHER_FROM)
            wire_rest(wire, clock_now() + MIN(connection->streams.awaited * GATHER_EACH, GATHER_LIMIT));
    }
    if (wire->readable)
        ask_for_turn(connection);
    if (connection->streams.limit)
        connection->pool->stream_limit = connection->streams.limit;
}

static void transmit(H2Connection *connection) {
    Wire *wire = &connection->wire;
    Buf *output = &connection->output;
    while (wire->result == 0) {
        if (output->size == 0)
            wire->result = h2_streams_output(&connection->streams, output, &wire->error);
        size_t sent = output->size > 0 ? wire_write(wire, output->data, output->size) : 0;
        if (sent == 0)
            break;
        buf_consume(output, sent);
    }
    if (output->size == 0)
        buf_release(output);
}

/* A request that was waiting on a connection which had stood can try another. */
static void fail_streams(const H2Connection *connection) {
    const Wire *wire = &connection->wire;
    for (H2Stream *stream = connection->streams.all; stream; stream = stream->next)
        h2_stream_fail(stream, wire->open && !stream->transfer->sent ? -EAGAIN : wire->result, wire->error.text);
}

static bool finish_one(const H2Connection *connection) {
    H2Stream *stream;
    DL_SEARCH_SCALAR(connection->streams.all, stream, ended, true);
    if (stream)
        transfer_finish(stream->transfer, stream->transfer->refusal);
    return stream != NULL;
}

static bool is_usable(const H2Connection *connection) {
    return connection->wire.result == 0 && h2_streams_welcome(&connection->streams);
}

static void turn(void *context) {
    H2Connection *connection = context;
    Wire *wire = &connection->wire;
    if (wire->open && !wire->speaks_h2) {
        connection->pool->unusable = true;
        wire->result = error_set(&wire->error, -EAGAIN, "the server does not speak HTTP/2");
    }
    if (wire->open) {
        receive(connection);
        transmit(connection);
    }
    if (wire->result < 0)
        fail_streams(connection);
    while (finish_one(connection))
        continue;
    if (connection->streams.count == 0 && !(wire->open && is_usable(connection)))
        close_connection(connection);
}

static int dial(H2Pool *pool, const HttpRequest *request, H2Connection **out, Error *err) {
    H2Connection *connection = heap_alloc(sizeof *connection);
    connection->pool = pool;
    connection->next_turn = loop_timer_new(pool->sockets->loop, turn, connection);
    LL_APPEND(pool->connections, connection);
    int r = wire_dial(&connection->wire, pool->sockets, request, turn, connection, err);
    if (r >= 0)
        r = h2_streams_open(&connection->streams, err);
    if (r < 0)
        close_connection(connection);
    else
        *out = connection;
    pool->unusable = r == -ENOTSUP;
    return r;
}

int h2_add(H2Pool *pool, HttpTransfer *transfer, const HttpRequest *request, Error *err) {
    if (pool->unusable)
        return -ENOTSUP;
    H2Connection *connection = pool->connections;
    while (connection &&
           !(is_usable(connection) && connection->streams.count < (pool->stream_limit ?: USUAL_STREAM_LIMIT)))
        connection = connection->next;
    int r = connection ? 0 : dial(pool, request, &connection, err);
    if (r < 0)
        return r;
    transfer->stream = h2_streams_add(&connection->streams, transfer, request);
    transfer->stream->connection = connection;
    ask_for_turn(connection);
    return 0;
}

void h2_remove(HttpTransfer *transfer) {
    H2Connection *connection = transfer->stream->connection;
    if (!transfer->stream->closed)
        ask_for_turn(connection);
    h2_streams_remove(&connection->streams, transfer->stream);
    transfer->stream = NULL;
}

static void break_connection(H2Connection *connection) {
    Wire *wire = &connection->wire;
    if (wire->result == 0)
        wire->result = error_set(&wire->error, wire->open ? -ECONNRESET : -EAGAIN, "the connection was given up");
    ask_for_turn(connection);
}

void h2_break_silent(const HttpTransfer *transfer, uint64_t since) {
    H2Connection *connection = transfer->stream->connection;
    if (connection->wire.open && connection->wire.last_heard <= since)
        break_connection(connection);
}

void h2_break_all(H2Pool *pool) {
    for (H2Connection *connection = pool->connections; connection; connection = connection->next)
        break_connection(connection);
}

void h2_close(H2Pool *pool) {
    while (pool->connections)
        close_connection(pool->connections);
}
