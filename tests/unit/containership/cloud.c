/* The cloud client's settings and URLs, and its calls against a mock. */
#include "containership/cloud.h"
#include "base/text.h"
#include "support/fixture.h"
#include "support/mock.h"

PLAIN_SUITE(cloud);

#define KEY "the-cluster-key"

static void set(const char *suffix, const char *value) {
    cr_assert_eq(setenv(arena_printf("CONTAINERSHIP_CLOUD_%s", suffix), value, 1), 0);
}

static void set_working_environment(void) {
    set("ORGANIZATION_ID", "org");
    set("CLUSTER_ID", "cl");
    set("CLUSTER_API_KEY", KEY "\r\n");
    set("API_BASE_URL", "https://127.0.0.1:8443/prefix/");
    set("AUTH_BASE_URL", "");
    set("PROVISION_BASE_URL", "");
    set("SYNC_INTERVAL_SEC", "");
}

Test(cloud, a_service_is_off_until_its_base_url_is_set) {
    set_working_environment();
    Cloud cloud;
    cr_assert_eq(cloud_from_environment(&cloud, NULL), 0);
    cr_expect_str_eq(cloud.base_urls[CLOUD_API], "https://127.0.0.1:8443/prefix");
    cr_expect_str_eq(cloud.key, KEY);
    cr_expect_eq(cloud.sync_interval, 30 * SECOND);
    cr_expect_not(cloud_has(&cloud, CLOUD_AUTH));
    Error err;
    cr_expect_eq(cloud_call(NULL, &cloud, &(CloudRequest){CLOUD_PROVISION, .path = "/x"}, NULL, &err), -ENOTCONN);
    cr_expect_str_eq(err.text, "CONTAINERSHIP_CLOUD_PROVISION_BASE_URL is not set");
}

Test(cloud, a_bad_setting_is_named_and_no_credential_is_quoted) {
    static const struct {
        const char *suffix, *value;
    } rows[] = {
        {"API_BASE_URL", "127.0.0.1"},
        {"API_BASE_URL", "https://"},
        {"API_BASE_URL", "https://127.0.0.1:port"},
        {"AUTH_BASE_URL", "file:///etc"},
        {"PROVISION_BASE_URL", "https://me:" KEY "@127.0.0.1"},
        {"PROVISION_BASE_URL", "https://127.0.0.1?key=" KEY},
        {"CLUSTER_API_KEY", KEY "\nOther: header"},
        {"CLUSTER_API_KEY", ""},
        {"CLUSTER_ID", " "},
        {"SYNC_INTERVAL_SEC", "0"},
        {"SYNC_INTERVAL_SEC", "-5"},
        {"SYNC_INTERVAL_SEC", "soon"},
    };
    ARRAY_EACH(row, rows) {
        set_working_environment();
        set(row->suffix, row->value);
        Cloud cloud;
        Error err;
        cr_assert_eq(cloud_from_environment(&cloud, &err), -EINVAL, "%s=%s", row->suffix, row->value);
        cr_expect(strstr(err.text, row->suffix) && !strstr(err.text, KEY), "%s", err.text);
    }
}

Test(cloud, a_bare_interval_is_seconds) {
    static const struct {
        const char *text;
        uint64_t usec;
    } rows[] = {{"15", 15 * SECOND}, {"0.5", 500 * MSEC}, {"15s", 15 * SECOND}, {"2m", 2 * MINUTE}};
    ARRAY_EACH(row, rows) {
        uint64_t usec = 0;
        cr_expect(cloud_parse_interval(row->text, &usec, NULL) == 0 && usec == row->usec, "%s", row->text);
    }
}

Test(cloud, values_stay_inside_their_part_of_the_url) {
    Cloud cloud = {.organization = "o/1", .cluster = "{}", .base_urls[CLOUD_API] = "http://127.0.0.1"};
    CloudRequest request = {.path = CLOUD_CLUSTER "/plugins/{}?previous_version={}", .values = {"a/../b?c#d"}};
    const char *url;
    cr_assert_eq(cloud_url(&cloud, &request, &url, NULL), 0);
    cr_expect_str_eq(url, "http://127.0.0.1/v3/organizations/o%2F1/clusters/%7B%7D/plugins/a%2F..%2Fb%3Fc%23d"
                          "?previous_version=");
    const char *refused[] = {NULL, "", ".", "..", arena_printf("%*d", CLOUD_VALUE_LIMIT + 1, 1)};
    ARRAY_EACH(id, refused) {
        request.values[0] = *id;
        cr_expect_eq(cloud_url(&cloud, &request, &url, NULL), -EINVAL);
    }
}

