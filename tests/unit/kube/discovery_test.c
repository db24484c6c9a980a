/* Discovery and its cache. */
#include "kube/discovery.h"
#include "samples.h"
#include "stub_server.h"

static StubServer *server;
static Discovery *discovery;
static const char *ship_plural; /* NULL until the kind is installed */
static Error error;

static MockReply answer(const Exchange *request, UNUSED void *context) {
    cJSON *body = NULL;
    if (text_equal(request->path, "/apis/example.com/v1") && ship_plural)
        body = json_make("{'resources': [{'name': %s, 'kind': 'Ship'}, {'name': 'docks/status', 'kind': 'Dock'},"
                         " {'name': %s, 'kind': 'Ship', 'namespaced': true, 'verbs': ['get', 'list']}]}",
                         arena_printf("%s/status", ship_plural), ship_plural);
    else if (text_equal(request->path, "/apis/example.com"))
        body = json_make("{'preferredVersion': {'groupVersion': 'example.com/v1'}}");
    else if (text_equal(request->path, "/version"))
        body = json_make("{'minor': '34+', 'gitVersion': 'v1.34.2-eks.1'}");
    else if (text_equal(request->path, "/apis/down.example.com/v1"))
        return (MockReply){.status = 503};
    return body ? (MockReply){.body = json_print(body)} : (MockReply){404, "404 page not found"};
}

static void setup(void) {
    test_setup();
    server = stub_server_start(answer);
    discovery = discovery_new(server->kube);
}

static void teardown(void) {
    discovery_free(discovery);
    test_teardown();
}

TestSuite(discovery, .init = setup, .fini = teardown);

static void install_ships(const char *plural) {
    LOCK(mock_mutex(server->mock));
    ship_plural = plural;
}

static const Resource *find_ships(void) {
    ARENA_SCOPE(scratch);
    const Resource *resource = NULL;
    int r = discovery_find(discovery, arena_strdup("example.com/v1"), arena_strdup("Ship"), &resource, &error);
    cr_assert_eq(r, 0, "%s", error.text);
    return resource;
}

Test(discovery, a_kind_installed_later_is_found_and_then_cached) {
    const Kind *kind;
    cr_expect_eq(discovery_kind(discovery, "example.com/v1", "Ship", &kind, &error), KUBE_NOT_SERVED);
    install_ships("fleet");
    const Resource *ships = find_ships();
    cr_expect(kind_is(&ships->kind, "example.com/v1", "Ship") && ships->kind.namespaced);
    EXPECT_TEXT(ships->kind.plural, "fleet");
    EXPECT_TEXT(strings_join(&ships->verbs, ","), "get,list");
    EXPECT_TEXT(strings_join(&ships->subresources, ","), "status");
    cr_expect_eq(find_ships(), ships);
    cr_expect_eq(mock_count(server->mock, NULL, NULL), 2);
}

Test(discovery, forgetting_keeps_old_results_valid_and_reuses_equal_ones) {
    install_ships("fleet");
    const Resource *old = find_ships();
    discovery_forget(discovery, "example.com/v1");
    cr_expect_eq(find_ships(), old);
    install_ships("ships");
    discovery_forget(discovery, "example.com/v1");
    EXPECT_TEXT(find_ships()->kind.plural, "ships");
    EXPECT_TEXT(old->kind.plural, "fleet");
}

Test(discovery, a_failing_group_is_not_taken_for_a_missing_one) {
    const Kind *kind;
    cr_expect_eq(discovery_kind(discovery, "down.example.com/v1", "Ship", &kind, &error), KUBE_SERVER_ERROR);
}

Test(discovery, a_malformed_api_version_reaches_no_url) {
    static const char *const rows[] = {NULL, "../v1", "a/v1/secrets", "v1?watch=1", "a/"};
    const Kind *kind;
    ARRAY_EACH(row, rows)
        expect_refusal(discovery_kind(discovery, *row, "Ship", &kind, &error), &error, "is not an apiVersion");
    cr_expect_eq(mock_count(server->mock, NULL, NULL), 0);
}

Test(discovery, reads_the_preferred_version_and_a_vendors_server_version) {
    const char *preferred = NULL;
    cr_expect_eq(discovery_preferred_version(discovery, "example.com", &preferred, &error), 0);
    EXPECT_TEXT(preferred, "example.com/v1");
    cr_expect_eq(discovery_preferred_version(discovery, "example.org", &preferred, &error), KUBE_NOT_SERVED);
    ServerVersion version;
    cr_assert_eq(discovery_server_version(discovery, &version, &error), 0);
    cr_expect(version.major == 1 && version.minor == 34 && version.patch == 2);
}
