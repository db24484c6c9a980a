/* The standard calls of the Identity API. */
#include "phases/identity.h"

#include "base/text.h"
#include "servers/databases.h"

static const Things services = {.noun = "service"}, endpoints = {.noun = "endpoint"}, users = {.noun = "user"};

int identity_ensure_region(Site *site, const char *id, Error *err) {
    int r = rest_call(site, NULL, "GET", arena_printf("/regions/%s", url_escape(id)), NULL, NULL, err);
    return r == -ENOENT ? things_create(site, (Things){.noun = "region"}, json_make("{'id': %s}", id), NULL, err) : r;
}

static int find_required(Site *site, const char *noun, const char *name, const char **id, Error *err) {
    cJSON *found;
    int r = things_find(site, (Things){.noun = noun}, name, &found, err);
    *id = url_escape(thing_id(found));
    return r == 0 && !found ? error_set(err, -ENOENT, "Keystone has no %s %s", noun, name) : r;
}

static int ensure_admin_role(Site *site, const cJSON *user, Error *err) {
    if (json_int(user, "project_count", 0) > 0)
        return 0;
    const char *project = NULL, *role = NULL, *id = url_escape(thing_id(user));
    int r = find_required(site, "project", "system", &project, err) ?: find_required(site, "role", "admin", &role, err);
    cJSON *assignments = NULL;
    if (r == 0 && !json_get(user, "project_count"))
        r = things_list(site, (Things){.noun = "role_assignment"},
                        arena_printf("user.id=%s&scope.project.id=%s", id, project), &assignments, err);
    if (r < 0 || json_first(assignments))
        return r;
    return rest_call(site, NULL, "PUT", arena_printf("/projects/%s/users/%s/roles/%s", project, id, role), NULL, NULL,
                     err);
}

int identity_ensure_user(Site *site, const cJSON *login, PasswordRule rule, bool web_console, Error *err) {
    const char *name = json_string(login, "username"), *password = json_string(login, "password");
    cJSON *user;
    int r = things_find(site, users, name, &user, err);
    bool existed = user != NULL;
    if (r == 0 && !existed)
        r = things_create(site, users,
                          json_make("{'name': %s, 'password': %s, 'is_system_account': %c, 'allow_web_console': %c}",
                                    name, password, !web_console, web_console),
                          &user, err);
    /* First the role: without one, even the right password gets no token for the project. */
    r = r ?: ensure_admin_role(site, user, err);
    if (r < 0 || !existed || rule == PASSWORD_KEEP)
        return r;
    r = rest_try_login(site, name, password, err);
    if (r == -EACCES && rule == PASSWORD_CHECK)
        return error_set(err, r, "the Keystone user %s " WRONG_PASSWORD, name);
    return r == -EACCES ? things_send(site, users, "PATCH", user, NULL, json_make("{'password': %s}", password), err)
                        : r;
}

static int list_endpoints(Site *site, const cJSON *service, cJSON **list, Error *err) {
    return things_list(site, endpoints,
                       arena_printf("service_id=%s&region_id=%s", url_escape(thing_id(service)),
                                    url_escape(json_string(site->model->input.spec, "region"))),
                       list, err);
}

static int ensure_endpoint(Site *site, const cJSON *service, const cJSON *found, const cJSON *wanted, Error *err) {
    if (text_equal(json_string(found, "url"), json_string(wanted, "url")) && json_bool(found, "enabled", false))
        return 0;
    rest_forget_catalog(site);
    cJSON *body = json_copy(wanted);
    if (found) {
        json_set(body, "interface", NULL);
        return things_send(site, endpoints, "PATCH", found, NULL, body, err);
    }
    json_set_string(body, "service_id", thing_id(service));
    json_set_string(body, "region_id", json_string(site->model->input.spec, "region"));
    return things_create(site, endpoints, body, NULL, err);
}

int identity_register(Site *site, const cJSON *wanted, const Scope *scope, Error *err) {
    const char *name = json_string(wanted, "name");
    cJSON *service, *list = NULL;
    int r = things_find(site, services, name, &service, err), unknown = 0;
    if (r == 0 && !service)
        r = things_create(
            site, services,
            json_make("{'name': %s, 'type': %s, 'enabled': true}", name, json_string(wanted, "type") ?: name), &service,
            err);
    if (r == 0 && json_get(wanted, "urls"))
        r = list_endpoints(site, service, &list, err);
    Error missing = {""};
    JSON_EACH(template, r == 0 ? json_get(wanted, "urls") : NULL) {
        cJSON *url;
        if (template_expand(template, scope, &url, &missing) < 0) {
            unknown = -ENODATA;
            continue;
        }
        r = r
                ?: ensure_endpoint(site, service, json_find(list, "interface", template->string),
                                   json_make("{'interface': %s, 'url': %p, 'enabled': true, 'service_certificate': %p}",
                                             template->string, url,
                                             template_value(json_get(wanted, "certificate"), scope)),
                                   err);
    }
    return r == 0 && unknown ? error_set(err, unknown, "public endpoints wait: %s", missing.text) : r;
}

int identity_register_entry(Site *site, const Component *component, const cJSON *entry, Error *err) {
    if (json_get(entry, "component"))
        component = model_find(site->model, json_string(entry, "component"));
    cJSON *service = json_copy(entry);
    const char *port = arena_printf("%s.%s", component->name, json_string(entry, "port") ?: "api");
    const char *path = text_or(json_string(entry, "path"), "");
    if (!json_get(entry, "urls") && json_bool(entry, "endpoints", true))
        json_set(service, "urls",
                 json_make("{'internal': %s, 'public': %s}",
                           arena_printf("https://${object}:${ports.%s}%s", port, path),
                           arena_printf("https://${loadBalancerEndpoint}:${publicPorts.%s}%s", port, path)));
    return identity_register(site, service, &component->scope, err);
}

static int withdraw_service(Site *site, const char *name, Error *err) {
    cJSON *service, *list = NULL;
    int r = things_find(site, services, name, &service, err);
    if (r == 0 && service)
        r = list_endpoints(site, service, &list, err);
    JSON_EACH(endpoint, list)
        if (r == 0 && json_bool(endpoint, "enabled", false))
            r = things_send(site, endpoints, "PATCH", endpoint, NULL, json_make("{'enabled': false}"), err);
    return r;
}

int identity_withdraw(Site *site, const Component *component, Error *err) {
    int r = json_get(component->row, "services") ? withdraw_service(site, component->name, err) : 0;
    JSON_EACH(entry, json_get(component->row, "register"))
        if (r == 0 && !json_bool(entry, "alwaysEnabled", false))
            r = withdraw_service(site, json_string(entry, "name"), err);
    return r;
}
