/* A password is only ever generated when no copy of it can be found, as the servers would not know a new one. */
#include "model/accounts.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/yaml.h"
#include "model/data.h"
#include "model/model.h"
#include "model/names.h"
#include "model/spec.h"

#define DIGITS "23456789"
#define LOWER "abcdefghjkmnpqrstuvwxyz"
#define UPPER "ABCDEFGHJKMNPRSTUVWXYZ"

enum { PASSWORD_LENGTH = 16 };

const char *const spec_passwords[] = {"keystone.bootstrapPassword", "monitorStack.minio.secretKey",
                                      "monitorStack.grafana.adminPassword", NULL};

static bool has_two_of(const char *text, const char *alphabet) {
    const char *first = strpbrk(text, alphabet);
    return first && strpbrk(first + 1, alphabet);
}

char *password_new(void) {
    char *password;
    do
        password = random_text(PASSWORD_LENGTH, DIGITS LOWER UPPER);
    while (!has_two_of(password, DIGITS) || !has_two_of(password, LOWER) || !has_two_of(password, UPPER));
    return password;
}

static int check_entry(const cJSON *entry, Error *err) {
    JSON_EACH(member, entry) {
        bool login = text_equal(member->string, "password") || text_equal(member->string, "username") ||
                     text_equal(member->string, "database") || text_equal(member->string, "secondDatabase") ||
                     text_equal(member->string, "encryptionKey");
        bool database = text_equal(member->string, "db") || text_equal(member->string, "clickhouse_conf");
        if (database && !cJSON_IsObject(member) && !cJSON_IsNull(member))
            return error_set(err, -EINVAL, "line %u: %s must be a mapping of database, username and password",
                             yaml_line(member), member->string);
        if (login && !cJSON_IsString(member) && !cJSON_IsNull(member))
            return error_set(err, -EINVAL, "line %u: put the %s in quotes", yaml_line(member), member->string);
        if (cJSON_IsObject(member) && check_entry(member, err) < 0)
            return -EINVAL;
    }
    return 0;
}

int accounts_parse(const char *text, cJSON **accounts, Error *err) {
    text = text_or(text, "");
    if (yaml_parse(CLUSTER_CONFIG_KEY, text, strlen(text), accounts, err) < 0)
        return -EINVAL;
    if (!*accounts)
        *accounts = json_make("{}");
    if (!cJSON_IsObject(*accounts))
        return error_set(err, -EINVAL, CLUSTER_CONFIG_KEY " must be a mapping");
    JSON_EACH(row, data_get(DATA_CATALOGUE, "components")) {
        const cJSON *entry = row_account_key(row) ? json_member(*accounts, row_account_key(row)) : NULL;
        if (entry && !cJSON_IsObject(entry))
            return error_set(err, -EINVAL, "line %u: %s must be a mapping", yaml_line(entry), entry->string);
    }
    return check_entry(*accounts, err);
}

/* Reads a YAML file's members, or else the lines "key=value" and "key value". */
static cJSON *read_settings(const char *text) {
    cJSON *settings;
    if (yaml_parse("config", text, strlen(text), &settings, NULL) == 0 && cJSON_IsObject(settings))
        return settings;
    settings = json_make("{}");
    Strings lines = strings_split(text, '\n');
    VEC_EACH(raw, &lines) {
        const char *line = text_trim(*raw);
        size_t size = strcspn(line, "= \t");
        const char *key = arena_copy(line, size);
        if (line[size] && (strstr(key, "pass") || strstr(key, "user") || strstr(key, "sql") || strstr(key, "key")))
            json_set_member(settings, key, cJSON_CreateString(text_trim(line + size + 1)));
    }
    return settings;
}

/* What lies between the first `open` and the next `close` or the end. */
static const char *between(const char *text, const char *open, const char *close) {
    const char *start = text ? strstr(text, open) : NULL;
    if (!start)
        return NULL;
    start += strlen(open);
    return arena_copy(start, strcspn(start, close));
}

