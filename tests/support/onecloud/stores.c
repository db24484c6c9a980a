/* ClickHouse's HTTP interface, for a fixed list of statements, and the lifecycle calls of S3. */
#include "support/onecloud/cloudpods.h"

#include "base/hash.h"
#include "base/text.h"
#include <regex.h>

#define NAME "([a-z0-9_]+)"
#define IDENTIFIED "`" NAME "` IDENTIFIED WITH sha256_hash BY '([0-9a-f]{64})' HOST ANY"

/* The first group of a pattern names a row, and the second is its value. */
static const struct {
    const char *pattern, *table;
    bool writes;
} statements[] = {
    {"SELECT 1 FROM system\\.databases WHERE name = '" NAME "'", "databases"},
    {"SELECT 1 FROM system\\.users WHERE name = '" NAME "'", "users"},
    {"SELECT 1 FROM system\\.grants WHERE user_name = '" NAME "' AND database = '" NAME "'", "grants"},
    {"SELECT 1 FROM system\\.grants WHERE user_name = '" NAME "' AND access_type = 'MYSQL'", "sources"},
    {"CREATE DATABASE IF NOT EXISTS `" NAME "`", "databases", true},
    {"CREATE USER IF NOT EXISTS " IDENTIFIED, "users", true},
    {"ALTER USER " IDENTIFIED, "users", true},
    {"GRANT ALL ON `" NAME "`\\.\\* TO `" NAME "`", "grants", true},
    {"GRANT MYSQL ON \\*\\.\\* TO `" NAME "`", "sources", true},
};

/* The row that a statement is about, or NULL if it does not match. */
static cJSON *match(const char *pattern, const char *statement) {
    regex_t compiled;
    regmatch_t groups[3];
    regcomp(&compiled, arena_printf("^%s$", pattern), REG_EXTENDED);
    bool matches = regexec(&compiled, statement, 3, groups, 0) == 0;
    regfree(&compiled);
    const char *texts[3] = {0};
    for (int i = 1; matches && i < 3 && groups[i].rm_so >= 0; i++)
        texts[i] = arena_copy(statement + groups[i].rm_so, groups[i].rm_eo - groups[i].rm_so);
    return matches ? json_make("{'name': %s, 'value': %s}", texts[1], texts[2]) : NULL;
}

static bool is_user(Cloudpods *cloudpods, const char *login) {
    size_t size = strcspn(login, ":");
    const cJSON *user = json_find(cloudpods_things(cloudpods, "stores", "users"), "name", arena_copy(login, size));
    return user && login[size] &&
           text_equal(json_string(user, "value"), sha256_hex(login + size + 1, strlen(login + size + 1)));
}

static MockReply answer_clickhouse(Cloudpods *cloudpods, const Exchange *request) {
    const char *login =
        text_or(base64_decode(text_or(text_after(exchange_header(request, "Authorization"), "Basic "), ""), NULL), "");
    if (text_equal(request->body, "SELECT 1") && is_user(cloudpods, login))
        return (MockReply){.body = "1\n"};
    if (!text_equal(login, "default:clickhouse-password"))
        return (MockReply){403, "Code: 516. DB::Exception: Authentication failed"};
    ARRAY_EACH(statement, statements) {
        cJSON *row = match(statement->pattern, request->body),
              *table = cloudpods_things(cloudpods, "stores", statement->table);
        if (!row)
            continue;
        cJSON *known = json_find(table, "name", json_string(row, "name"));
        if (!statement->writes)
            return (MockReply){.body = known ? "1\n" : ""};
        if (known)
            cJSON_DetachItemViaPointer(table, known);
        cJSON_AddItemToArray(table, row);
        cloudpods->writes++;
        return (MockReply){0};
    }
    return cloudpods_refuse(cloudpods, request, arena_printf("the statement is unknown: %s", request->body));
}

static MockReply answer_s3(Cloudpods *cloudpods, const Exchange *request) {
    cJSON *lifecycles = cloudpods_things(cloudpods, "stores", "lifecycles");
    if (!text_after(exchange_header(request, "Authorization"), "AWS4-HMAC-SHA256 Credential=") ||
        !text_equal(exchange_header(request, "x-amz-content-sha256"), sha256_hex(request->body, request->body_size)))
        return cloudpods_refuse(cloudpods, request, "it is not signed");
    if (text_equal(request->method, "GET"))
        return (MockReply){json_find(lifecycles, "name", request->path) ? 200 : 404};
    if (!text_equal(request->method, "PUT") || !exchange_header(request, "Content-MD5"))
        return cloudpods_refuse(cloudpods, request, "it is no PUT with a Content-MD5");
    cJSON_AddItemToArray(lifecycles, json_make("{'name': %s, 'value': %s}", request->path, request->body));
    cloudpods->writes++;
    return (MockReply){0};
}

MockReply stores_answer(Cloudpods *cloudpods, const Exchange *request) {
    ARENA_USE(&cloudpods->arena);
    if (text_ends_with(exchange_header(request, "Host"), ":8123") && exchange_matches(request, "POST", "/"))
        return answer_clickhouse(cloudpods, request);
    if (text_equal(request->query, "lifecycle="))
        return answer_s3(cloudpods, request);
    return cloudpods_refuse(cloudpods, request, "it is neither for ClickHouse nor about a lifecycle");
}
