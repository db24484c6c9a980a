/* Which Event an occurrence becomes. */
#include "kube/event_ledger.h"
#include "kube/names.h"
#include "samples.h"

static EventLedger ledger;

static void teardown(void) {
    event_ledger_release(&ledger);
    test_teardown();
}

TestSuite(event_ledger, .init = test_setup, .fini = teardown);

static cJSON *note(const char *uid, EventType type, const char *message, int64_t time) {
    return event_ledger_note(&ledger,
                             &(Occurrence){"tappd", {&kind_pod, "team", "a", uid}, type, "Why", message, time});
}

static bool same_event(const cJSON *a, const cJSON *b) {
    return text_equal(json_string(a, "metadata.name"), json_string(b, "metadata.name"));
}

Test(event_ledger, a_repeat_raises_the_count_of_the_same_event) {
    const cJSON *first = note("1", EVENT_WARNING, "m", 1), *repeat = note("1", EVENT_WARNING, "m", 2);
    cr_expect(same_event(first, repeat));
    cr_expect(json_contains(
        repeat,
        sample_tree("{metadata: {namespace: team}, involvedObject: {apiVersion: v1, kind: Pod, namespace: team,"
                    " name: a, uid: '1'}, type: Warning, reason: Why, message: m, source: {component: tappd},"
                    " count: 2, firstTimestamp: '1970-01-01T00:00:01Z', lastTimestamp: '1970-01-01T00:00:02Z'}")));
    cr_expect_not(same_event(first, note("2", EVENT_WARNING, "m", 2)), "a new object of the same name");
}

Test(event_ledger, an_object_gets_a_burst_and_then_one_every_five_minutes) {
    for (int i = 0; i < 25; i++)
        cr_assert_not_null(note("1", EVENT_NORMAL, "m", 1000));
    cr_expect_null(note("1", EVENT_NORMAL, "m", 1299));
    cr_expect_not_null(note("1", EVENT_WARNING, "m", 1299));
    cr_expect_not_null(note("2", EVENT_NORMAL, "m", 1299));
    cr_expect_eq(json_int(note("1", EVENT_NORMAL, "m", 1300), "count", 0), 27, "dropped repeats still count");
    cr_expect_null(note("1", EVENT_NORMAL, "m", 1300));
}

Test(event_ledger, similar_messages_are_merged_until_they_pause) {
    for (int i = 1; i < 10; i++)
        EXPECT_TEXT(json_string(note("1", EVENT_NORMAL, arena_printf("%d", i), 1), "message"), arena_printf("%d", i));
    const cJSON *tenth = note("1", EVENT_NORMAL, "10", 1), *next = note("1", EVENT_NORMAL, "11", 1);
    cr_expect(same_event(tenth, next));
    EXPECT_TEXT(json_string(next, "message"), "(combined from similar events): 11");
    EXPECT_TEXT(json_string(note("1", EVENT_NORMAL, "12", 602), "message"), "12");
}

Test(event_ledger, any_cluster_scoped_object_gets_a_valid_event_in_default) {
    ObjectRef role = {&kind_cluster_role, NULL, arena_printf("system:%0246d", 0), "1"};
    const cJSON *event =
        event_ledger_note(&ledger, &(Occurrence){"tappd", role, .message = arena_printf("%05000d", 0)});
    EXPECT_TEXT(json_string(event, "metadata.namespace"), "default");
    cr_expect_null(json_get(event, "involvedObject.namespace"));
    cr_expect_eq(name_check_subdomain(json_string(event, "metadata.name"), NULL), 0);
    cr_expect_eq(strlen(json_string(event, "message")), EVENT_MESSAGE_LIMIT);
}

Test(event_ledger, memory_is_bounded_and_busy_objects_are_remembered) {
    const cJSON *first = note("busy", EVENT_NORMAL, "m", 0);
    for (int i = 1; i <= 2000; i++) {
        ARENA_SCOPE(scratch);
        note(arena_printf("%d", i), EVENT_NORMAL, "m", i);
        if (i % 500 == 0)
            cr_expect(same_event(first, note("busy", EVENT_NORMAL, "m", i)));
    }
    cr_expect_eq(event_ledger_size(&ledger), EVENT_MEMO_LIMIT);
}
