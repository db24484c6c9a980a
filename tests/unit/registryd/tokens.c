/* ECR's request and reply, and when a token is renewed. Nothing here is sent. */
#include "samples.h"
#include "token_plan.h"

PLAIN_SUITE(tokens);

enum { NOON = 1704196800 /* 2024-01-02T12:00:00Z */, HOURS = 3600 };

Test(tokens, a_stored_token_is_renewed_before_it_expires_or_when_the_key_changes) {
    static const struct {
        const char *why;
        int64_t lifetime, age;
        const char *minted_with;
        TokenStep step;
    } rows[] = {
        {"just before the last hour", 12 * HOURS, 11 * HOURS - 1, "s", TOKEN_WAIT},
        {"the last hour", 12 * HOURS, 11 * HOURS, "s", TOKEN_MINT},
        {"long expired", 12 * HOURS, 99 * HOURS, "s", TOKEN_MINT},
        {"a short life, before its middle", 600, 299, "s", TOKEN_WAIT},
        {"a short life, at its middle", 600, 300, "s", TOKEN_MINT},
        {"the shortest life", 1, 0, "s", TOKEN_WAIT},
        {"another key", 12 * HOURS, 0, "old", TOKEN_MINT},
    };
    ARRAY_EACH(row, rows) {
        AwsKey key = {.id = "AKID", .secret = row->minted_with, .region = "us-east-1"};
        const cJSON *data = token_secret_data(&(EcrToken){"dG9r", "https://e", NOON + row->lifetime}, &key, NOON);
        Registry registry = registry_resolve(&(RegistrySource){"pull", 1, mapping(AWS_LOGIN), .token_data = data});
        cr_expect_eq(token_plan(&registry, NOON + row->age).step, row->step, "%s", row->why);
        cr_expect_eq(registry.secret.digest, pull_secret_from_auth("https://e", "dG9r").digest, "%s", row->why);
    }
}

Test(tokens, the_originals_token_serves_until_it_is_due) {
#define TOKEN(expires) "authToken: {token: dG9r, endpoint: e, type: dockerconfigjson, expires: '" expires "'}"
    static const struct {
        const char *why, *spec;
        int64_t generation;
        TokenPlan plan;
    } rows[] = {
        {"fresh", AWS_LOGIN ", " TOKEN("2024-01-02 18:00:00 +0000 UTC"), 1, {TOKEN_WAIT, NOON + 5 * HOURS}},
        {"with a fraction",
         AWS_LOGIN ", " TOKEN("2024-01-02 18:00:00.25 +0000 UTC"),
         1,
         {TOKEN_WAIT, NOON + 5 * HOURS}},
        {"due", AWS_LOGIN ", " TOKEN("2024-01-02 12:30:00 +0000 UTC"), 1, {TOKEN_MINT}},
        {"unreadable", AWS_LOGIN ", " TOKEN("soon"), 1, {TOKEN_MINT}},
        {"the key may have been edited", AWS_LOGIN ", " TOKEN("2024-01-02 18:00:00 +0000 UTC"), 2, {TOKEN_MINT}},
        {"no key", "provider: amazon_ec2_registry, " TOKEN("2024-01-02 12:30:00 +0000 UTC"), 1, {TOKEN_NONE}},
        {"not ECR", LOGIN, 1, {TOKEN_NONE}},
    };
    ARRAY_EACH(row, rows) {
        Registry registry = registry_resolve(&(RegistrySource){"pull", row->generation, mapping(row->spec)});
        TokenPlan plan = token_plan(&registry, NOON);
        cr_expect(plan.step == row->plan.step && plan.due == row->plan.due, "%s", row->why);
        cr_expect_not_null(registry.secret.data, "%s", row->why);
    }
}

Test(tokens, the_request_goes_to_the_regions_host_unless_an_endpoint_is_set) {
    static const struct {
        const char *region, *endpoint, *url;
    } rows[] = {
        {"eu-west-1", NULL, "https://api.ecr.eu-west-1.amazonaws.com/"},
        {"cn-north-1", NULL, "https://api.ecr.cn-north-1.amazonaws.com.cn/"},
        {"eu-west-1", "http://127.0.0.1:1", "http://127.0.0.1:1"},
    };
    ARRAY_EACH(row, rows) {
        HttpRequest request = ecr_request(&(AwsKey){"AKID", "s", NULL, row->region}, row->endpoint);
        cr_expect_str_eq(request.url, row->url);
        cr_expect_str_eq(request.aws_sigv4, arena_printf("aws:amz:%s:ecr", row->region));
    }
}

Test(tokens, a_reply_is_checked_and_never_quoted) {
#define DATA(members) "{\"authorizationData\":[{" members "}]}"
    static const struct {
        int status;
        const char *body, *says;
    } rows[] = {
        {200, DATA("\"authorizationToken\":\"dG9r\",\"expiresAt\":1.704200400123E9"), NULL},
        {200, DATA("\"expiresAt\":1704200400"), "no token"},
        {200, DATA("\"authorizationToken\":\"dG9r\""), "expiry"},
        {200, DATA("\"authorizationToken\":\"dG9r\",\"expiresAt\":1704196800"), "expiry"},
        {200, DATA("\"authorizationToken\":\"dG9r\",\"expiresAt\":1e300"), "expiry"},
        {200, "{\"authorizationData\":[]}", "no token"},
        {200, "<html>hunter2", "no token"},
        {400, "{\"__type\":\"a.b#AccessDeniedException\",\"message\":\"hunter2\"}", "400 AccessDeniedException; check"},
        {500, "{\"__type\":\"hunter2\"}", "ECR answered 500"},
    };
    ARRAY_EACH(row, rows) {
        EcrToken token = {0};
        Error err = {""};
        int r = ecr_read_reply(&(HttpReply){row->status, row->body, strlen(row->body)}, NOON, &token, &err);
        if (row->says)
            cr_expect(r < 0 && strstr(err.text, row->says) && !strstr(err.text, "hunter2"), "%s", row->body);
        else
            cr_expect(r == 0 && token.expires == NOON + HOURS, "%s", row->body);
    }
}
