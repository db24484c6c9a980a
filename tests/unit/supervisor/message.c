/* The messages between the supervisor and a child, and the link that carries them. */
#include "runtime/link.h"
#include "support/fixture.h"
#include <stdatomic.h>
#include <sys/socket.h>

PLAIN_SUITE(messages);

static const Message samples[] = {
    {MESSAGE_HELLO, .shards = 64},
    {MESSAGE_STANDING, .standing = {true, UINT64_MAX, 5}},
    {MESSAGE_HEARTBEAT, .ready = true, .text = "a\0b", .size = 3},
    {MESSAGE_METRICS},
    {MESSAGE_GRANTS, .grants = {9, {[63] = {1, 2, NEVER}}}},
    {MESSAGE_ASK_HEARTBEAT},
    {MESSAGE_ASK_METRICS},
};

Test(messages, each_reads_back_once_it_is_whole) {
    ARRAY_EACH(sample, samples) {
        AUTO(buf_release) Buf frame = {0};
        Message got;
        message_encode(sample, &frame);
        int early = 0;
        for (size_t size = 0; size < frame.size; size++)
            early |= message_decode(arena_copy(frame.data, size), size, &got, NULL);
        cr_expect_eq(early, 0);
        cr_assert_eq(message_decode(frame.data, frame.size, &got, NULL), (int)frame.size);
        cr_expect(got.type == sample->type && got.shards == sample->shards && got.ready == sample->ready);
        cr_expect(got.standing.able == sample->standing.able && got.standing.serial == sample->standing.serial &&
                  got.standing.busy == sample->standing.busy);
        cr_expect(memcmp(&got.grants, &sample->grants, sizeof got.grants) == 0);
        cr_expect(got.size == sample->size && (!got.size || memcmp(got.text, sample->text, got.size) == 0));
    }
}

Test(messages, a_damaged_one_is_refused_or_reads_as_exactly_its_bytes) {
    unsigned short seed[3] = {1};
    unsigned refused = 0;
    for (int round = 0; round < 20000; round++) {
        AUTO(buf_release) Buf frame = {0}, again = {0};
        message_encode(&samples[round % COUNT(samples)], &frame);
        frame.data[(size_t)nrand48(seed) % MIN(frame.size, 40)] = (char)(nrand48(seed) % 9);
        Message got;
        int size = message_decode(frame.data, frame.size, &got, NULL);
        refused += size < 0;
        if (size <= 0)
            continue;
        message_encode(&got, &again);
        if (again.size != (size_t)size || memcmp(again.data, frame.data, again.size) != 0)
            test_fail("round %d was misread", round);
    }
    cr_expect_gt(refused, 0);
}

enum { FLOOD = 10000 };

typedef struct Pair {
    Loop *loop;
    int fds[2];
    Link *links[2];
    atomic_int received, serial;
} Pair;

static void on_message(void *context, const Message *message) {
    Pair *pair = context;
    pair->received++;
    pair->serial = (int)message->grants.serial;
}

static void on_closed(UNUSED void *context, UNUSED int result, const Error *err) {
    test_fail("%s", err->text);
}

static void flood_then_listen(void *context) {
    Pair *pair = context;
    LinkHandler handler = {on_message, on_closed, pair};
    link_new(pair->loop, pair->fds[0], &handler, &pair->links[0], NULL);
    for (uint64_t serial = 1; serial <= FLOOD; serial++)
        link_send(pair->links[0], &(Message){MESSAGE_GRANTS, .grants = {serial}});
    link_new(pair->loop, pair->fds[1], &handler, &pair->links[1], NULL);
}

static void free_links(void *context) {
    Pair *pair = context;
    ARRAY_EACH(link, pair->links)
        link_free(*link);
}

Test(messages, a_peer_that_does_not_read_blocks_nobody_and_gets_the_latest_in_the_end) {
    Pair pair = {0};
    cr_assert_eq(loop_new("test", &pair.loop, NULL), 0);
    cr_assert_eq(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair.fds), 0);
    loop_call(pair.loop, flood_then_listen, &pair);
    EVENTUALLY(pair.serial == FLOOD, "the last to come was %d", pair.serial);
    cr_expect_lt(pair.received, FLOOD);
    loop_call(pair.loop, free_links, &pair);
    loop_free(pair.loop);
}