static cJSON *login_in_sql_url(const char *url) {
    const char *login = between(url, "://", "@");
    if (!login || !strchr(url, '@'))
        return NULL;
    return json_make("{'username': %s, 'password': %s, 'database': %s}", between(login, "", ":"),
                     between(login, ":", ""), between(strchr(url, '@'), "/", "?"));
}

cJSON *accounts_in_file(const char *text) {
    static const struct {
        const char *key, *path;
    } plain[] = {
        {"admin_user", "username"},
        {"admin_username", "username"},
        {"admin_password", "password"},
        {"bootstrap_admin_user_password", "bootstrapPassword"},
        {"yunion.rc.auth.username", "username"},
        {"yunion.rc.auth.password", "password"},
        {"datasource.primary.username", "db.username"},
        {"datasource.primary.password", "db.password"},
        {"yunion.rc.email.link.encryption.key", "encryptionKey"},
    };
    const cJSON *settings = read_settings(text_or(text, ""));
    cJSON *entry = json_make("{'db': %p}", login_in_sql_url(json_string(settings, "sql_connection")));
    const char *url = json_string(settings, "clickhouse");
    if (!text_empty(url))
        json_set_member(entry, "clickhouse_conf",
                        json_make("{'database': %s, 'username': %s, 'password': %s}", between(url, "database=", "&"),
                                  between(url, "username=", "&"), between(url, "password=", "&")));
    ARRAY_EACH(row, plain)
        if (json_member_string(settings, row->key))
            json_set_string(entry, row->path, json_member_string(settings, row->key));
    return entry;
}

static cJSON *new_database(const char *name) {
    return name ? json_make("{'database': %s, 'username': %s, 'password': %s}", name, name, password_new()) : NULL;
}

static cJSON *new_entry(const cJSON *row) {
    const char *user = json_string(row, "user"), *database = json_string(row, "database");
    const char *second = json_string(row, "secondDatabase");
    const cJSON *port = json_get(row, "port");
    return json_make("{'port': %p, 'username': %s, 'password': %s, 'db': %p, 'clickhouse_conf': %p,"
                     " 'secondDatabase': %s, 'encryptionKey': %s}",
                     port, user, user ? password_new() : NULL, new_database(database),
                     port ? new_database(database) : NULL, second, second ? password_new() : NULL);
}

static void recover_entry(cJSON *entry, const char *key, FileSource files) {
    const char *owner = NULL;
    JSON_EACH(row, data_get(DATA_CATALOGUE, "components")) {
        if (text_equal(row_account_key(row), key))
            owner = json_string(row, "name");
        else if (!owner || !text_equal(json_string(row, "borrows"), owner))
            continue;
        cJSON *found = accounts_in_file(files.read(files.context, row));
        json_set_member(found, "bootstrapPassword", NULL);
        fill_defaults(entry, found);
    }
}

void accounts_complete(cJSON *accounts, FileSource files, const cJSON *backup) {
    fill_defaults(accounts,
                  json_make("{'apiVersion': %s, 'kind': %s}", kind_onecloud_cluster.api_version, CLUSTER_CONFIG_KEY));
    JSON_EACH(row, data_get(DATA_CATALOGUE, "components")) {
        const char *key = row_account_key(row);
        if (!key)
            continue;
        cJSON *entry = json_ensure_object(accounts, key), *fresh = new_entry(row), *filled = json_copy(entry);
        fill_defaults(filled, fresh);
        if (json_equal(filled, entry))
            continue;
        recover_entry(entry, key, files);
        fill_defaults(entry, json_member(backup, key));
        fill_defaults(entry, fresh);
    }
}

void secrets_collect(const cJSON *tree, Strings *secrets) {
    JSON_EACH(member, tree) {
        const char *key = text_or(member->string, "");
        bool secret = strcasestr(key, "password") || strcasestr(key, "secret") || text_equal(key, "encryptionKey");
        if (secret && cJSON_IsString(member) && *member->valuestring)
            VEC_PUSH(secrets, member->valuestring);
        secrets_collect(member, secrets);
    }
}

const char *redact(const char *text, const Strings *secrets) {
    VEC_EACH(secret, secrets)
        if (strstr(text, *secret))
            text = text_replace(text, *secret, "***");
    return text;
}
