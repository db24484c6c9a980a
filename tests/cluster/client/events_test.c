/* Events, as the server stores them and kubectl shows them. */
#include "client.h"

#include "kube/events.h"

static Proxy *proxy;
static Recorder *recorder;
static ObjectRef map;

static void end_recorder(UNUSED void *context) {
    recorder_free(recorder);
}

static void setup(void) {
    cluster_setup();
    proxy = proxy_start();
    recorder = recorder_new(client_through(proxy), "tester");
    test_at_end(END_PROCESSES, end_recorder, NULL);
    map = object_ref(&kind_config_map, put_map("map", ""));
}

TestSuite(events, .init = setup, .fini = cluster_teardown);

static void record(ObjectRef object, const char *reason) {
    recorder_add(recorder, &(WriteGuard){0}, object, EVENT_WARNING, reason, "the tide is out");
}

static const cJSON *await_count(const char *reason, int count) {
    const cJSON *event;
    EVENTUALLY(json_int(event = api_event("ConfigMap", "map", reason), "count", 0) == count, "%s",
               exchanges_describe(proxy_requests(proxy, NULL, NULL)));
    return event;
}

Test(events, kubectl_describe_shows_an_event) {
    record(map, "Aground");
    cr_assert(json_contains(await_count("Aground", 1), yaml("{type: Warning, source: {component: tester}}")));
    cr_assert_not_null(strstr(kubectl("describe", "configmap", "map"), "the tide is out"));
}

Test(events, a_repeat_raises_the_count_even_after_the_event_has_expired) {
    record(map, "Aground");
    await_count("Aground", 1);
    record(map, "Aground");
    const cJSON *event = await_count("Aground", 2);
    cr_assert_eq(api_count("Event", "default", NULL), 1);

    api_delete("Event", json_string(event, "metadata.name"));
    record(map, "Aground");
    await_count("Aground", 3);
}

Test(events, one_about_a_cluster_scoped_object_is_stored_in_default) {
    const cJSON *role = api_apply("{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole,"
                                  " metadata: {name: 'odd:Name'}}");
    record(object_ref(&kind_cluster_role, role), "Aground");
    EVENTUALLY(api_event("ClusterRole", "default/odd:Name", "Aground"), "%s",
               exchanges_describe(proxy_requests(proxy, NULL, NULL)));
}

Test(events, a_lost_reply_makes_no_second_event) {
    proxy_fault(proxy, .method = "POST", .nth = 1, .lose_reply = true);
    record(map, "Aground");
    record(map, "Afloat");
    await_count("Afloat", 1);
    await_count("Aground", 1);
    cr_assert_eq(api_count("Event", "default", NULL), 2);
}

Test(events, a_refused_event_holds_up_no_other) {
    proxy_fault(proxy, .containing = "Aground", .status = 403);
    record(map, "Aground");
    record(map, "Afloat");
    await_count("Afloat", 1);
}
