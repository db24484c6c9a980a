/* How Events are sent when the server misbehaves. */
#include "kube/events.h"
#include "samples.h"
#include "stub_server.h"

PLAIN_SUITE(recorder);

static StubServer *server;
static Recorder *recorder;
static const MockReply *script; /* the first replies; later ones succeed */
static size_t script_size, answered;

static MockReply answer(UNUSED const Exchange *request, UNUSED void *context) {
    return answered < script_size ? script[answered++] : (MockReply){.body = "{}"};
}

static void free_recorder(UNUSED void *context) {
    recorder_free(recorder);
    recorder = NULL;
}

static void start(const MockReply *replies, size_t count) {
    script = replies;
    script_size = count;
    server = stub_server_start(answer);
    recorder = recorder_new(server->kube, "test");
    test_at_end(END_PROCESSES, free_recorder, NULL);
}

static void add(const WriteGuard *guard, const char *pod) {
    recorder_add(recorder, guard, (ObjectRef){&kind_pod, "team", pod, "uid"}, EVENT_NORMAL, "Why", "message");
}

static Exchanges await_requests(int count) {
    EVENTUALLY(mock_count(server->mock, NULL, NULL) >= count && !recorder_busy(recorder, 0), "too few requests");
    return mock_requests(server->mock, NULL, NULL);
}

static const char *field(const Exchange *request, const char *path) {
    return json_string(sample_tree(request->body), path);
}

Test(recorder, a_repeat_of_an_expired_event_creates_it_again) {
    static const MockReply replies[] = {
        {.body = "{}"},
        {404, "{\"kind\": \"Status\", \"code\": 404, \"reason\": \"NotFound\", \"details\": {\"name\": \"a\"}}"},
    };
    start(replies, COUNT(replies));
    add(NULL, "a");
    await_requests(1);
    add(NULL, "a");
    const Exchange *requests = await_requests(3).items;
    cr_expect(exchange_matches(&requests[1], "PATCH", "/api/v1/namespaces/team/events/a.*"));
    cr_expect(exchange_matches(&requests[2], "POST", "/api/v1/namespaces/team/events"));
    cr_expect_eq(json_int(sample_tree(requests[2].body), "count", 0), 2);
}

Test(recorder, a_lost_reply_is_retried_under_the_same_name_and_a_refusal_is_not) {
    static const MockReply replies[] = {{.drop = true}, {.status = 403}};
    start(replies, COUNT(replies));
    add(NULL, "a");
    add(NULL, "b");
    const Exchange *requests = await_requests(3).items;
    EXPECT_TEXT(field(&requests[1], "metadata.name"), field(&requests[0], "metadata.name"));
    EXPECT_TEXT(field(&requests[2], "involvedObject.name"), "b");
}

// NOLINTNEXTLINE(readability-non-const-parameter): WriteGuard fixes the signature
static int refuse(UNUSED const WriteGuard *guard, UNUSED uint64_t *deadline, Error *err) {
    return error_set(err, -ECANCELED, "no grant");
}

Test(recorder, an_event_without_a_grant_is_dropped) {
    start(NULL, 0);
    add(&(WriteGuard){.check = refuse}, "a");
    add(NULL, "b");
    EXPECT_TEXT(field(await_requests(1).items, "involvedObject.name"), "b");
}

/* On the loop, so that nothing is sent meanwhile. */
static void flood(UNUSED void *context) {
    for (int i = 0; i < 1100; i++)
        add(NULL, arena_printf("pod-%d", i));
}

Test(recorder, what_exceeds_the_queue_is_dropped) {
    start(NULL, 0);
    loop_call(server->loop, flood, NULL);
    await_requests(1000);
    add(NULL, "last");
    EXPECT_TEXT(field(&await_requests(1001).items[1000], "involvedObject.name"), "last");
}

static void add_and_free(void *context) {
    add(NULL, "b");
    free_recorder(context);
}

Test(recorder, a_hung_write_keeps_its_shard_busy_and_does_not_hold_up_freeing) {
    static const MockReply replies[] = {{.hang = true}};
    start(replies, COUNT(replies));
    add(&(WriteGuard){.shard = 3}, "a");
    await_requests(1);
    cr_expect(recorder_busy(recorder, 3));
    loop_call(server->loop, add_and_free, NULL);
}
