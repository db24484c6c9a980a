#include "runtime/expect.h"

#include "sample.h"

static const WatchSpec pods = {&kind_pod, .label_selector = "app=web"};
static Informer *informer;
static Expectation *expected;

static void setup(void) {
    test_setup();
    cr_assert_eq(informer_new(&pods, NULL, 1, 0, &informer, NULL), 0);
    informer->version = 10;
}

static void teardown(void) {
    expect_free(expected);
    cache_free(informer->cache);
    test_teardown();
}

TestSuite(expect, .init = setup, .fini = teardown);

static cJSON *pod(const char *app, const char *version) {
    return json_make("{'metadata': {'namespace': 'n', 'name': 'p', 'uid': 'u', 'resourceVersion': %s,"
                     " 'labels': {'app': %s}}}",
                     version, app);
}

static void wrote(KubeVerb verb, int result, const cJSON *reply) {
    expect_write(&expected, informer, &(KubeRequest){verb, &kind_pod, "n", "p"}, result,
                 &(KubeReply){.body = text_of(reply ? reply : json_make("{}")), .unknown = result == -ETIMEDOUT});
}

static void cache_shows(const cJSON *object) {
    stored_release(cache_put(informer->cache, sample(&pods, object)));
}

static bool behind(void) {
    expect_prune(&expected);
    return expect_behind(expected, informer);
}

Test(expect, a_write_is_awaited_until_the_cache_reaches_its_version) {
    wrote(KUBE_CREATE, 0, pod("web", "100"));
    informer->version = 99;
    cr_assert(behind());
    cr_assert_gt(expect_deadline(expected), 0);
    informer->version = 100;
    cr_assert_not(behind());
}

Test(expect, a_watch_that_is_catching_up_is_awaited_longer_but_not_for_ever) {
    wrote(KUBE_CREATE, 0, pod("web", "100"));
    uint64_t written = expect_deadline(expected) - EXPECT_PATIENCE;
    informer->advanced_at = written + 20 * SECOND;
    cr_assert_eq(expect_deadline(expected), written + 20 * SECOND + EXPECT_PATIENCE);
    informer->advanced_at = written + 10 * EXPECT_LONGEST_LAG;
    cr_assert_eq(expect_deadline(expected), written + EXPECT_LONGEST_LAG + EXPECT_PATIENCE);
}

Test(expect, only_a_list_begun_after_the_write_stands_in_for_its_version) {
    informer->lists_begun = 1;
    wrote(KUBE_CREATE, 0, pod("web", "100"));
    informer->list_done = 1;
    cr_assert(behind());
    informer->list_done = informer->lists_begun = 2;
    cr_assert_not(behind());
}

Test(expect, a_write_that_the_watch_will_never_show_is_not_awaited) {
    wrote(KUBE_CREATE, 0, pod("db", "100"));
    wrote(KUBE_CREATE, KUBE_FORBIDDEN, NULL);
    cr_assert_not(behind());
}

Test(expect, a_write_that_takes_an_object_out_of_the_selection_is_awaited) {
    cache_shows(pod("web", "5"));
    wrote(KUBE_MERGE_PATCH, 0, pod("db", "100"));
    cr_assert(behind());
}

Test(expect, a_delete_is_awaited_until_the_object_is_dying) {
    cJSON *object = pod("web", "5");
    cache_shows(object);
    wrote(KUBE_DELETE, 0, NULL);
    informer->version = 1000;
    cr_assert(behind());
    json_set_string(object, "metadata.deletionTimestamp", "2020-01-01T00:00:00Z");
    cache_shows(object);
    cr_assert_not(behind());
}

Test(expect, removing_the_last_finalizer_is_awaited_until_the_object_is_gone) {
    cJSON *object = pod("web", "5");
    json_set_string(object, "metadata.deletionTimestamp", "2020-01-01T00:00:00Z");
    cache_shows(object);
    wrote(KUBE_MERGE_PATCH, 0, object);
    cr_assert(behind());
    stored_release(cache_remove(informer->cache, "n", "p"));
    cr_assert_not(behind());
}

Test(expect, an_unknown_outcome_is_read_from_the_server_until_the_cache_has_caught_up_with_that) {
    wrote(KUBE_CREATE, -ETIMEDOUT, NULL);
    informer->version = 50;
    cr_assert(behind());
    cr_assert_eq(expect_deadline(expected), 0, "there is nothing to wait for");
    expect_read(&expected, informer, 60);
    cr_assert(behind());
    informer->version = 60;
    cr_assert_not(behind());
}
