/* Where connections go, and what is stored in the services. */
#include "world.h"

#include "phases/policy_rules.h"
#include "servers/dial.h"
#include "servers/rest.h"
#include "support/mock.h"

PLAIN_SUITE(servers);

Test(servers, only_a_short_name_is_qualified) {
    static const char *const rows[][2] = {
        {"https://c-region:30888/v1?a=b", "https://c-region.ns.svc:30888/v1?a=b"},
        {"http://c-region", "http://c-region.ns.svc"},
        {"http://minio.other:9000/", "http://minio.other:9000/"},
        {"http://[::1]:80/", "http://[::1]:80/"},
        {"http://localhost/", "http://localhost/"},
    };
    ARRAY_EACH(row, rows)
        cr_expect_str_eq(qualified_url((*row)[0], "ns"), (*row)[1]);
}

Test(servers, the_first_matching_redirect_applies_as_in_curl) {
    static const char *const rows[][2] = {
        {"DB:3306:a:1", "a 1"},    {"db:1:a:1 ::b:", "b 3306"}, {":3306::2 ::c:3", "db 2"},
        {"other::a:1", "db 3306"}, {"::[::1]:4", "::1 4"},
    };
    ARRAY_EACH(row, rows) {
        Strings rules = strings_split((*row)[0], ' ');
        Address address = redirected((Address){"db", 3306}, &rules);
        cr_expect_str_eq(arena_printf("%s %d", address.host, address.port), (*row)[1]);
    }
    static const char *const malformed[] = {"", "a:1:b", "a:x:b:1", "a:1:b:70000", "a:1:b:1:2", "[::1:1:b:1"};
    ARRAY_EACH(text, malformed)
        cr_expect_eq(redirect_parse(*text, &(Redirect){0}, NULL), -EINVAL, "%s", *text);
}

static MockReply quote_request(const Exchange *request, UNUSED void *context) {
    return (MockReply){400, json_print(json_make("{'details': %s}", request->body))};
}

Test(servers, an_error_keeps_a_servers_words_but_no_secret_that_it_quotes) {
    Loop *loop;
    Error err;
    cr_assert_eq(loop_new("io", &loop, NULL), 0);
    Session session = {"token", json_print(json_make("{'image': %s}", mock_url(mock_start(quote_request, NULL))))};
    Site site = {model_of("{}", NULL, NULL), .http = http_new(loop), .session = &session};
    const cJSON *body = yaml("{config: {storage_driver: s3, s3_secret_key: hush, user: {password: hush2}}}");
    cr_expect_eq(rest_call(&site, "image", "POST", "/config", body, NULL, &err), -EIO);
    cr_expect(strstr(err.text, "storage_driver") && !strstr(err.text, "hush"), "%s", err.text);
    http_free(site.http);
    loop_free(loop);
}

typedef struct Gathered {
    Arena arena;
    cJSON *policies;
} Gathered;

static int gather(void *context, const cJSON *policy, UNUSED Error *err) {
    Gathered *gathered = context;
    ARENA_USE(&gathered->arena);
    json_set_member(gathered->policies, json_string(policy, "name"), json_copy(policy));
    return 0;
}

Test(servers, policies_have_their_names_scopes_and_rules) {
    static const char *const rows[][2] = {
        {"sysadmin.scope", "system"},
        {"sysadmin.rules", "{'*': allow}"},
        {"project-viewer.rules", "{'*': {'*': {'*': deny, get: allow, list: allow}}}"},
        {"domain-storage-admin", "{name: domain-storage-admin, scope: domain, rules: {compute: {storages: allow}}}"},
        {"notify-admin.scope", "system"},
        {"project-oss-editor.rules.compute.buckets", "{'*': allow, create: deny, delete: deny, perform: {'*': allow, "
                                                     "purge: deny, clone: deny, upload: deny, delete: deny}}"},
        {"sys-server-admin.rules.compute.isolated_devices", "{'*': deny, get: allow, list: allow}"},
        {"domain-dashboard.rules.identity.projects", "{'*': deny, list: allow}"},
        {"sys-secadmin.rules.compute.servers.get", "{'*': allow, vnc: deny}"},
        {"normal-user.scope", "project"},
    };
    Gathered gathered = {.policies = json_make("{}")};
    cr_assert_eq(policies_each(gather, &gathered, NULL), 0);
    cr_expect_eq(cJSON_GetArraySize(gathered.policies), 169);
    cr_expect_null(json_get(gathered.policies, "project-storage-admin"));
    ARRAY_EACH(row, rows)
        cr_expect(json_equal(json_get(gathered.policies, (*row)[0]), yaml("%s", (*row)[1])), "%s", (*row)[0]);
    arena_release(&gathered.arena);
}
