#include "servers.h"

#include "support/onecloud/platform.h"

static Mysql mysql;
static Platform *platform;
static int alterations;

void servers_prepare(void) {
    mysql = mysql_start("mariadb");
}

static const char *list_users(void) {
    return mysql_run(&mysql, "SELECT CONCAT(QUOTE(User), '@', QUOTE(Host)) FROM user WHERE User != 'root' ORDER BY 1");
}

static const char *list_databases(void) {
    return mysql_run(&mysql, "SELECT schema_name FROM information_schema.schemata"
                             " WHERE schema_name != 'mysql' AND schema_name NOT LIKE '%%_schema' ORDER BY 1");
}

/* Drops what an earlier run added. */
static void rewind_mysql(const cJSON *saved) {
    const char *found[][2] = {{"USER", list_users()}, {"DATABASE", list_databases()}}, *statements = "";
    ARRAY_EACH(row, found) {
        Strings names = strings_split((*row)[1], '\n'), kept = strings_split(json_string(saved, (*row)[0]), '\n');
        VEC_EACH(name, &names)
            if (!strings_contain(&kept, *name))
                statements = arena_printf("%sDROP %s %s;", statements, (*row)[0], *name);
    }
    if (*statements)
        mysql_run(&mysql, "%s", statements);
}

void servers_open(Launch *launch) {
    if (launch->saved)
        rewind_mysql(launch->saved);
    alterations = mysql_count(&mysql, "ALTER");
    platform = platform_start_on(mysql);
    {
        LOCK(&platform->mutex);
        ARENA_USE(&platform->cloudpods.arena);
        platform->cloudpods.platforms = json_copy(json_get(launch->saved, "platforms"));
        platform->cloudpods.serial = (int)json_int(launch->saved, "serial", 0);
    }
    const char *services = mock_url(platform->services);
    launch->other = proxy_start_before(services, mock_ca_file(platform->services));
    for (const char *const *arg = platform_args(platform, ARGS("--kube-api-qps=0")); *arg; arg++)
        VEC_PUSH(&launch->args, text_replace(*arg, text_after(services, "https://"),
                                             text_after(proxy_url(launch->other), "https://")));
}

/* Such as "POST roles/ID/add-policy". */
const char *servers_write_title(const Exchange *request) {
    if (exchange_matches(request, NULL, "*/auth/tokens"))
        return NULL;
    Strings parts = strings_split(text_after(request->path, "/v3/") ?: request->path + 1, '/');
    for (size_t i = 1; i < parts.count; i += 2)
        parts.items[i] = "ID";
    const char *name = scan_string(scan_path((JsonText){request->body, request->body_size}, "service.name"));
    return arena_printf("%s %s%s%s", request->method, strings_join(&parts, "/"), name ? " " : "", text_or(name, ""));
}

cJSON *servers_save(void) {
    const char *users = list_users(), *databases = list_databases();
    LOCK(&platform->mutex);
    return json_make("{'USER': %s, 'DATABASE': %s, 'serial': %d, 'platforms': %p}", users, databases,
                     platform->cloudpods.serial, (void *)platform->cloudpods.platforms);
}

/* Ids depend on the order of all requests, so things go by their names. Two of one name stay apart. */
static cJSON *by_name(const cJSON *things, const cJSON *services) {
    cJSON *named = cJSON_CreateObject();
    JSON_EACH(thing, things) {
        const cJSON *service = json_find(services, "id", text_or(json_string(thing, "service_id"), ""));
        const char *name = service
                               ? arena_printf("%s %s", json_string(service, "name"), json_string(thing, "interface"))
                               : text_or(json_string(thing, "name"), text_or(json_string(thing, "id"), "only"));
        cJSON *copy = json_copy(thing);
        json_set(copy, "id", NULL);
        json_set(copy, "service_id", NULL);
        json_set(copy, "schedtag", NULL);
        while (json_member(named, name))
            name = arena_printf("%s again", name);
        json_set_member(named, name, copy);
    }
    return named;
}

cJSON *servers_describe(void) {
    if (mysql_count(&mysql, "ALTER") != alterations || mock_count(platform->services, "PATCH", "/v3/users/*") > 0)
        test_fail("a password was set anew in MySQL or Keystone");
    cJSON *state = servers_save();
    const cJSON *collections = json_get(state, "platforms." NS);
    JSON_EACH(things, collections)
        if (json_first(things) && !text_equal(things->string, "tokens"))
            json_set_member(state, things->string, by_name(things, json_get(collections, "services")));
    json_set(state, "platforms", NULL);
    json_set(state, "serial", NULL);
    json_set(state, "logins", json_new_int(platform_check_logins(platform, NS)));
    return state;
}
