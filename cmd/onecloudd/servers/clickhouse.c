/* ClickHouse, through its HTTP interface. Only a password's hash is sent in a statement. */
#include "servers/databases.h"

#include "base/hash.h"
#include "base/redact.h"
#include "base/text.h"
#include "model/spec.h"

static const char *quoted(const char *text, const char *quote) {
    const char *escaped = text_replace(text_replace(text, "\\", "\\\\"), quote, arena_printf("\\%s", quote));
    return arena_printf("%s%s%s", quote, escaped, quote);
}

/* `found` tells whether a row came. */
static int run_statement(const Site *site, const cJSON *login, const char *statement, bool *found, Error *err) {
    const cJSON *server = json_get(site->model->input.spec, "clickhouse");
    const char *url =
        arena_printf("http://%s:%d/", url_host(json_string(server, "host")), (int)json_int(server, "httpPort", 0));
    const char *password = text_or(json_string(login ?: server, "password"), "");
    HttpReply reply;
    int r = site_call(site,
                      (HttpRequest){.method = "POST",
                                    .url = url,
                                    .body = statement,
                                    .user = json_string(login ?: server, "username"),
                                    .password = password,
                                    .read_only = found != NULL},
                      &reply, err);
    if (r < 0)
        return error_wrap(err, r, "ClickHouse at %s", url);
    /* Older servers answer a failed login with 500, and only the exception's code tells. */
    bool denied = reply.status == 401 || reply.status == 403 || text_after(reply.body, "Code: 516.");
    if (reply.status != 200)
        return error_set(err, denied ? -EACCES : -EIO, "ClickHouse at %s answered %d: %s", url, reply.status,
                         strstr(statement, "IDENTIFIED")
                             ? "the user was not stored"
                             : text_cut(redact_quote(text_trim(reply.body), password), 200));
    if (found)
        *found = reply.size > 0;
    return 0;
}

static int unless_found(const Site *site, const char *rows, const char *statement, bool *found, Error *err) {
    int r = run_statement(site, NULL, arena_printf("SELECT 1 FROM system.%s", rows), found, err);
    return r < 0 || *found ? r : run_statement(site, NULL, statement, NULL, err);
}

static int ensure_user(const Site *site, const cJSON *login, PasswordRule rule, Error *err) {
    const char *user = json_string(login, "username"), *password = json_string(login, "password");
    const char *identified = arena_printf("%s IDENTIFIED WITH sha256_hash BY '%s' HOST ANY", quoted(user, "`"),
                                          sha256_hex(password, strlen(password)));
    bool found = false;
    int r = unless_found(site, arena_printf("users WHERE name = %s", quoted(user, "'")),
                         arena_printf("CREATE USER IF NOT EXISTS %s", identified), &found, err);
    if (r < 0 || !found || rule == PASSWORD_KEEP)
        return r;
    r = run_statement(site, login, "SELECT 1", &found, err);
    if (r == -EACCES && rule == PASSWORD_CHECK)
        return error_set(err, r, "the ClickHouse user %s " WRONG_PASSWORD, user);
    return r == -EACCES ? run_statement(site, NULL, arena_printf("ALTER USER %s", identified), NULL, err) : r;
}

int clickhouse_ensure(Site *site, const cJSON *login, PasswordRule rule, Error *err) {
    const char *database = json_string(login, "database"), *user = json_string(login, "username");
    const char *grants = arena_printf("grants WHERE user_name = %s", quoted(user, "'"));
    bool found = false;
    int r = unless_found(site, arena_printf("databases WHERE name = %s", quoted(database, "'")),
                         arena_printf("CREATE DATABASE IF NOT EXISTS %s", quoted(database, "`")), &found, err);
    r = r ?: ensure_user(site, login, rule, err);
    r = r
            ?: unless_found(site, arena_printf("%s AND database = %s", grants, quoted(database, "'")),
                            arena_printf("GRANT ALL ON %s.* TO %s", quoted(database, "`"), quoted(user, "`")), &found,
                            err);
    return r
               ?: unless_found(site, arena_printf("%s AND access_type = 'MYSQL'", grants),
                               arena_printf("GRANT MYSQL ON *.* TO %s", quoted(user, "`")), &found, err);
}
