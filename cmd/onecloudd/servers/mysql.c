/* MySQL and MariaDB, through MariaDB Connector/C. Statements are those that both MySQL 9 and MariaDB 10 know. */
#include "servers/databases.h"

#include "base/clock.h"
#include "base/text.h"
#include "servers/dial.h"
#include <mysql.h>
#include <mysqld_error.h>

enum { TIMEOUT_SECONDS = 5, ROW_LIMIT = 1000 };

/* The pods connect from anywhere. The loopback entry, made first, is for a server that shares a host with them. */
static const char *const user_hosts[] = {"127.0.0.1", "%"};

static void start_library(void) {
    mysql_library_init(0, NULL, NULL);
}

static void connection_release(MYSQL **connection) {
    if (*connection)
        mysql_close(*connection);
    *connection = NULL;
}

static int connect_as(const Site *site, const char *host, const cJSON *login, MYSQL **out, Error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_library);
    const Model *model = site->model;
    Address named = {qualified_host(host, site->namespace), (int)json_int(model->input.spec, "mysql.port", 0)};
    Address address = redirected(named, &model->input.settings->connect_to);
    MYSQL *connection = mysql_init(NULL);
    if (!connection)
        return error_set(err, -ENOMEM, "MySQL: %m");
    unsigned timeout = TIMEOUT_SECONDS, protocol = MYSQL_PROTOCOL_TCP, off = 0;
    mysql_options(connection, MYSQL_OPT_CONNECT_TIMEOUT, &timeout);
    mysql_options(connection, MYSQL_OPT_READ_TIMEOUT, &timeout);
    mysql_options(connection, MYSQL_OPT_WRITE_TIMEOUT, &timeout);
    mysql_options(connection, MYSQL_OPT_PROTOCOL, &protocol);
    mysql_options(connection, MYSQL_OPT_LOCAL_INFILE, &off);
    mysql_options(connection, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    CALLER_WAITS();
    if (mysql_real_connect(connection, address.host, text_or(json_string(login, "username"), ""),
                           text_or(json_string(login, "password"), ""), NULL, address.port, NULL, 0)) {
        *out = connection;
        return 0;
    }
    unsigned code = mysql_errno(connection);
    bool denied = code == ER_ACCESS_DENIED_ERROR || code == ER_ACCESS_DENIED_NO_PASSWORD_ERROR;
    error_write(err, 0, "MySQL at %s:%d: %s", named.host, named.port, mysql_error(connection));
    mysql_close(connection);
    return denied ? -EACCES : -ECONNREFUSED;
}

static const char *configured_host(const Site *site) {
    return json_string(site->model->input.spec, "mysql.host");
}

static int connect_as_admin(const Site *site, MYSQL **admin, Error *err) {
    int r = connect_as(site, configured_host(site), json_get(site->model->input.spec, "mysql"), admin, err);
    if (r == -EACCES)
        return error_set(err, r, "%s; correct the login in spec.mysql", err->text);
    return r;
}

int mysql_check_login(Site *site, Error *err) {
    AUTO(connection_release) MYSQL *admin = NULL;
    return connect_as_admin(site, &admin, err);
}

static const char *literal(MYSQL *connection, const char *text) {
    text = text_or(text, "");
    char *escaped = arena_alloc(2 * strlen(text) + 1);
    mysql_real_escape_string(connection, escaped, text, strlen(text));
    return arena_printf("'%s'", escaped);
}

static const char *identifier(const char *name) {
    return arena_printf("`%s`", text_replace(name, "`", "``"));
}

/* `rows` gets an object for each row. */
static int query(MYSQL *connection, const char *statement, cJSON **rows, Error *err) {
    CALLER_WAITS();
    *rows = cJSON_CreateArray();
    MYSQL_RES *result = mysql_query(connection, statement) == 0 ? mysql_use_result(connection) : NULL;
    MYSQL_ROW values;
    for (int count = 0; result && count < ROW_LIMIT && (values = mysql_fetch_row(result)); count++) {
        cJSON *row = json_make("{}");
        for (unsigned i = 0; i < mysql_num_fields(result); i++)
            json_set_member(row, mysql_fetch_field_direct(result, i)->name, cJSON_CreateString(text_or(values[i], "")));
        cJSON_AddItemToArray(*rows, row);
    }
    unsigned code = mysql_errno(connection);
    /* A syntax error quotes the statement, which may hold a password. */
    if (code)
        error_write(err, 0, "MySQL: %s",
                    code == ER_PARSE_ERROR ? "a statement is not understood" : mysql_error(connection));
    mysql_free_result(result);
    return code == 0 ? 0 : code == ER_PARSE_ERROR ? -ENOSYS : -EIO;
}

static int execute(MYSQL *connection, const char *statement, Error *err) {
    uint64_t deadline = clock_now() + TIMEOUT_SECONDS * SECOND;
    cJSON *rows;
    return caller_may_write(&deadline, err) ?: query(connection, statement, &rows, err);
}

static int ensure_database(MYSQL *admin, const char *name, Error *err) {
    cJSON *rows;
    int r = query(
        admin, arena_printf("SELECT 1 FROM information_schema.SCHEMATA WHERE SCHEMA_NAME = %s", literal(admin, name)),
        &rows, err);
    if (r < 0 || rows->child)
        return r;
    return execute(admin, arena_printf("CREATE DATABASE IF NOT EXISTS %s", identifier(name)), err);
}