static MockReply answer(const Exchange *request, UNUSED void *context) {
    const char *last = strrchr(request->path, '/') + 1;
    int64_t status;
    if (text_to_int(last, &status))
        return (MockReply){.status = (int)status, .body = exchange_header(request, "Authorization")};
    if (text_equal(last, "drop"))
        return (MockReply){.drop = true};
    return (MockReply){.body = text_equal(last, "html") ? "<html>" : text_equal(last, "null") ? "null" : "[1, 2, 3]"};
}

typedef struct Client {
    Mock *mock;
    Cloud cloud;
    Loop *loop;
    Http *http;
} Client;

static void client_stop(void *context) {
    Client *client = context;
    http_free(client->http);
    loop_free(client->loop);
}

static Client *client_start(void) {
    Client *client = arena_alloc(sizeof *client);
    client->mock = mock_start(answer, NULL);
    client->cloud = (Cloud){"org", "cl", KEY, .base_urls = {mock_url(client->mock), mock_url(client->mock)}};
    cr_assert_eq(loop_new("io", &client->loop, NULL), 0);
    client->http = http_new(client->loop);
    test_at_end(END_PROCESSES, client_stop, client);
    return client;
}

Test(cloud, a_request_carries_the_key_or_the_callers_own_token) {
    Client *client = client_start();
    CloudRequest put = {.method = "PUT", .path = CLOUD_ORGANIZATION "/users", .body = json_make("{'a': 1}")};
    cJSON *list;
    cr_assert_eq(cloud_list(client->http, &client->cloud, &put, &list, NULL), 0);
    cr_expect_eq(cJSON_GetArraySize(list), 3);
    const Exchange *seen = mock_requests(client->mock, "PUT", "/v3/organizations/org/users").items;
    cr_expect_str_eq(exchange_header(seen, "Authorization"), "JWT " KEY);
    cr_expect_str_eq(seen->body, "{\"a\":1}");

    CloudRequest check = {CLOUD_AUTH, .path = "/authenticate", .authorization = "Bearer theirs"};
    cr_assert_eq(cloud_call(client->http, &client->cloud, &check, NULL, NULL), 0);
    cr_expect_str_eq(exchange_header(mock_requests(client->mock, "GET", "/v3/authenticate").items, "Authorization"),
                     "Bearer theirs");
}

Test(cloud, a_failure_names_the_url_and_never_the_key) {
    static const struct {
        const char *last;
        size_t limit;
        int code;
        const char *says;
    } rows[] = {
        {"401", 0, -EACCES, "check CONTAINERSHIP_CLOUD_CLUSTER_API_KEY"},
        {"404", 0, -ENOENT, "answered 404"},
        {"302", 0, -EIO, "redirects are not followed"},
        {"503", 0, -EIO, "answered 503"},
        {"200", 0, -EBADMSG, "not JSON"},
        {"html", 0, -EBADMSG, "not JSON"},
        {"null", 0, -EBADMSG, "not a JSON array"},
        {"list", 4, -EFBIG, "limit of 4 bytes"},
        {"drop", 0, -ECONNRESET, "no answer"},
    };
    Client *client = client_start();
    ARRAY_EACH(row, rows) {
        CloudRequest request = {.path = "/{}", .values = {row->last}, .reply_limit = row->limit};
        cJSON *list;
        Error err;
        cr_assert_eq(cloud_list(client->http, &client->cloud, &request, &list, &err), row->code, "%s", row->last);
        cr_expect(text_after(err.text, arena_printf("GET %s/v3/%s: ", mock_url(client->mock), row->last)) &&
                      strstr(err.text, row->says) && !strstr(err.text, KEY),
                  "%s", err.text);
    }
}
