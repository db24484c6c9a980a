/* Owner chains, adoption and release. */
#include "sample.h"

SAMPLE_SUITE(owners);

static cJSON *put_set(const char *name, const char *owner) {
    return api_apply("{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: %s, ownerReferences: [%s]},"
                     " spec: {selector: {matchLabels: {a: b}},"
                     "  template: {metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: i}]}}}}",
                     name, owner);
}

static void put_pod(const char *name, const char *owner) {
    api_apply("{apiVersion: v1, kind: Pod, metadata: {name: %s, ownerReferences: [%s]},"
              " spec: {containers: [{name: c, image: i}]}}",
              name, owner);
}

Test(owners, a_pod_wakes_the_owner_of_its_set) {
    const cJSON *crew = put_crew("a", "size: 0"), *set = put_set("set", controlled_by(crew));
    sample_run();
    put_pod("through", controlled_by(set));
    await_status("a", "pods", 1);
    put_pod("direct", controlled_by(crew));
    await_status("a", "pods", 2);
    api_delete("Pod", "through");
    await_status("a", "pods", 1);
}

Test(owners, a_chain_is_followed_by_uid_group_and_controller_flag) {
    const char *crew = controlled_by(put_crew("a", "size: 0"));
    const char *earlier_set = controlled_by(put_set("set", crew));
    api_delete("StatefulSet", "set");
    const char *set = controlled_by(put_set("set", crew));
    put_pod("ours", set);
    put_pod("of-an-earlier-set", earlier_set);
    put_pod("of-another-group", text_replace(set, "apps/v1", "other.example/v1"));
    put_pod("not-controlled", text_replace(set, "true", "false"));
    put_pod("of-an-unowned-set", controlled_by(put_set("unowned", "")));
    put_pod("unowned", "");
    sample_run();
    cr_assert_str_eq(api_field("Crew", "a", "status.pods"), "1");
}

Test(owners, a_child_that_changes_hands_wakes_both_owners) {
    const char *a = controlled_by(put_crew("a", "size: 0")), *b = controlled_by(put_crew("b", "size: 0"));
    put_pod("pod", a);
    sample_run();
    await_status("a", "pods", 1);
    put_pod("pod", b);
    await_status("a", "pods", 0);
    await_status("b", "pods", 1);
}

Test(owners, only_a_free_matching_child_is_adopted_and_its_other_owners_stay) {
    const cJSON *stranger = api_apply("{apiVersion: v1, kind: Secret, metadata: {name: stranger}}");
    put_orphan("free", "a");
    api_patch("ConfigMap", "free", "{metadata: {ownerReferences: [%s]}}",
              text_replace(controlled_by(stranger), "true", "false"));
    put_orphan("taken", "a");
    api_patch("ConfigMap", "taken", "{metadata: {ownerReferences: [%s]}}", controlled_by(stranger));
    put_orphan("leaving", "a");
    api_patch("ConfigMap", "leaving", "{metadata: {finalizers: [a.b/hold]}}");
    api_delete("ConfigMap", "leaving");
    put_orphan("unrelated", "b");

    const cJSON *crew = put_crew("a", "size: 1");
    sample_run();
    cr_assert(
        api_matches("ConfigMap", "free", "{metadata: {ownerReferences: [{name: stranger}, %s]}}", controlled_by(crew)));
    cr_assert_eq(proxy_count(proxy, "WRITE", "*/configmaps*"), 1);
}

Test(owners, a_child_that_stops_matching_is_released_and_replaced) {
    put_crew("a", "size: 1");
    sample_run();
    api_patch("ConfigMap", "a-0", "{metadata: {labels: {crew: none}}}");
    EVENTUALLY(api_get("ConfigMap", "a-1"), "the child was not replaced");
    cr_assert_str_eq(api_field("ConfigMap", "a-0", "metadata.ownerReferences"), "");
}

Test(owners, an_owner_that_only_the_cache_still_shows_adopts_nothing) {
    put_crew("a", "size: 0, noStatus: true");
    Process *daemon = sample_run();
    proxy_lag_watches(proxy, "*/crews", NEVER);
    api_delete("Crew", "a");
    proxy_forget(proxy);
    put_orphan("free", "a");
    process_await(daemon, "so it gains no objects");
    proxy_lag_watches(proxy, "*/crews", 0);
    wait_until_idle(daemon);
    proxy_assert_no_writes(proxy);
}

static void take_first(UNUSED const Exchange *request, void *rival) {
    api_patch("ConfigMap", "free", "{metadata: {ownerReferences: [%s]}}", (const char *)rival);
}

Test(owners, a_rival_that_adopts_first_keeps_the_child) {
    const char *rival = controlled_by(api_apply("{apiVersion: v1, kind: Secret, metadata: {name: rival}}"));
    proxy_fault(proxy, .method = "PATCH", .path = "*/free", .nth = 1, .before = take_first, .context = (void *)rival);
    put_orphan("free", "a");
    put_crew("a", "size: 1");
    sample_start();
    EVENTUALLY(api_get("ConfigMap", "a-0"), "it did not make a child of its own");
    cr_assert(api_matches("ConfigMap", "free", "{metadata: {ownerReferences: [%s]}}", rival));
}