static const char *account(MYSQL *admin, const cJSON *login, const char *host) {
    return arena_printf("%s@'%s'", literal(admin, json_string(login, "username")), host);
}

static const char *identified(MYSQL *admin, const cJSON *login, const char *host) {
    return arena_printf("%s IDENTIFIED BY %s", account(admin, login, host),
                        literal(admin, json_string(login, "password")));
}

static int settle_password(Site *site, MYSQL *admin, const cJSON *login, const Strings *hosts, PasswordRule rule,
                           Error *err) {
    AUTO(connection_release) MYSQL *trial = NULL;
    int r = rule == PASSWORD_KEEP ? 0 : connect_as(site, configured_host(site), login, &trial, err);
    if (r != -EACCES)
        return r;
    if (rule == PASSWORD_CHECK)
        return error_set(err, r, "the MySQL user %s " WRONG_PASSWORD, json_string(login, "username"));
    Strings clauses = {0};
    VEC_EACH(host, hosts)
        VEC_PUSH(&clauses, identified(admin, login, *host));
    return execute(admin, arena_printf("ALTER USER %s", strings_join(&clauses, ", ")), err);
}

/* `hosts` gets those of ours at which the user exists afterwards. */
static int ensure_user(Site *site, MYSQL *admin, const cJSON *login, PasswordRule rule, Strings *hosts, Error *err) {
    cJSON *rows;
    int r = query(
        admin,
        arena_printf("SELECT Host FROM mysql.user WHERE User = %s", literal(admin, json_string(login, "username"))),
        &rows, err);
    bool existed = json_find(rows, "Host", "%");
    ARRAY_EACH(host, user_hosts) {
        bool found = json_find(rows, "Host", *host);
        if (r == 0 && !found && !existed)
            r = execute(admin, arena_printf("CREATE USER IF NOT EXISTS %s", identified(admin, login, *host)), err);
        if (found || !existed)
            VEC_PUSH(hosts, *host);
    }
    return r < 0 || !existed ? r : settle_password(site, admin, login, hosts, rule, err);
}

static int ensure_grants(MYSQL *admin, const cJSON *login, const char *database, const Strings *hosts, Error *err) {
    cJSON *rows;
    int r = query(admin,
                  arena_printf("SELECT Host FROM mysql.db WHERE User = %s AND Db = %s",
                               literal(admin, json_string(login, "username")), literal(admin, database)),
                  &rows, err);
    VEC_EACH(host, hosts)
        if (r == 0 && !json_find(rows, "Host", *host))
            r = execute(admin,
                        arena_printf("GRANT ALL ON %s.* TO %s", identifier(database), account(admin, login, *host)),
                        err);
    return r;
}

int mysql_ensure(Site *site, const cJSON *login, const char *second, PasswordRule rule, Error *err) {
    Strings hosts = {0};
    const char *databases[] = {json_string(login, "database"), second};
    AUTO(connection_release) MYSQL *admin = NULL;
    int r = connect_as_admin(site, &admin, err) ?: ensure_user(site, admin, login, rule, &hosts, err);
    ARRAY_EACH(database, databases)
        if (r == 0 && *database)
            r = ensure_database(admin, *database, err) ?: ensure_grants(admin, login, *database, &hosts, err);
    return r;
}

/* MySQL 8.0.22 renamed the statement and its columns. */
static const char *either(const cJSON *row, const char *newer, const char *older) {
    return json_string(row, newer) ?: text_or(json_string(row, older), "");
}

/* Adds the server to `faults` if it is bad, and returns its source's host, or "". */
static const char *inspect_replica(Site *site, const char *host, cJSON *faults) {
    AUTO(connection_release) MYSQL *connection = NULL;
    cJSON *rows = NULL;
    Error err;
    int r = connect_as(site, host, json_get(site->model->input.spec, "mysql"), &connection, &err);
    r = r ?: query(connection, "SHOW REPLICA STATUS", &rows, &err);
    if (r == -ENOSYS)
        r = query(connection, "SHOW SLAVE STATUS", &rows, &err);
    if (r < 0) {
        cJSON_AddItemToArray(faults, json_make("{'ip': %s, 'operator_error': %s}", host, err.text));
        return "";
    }
    const cJSON *row = json_first(rows);
    const char *io = either(row, "Replica_IO_Running", "Slave_IO_Running");
    const char *sql = either(row, "Replica_SQL_Running", "Slave_SQL_Running");
    const char *source = either(row, "Source_Host", "Master_Host");
    if (*source && (!text_equal(io, "Yes") || !text_equal(sql, "Yes")))
        cJSON_AddItemToArray(faults, json_make("{'ip': %s, 'slave_io_running': %s, 'slave_sql_running': %s,"
                                               " 'last_error': %s, 'last_io_error': %s}",
                                               host, io, sql, text_or(json_string(row, "Last_Error"), ""),
                                               text_or(json_string(row, "Last_IO_Error"), "")));
    return source;
}

bool mysql_check_replication(Site *site, cJSON **faults) {
    *faults = cJSON_CreateArray();
    Strings seen = {0};
    for (const char *host = configured_host(site); *host && seen.count < 3 && !strings_contain(&seen, host);) {
        VEC_PUSH(&seen, host);
        host = inspect_replica(site, host, *faults);
    }
    return seen.count > 1 || (*faults)->child;
}
