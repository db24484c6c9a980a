/* The collections of Cloudpods' services, and the few calls that are not about one. */
#include "support/onecloud/cloudpods.h"

#include "base/text.h"
#include <curl/curl.h>
#include <fnmatch.h>

typedef struct Collection {
    const char *component, *prefix, *plural, *noun;
    const char *required, *optional; /* members of a new one */
} Collection;

static const Collection collections[] = {
    {"keystone", "/v3", "regions", "region", "id"},
    {"keystone", "/v3", "projects", "project", "name"},
    {"keystone", "/v3", "services", "service", "name type enabled"},
    {"keystone", "/v3", "endpoints", "endpoint", "service_id region_id interface url enabled", "service_certificate"},
    {"keystone", "/v3", "users", "user", "name password is_system_account allow_web_console"},
    {"keystone", "/v3", "roles", "role", "name description is_public public_scope"},
    {"keystone", "/v3", "policies", "policy", "name type description blob scope enabled is_system is_public"},
    {"keystone", "/v3", "servicecertificates", "servicecertificate", "name certificate private_key ca_certificate"},
    {"region", "", "zones", "zone", "name"},
    {"region", "", "wires", "wire", "name bandwidth vpc"},
    {"region", "", "servers", "server", "name"},
    {"region", "", "schedtags", "schedtag", "name default_strategy description"},
    {"region", "", "dynamicschedtags", "dynamicschedtag", "name schedtag condition enabled"},
    {"glance", "/v1", "images", "image", "name"},
    {"cloudproxy", "", "proxy_agents", "proxy_agent", "name"},
    {"kubeserver", "/api", "kubeclusters", "kubecluster", "name"},
    {"devtool", "", "devtool_templates", "devtool_template", "name playbook day hour min sec interval start enabled"},
    {"devtool", "", "scripts", "script", "name project is_public public_scope playbook_reference max_try_times"},
    {"ansibleserver", "", "ansibleplaybookreferences", "ansibleplaybookreference",
     "name project is_public public_scope playbook_path method playbook_params"},
    {"yunionconf", "", "parameters", "parameter", "name service_id value"},
    {"monitor", "", "commonalerts", "commonalert",
     "name meta_name description level alert_type scope recipients metric_query",
     "from interval no_data_state get_point_str force_update"},
};

typedef struct Call {
    Cloudpods *cloudpods;
    const Exchange *request;
    const char *namespace, *host; /* the host without its namespace */
    Strings path;                 /* decoded, after the collection's name */
    const cJSON *body;
    const Collection *collection;
    cJSON *thing; /* the one that the path names */
} Call;

MockReply cloudpods_refuse(Cloudpods *cloudpods, const Exchange *request, const char *why) {
    ARENA_USE(&cloudpods->arena);
    VEC_PUSH(&cloudpods->violations, arena_printf("%s %s%s?%s: %s", request->method, exchange_header(request, "Host"),
                                                  request->path, request->query, why));
    return (MockReply){400, "{}"};
}

static MockReply refuse(const Call *call, const char *why) {
    return cloudpods_refuse(call->cloudpods, call->request, why);
}

static MockReply reply(const char *noun, const cJSON *value) {
    return (MockReply){.body = json_print(json_make("{%s: %p}", noun, value))};
}

static MockReply changed(const Call *call) {
    call->cloudpods->writes++;
    return (MockReply){.body = "{}"};
}

cJSON *cloudpods_things(Cloudpods *cloudpods, const char *namespace, const char *plural) {
    ARENA_USE(&cloudpods->arena);
    cloudpods->platforms = cloudpods->platforms ?: json_make("{}");
    if (!json_member(cloudpods->platforms, namespace) && !text_equal(namespace, "stores"))
        json_set_member(cloudpods->platforms, namespace,
                        json_make("{'projects': [{'id': 'p', 'name': 'system'}], 'quotas': [{'policy': 100}],"
                                  " 'roles': [{'id': 'r', 'name': 'admin'}], 'users': [{'name': 'sysadmin',"
                                  " 'project_count': 1}], 'kubeclusters': [{'id': 'k', 'name': 'system-default'}]}"));
    return json_ensure_array(json_ensure_object(cloudpods->platforms, namespace), plural);
}

static cJSON *things(const Call *call, const char *plural) {
    return cloudpods_things(call->cloudpods, call->namespace, plural);
}

static cJSON *find(const Call *call, const char *plural, const char *key) {
    JSON_EACH(thing, things(call, plural)) {
        const cJSON *id = json_get(thing, "id");
        if (text_equal(cJSON_IsNumber(id) ? json_print(id) : json_string(id, ""), key))
            return thing;
    }
    return json_find(things(call, plural), "name", key);
}

static cJSON *store(const Call *call, const char *plural, const cJSON *thing) {
    cJSON *copy = json_copy(thing);
    cJSON_AddItemToArray(things(call, plural), copy);
    return copy;
}

static const char *decoded(const char *text) {
    char *plain = curl_easy_unescape(NULL, text, 0, NULL), *copy = arena_strdup(plain);
    curl_free(plain);
    return copy;
}

static MockReply log_in(const Call *call) {
    const cJSON *login = json_get(call->body, "auth.identity.password.user");
    if (!json_contains(
            json_get(call->body, "auth"),
            json_make("{'identity': {'methods': ['password'], 'password': {'user': {'domain': {'name':"
                      " 'Default'}}}}, 'scope': {'project': {'name': 'system', 'domain': {'name': 'Default'}}}}")))
        return refuse(call, "it is no password login to the project system");
    cJSON *user = json_find(things(call, "users"), "name", json_string(login, "name"));
    if (user && !json_get(user, "password"))
        json_set(user, "password", json_copy(json_get(login, "password")));
    if (!json_int(user, "project_count", 0) || !json_equal(json_get(user, "password"), json_get(login, "password")))
        return (MockReply){401, "{}"};

    const char *token = arena_printf("secret-token-%d", ++call->cloudpods->serial);
    store(call, "tokens", json_make("{'id': %s}", token));
    cJSON *catalog = cJSON_CreateArray();
    JSON_EACH(service, things(call, "services")) {
        cJSON *entry = json_make("{'type': %p, 'endpoints': []}", json_get(service, "type"));
        JSON_EACH(endpoint, things(call, "endpoints"))
            if (json_equal(json_get(endpoint, "service_id"), json_get(service, "id")) &&
                json_bool(endpoint, "enabled", false))
                cJSON_AddItemToArray(json_get(entry, "endpoints"), json_copy(endpoint));
        cJSON_AddItemToArray(catalog, entry);
    }
    return (MockReply){201, json_print(json_make("{'token': {'catalog': %p}}", catalog)),
                       arena_printf("X-Subject-Token: %s", token)};
}

static MockReply list(const Call *call) {
    cJSON *filter = json_make("{}"), *found = cJSON_CreateArray();
    Strings terms = strings_split(call->request->query, '&'), filters = strings_split("name service_id region_id", ' '),
            options = strings_split("limit scope details alert_type", ' ');
    VEC_EACH(term, &terms) {
        Strings sides = strings_split(*term, '=');
        if (sides.count == 2 && strings_contain(&filters, sides.items[0]))
            json_set_string(filter, sides.items[0], decoded(sides.items[1]));
        else if (sides.count != 2 || !strings_contain(&options, sides.items[0]))
            return refuse(call, "a parameter is unknown");
    }
    JSON_EACH(thing, things(call, call->collection->plural))
        if (json_contains(thing, filter) && !(found->child && strings_contain(&terms, "limit=1")))
            cJSON_AddItemToArray(found, json_copy(thing));
    return reply(call->collection->plural, found);
}

/* What is wrong with the members of the request's thing, or NULL. */
static const char *check_members(const Call *call, const cJSON *thing, bool whole) {
    Strings required = strings_split(call->collection->required, ' '),
            optional = strings_split(call->collection->optional, ' ');
    if (!cJSON_IsObject(thing))
        return "the body is not wrapped in its noun";
    JSON_EACH(member, thing)
        if (!strings_contain(&required, member->string) && !strings_contain(&optional, member->string))
            return arena_printf("%s is unknown", member->string);
    VEC_EACH(name, &required)
        if (whole && !json_member(thing, *name))
            return arena_printf("%s is missing", *name);
    static const char *const references[][2] = {{"service_id", "services"},
                                                {"region_id", "regions"},
                                                {"schedtag", "schedtags"},
                                                {"playbook_reference", "ansibleplaybookreferences"},
                                                {"service_certificate", "servicecertificates"}};
    ARRAY_EACH(reference, references) {
        const char *key = json_string(thing, (*reference)[0]);
        if (key && !json_get(thing, "value") && !find(call, (*reference)[1], key))
            return arena_printf("its %s does not exist", (*reference)[0]);
    }
    return NULL;
}

static MockReply save(const Call *call, cJSON *thing, const cJSON *sent) {
    for (const cJSON *member = sent->child; member; member = member->next)
        json_set_member(thing, member->string, json_copy(member));
    /* An alert is read in another shape than it is written. */
    const cJSON *query = json_first(json_get(sent, "metric_query"));
    if (query)
        json_merge(thing,
                   json_make("{'settings': {'conditions': [{'query': {'model': %p}}]}, 'common_alert_metric_details':"
                             " [{'comparator': %p, 'filters': %p}]}",
                             json_get(query, "model"), json_get(query, "comparator"), json_get(query, "model.tags")));
    changed(call);
    return reply(call->collection->noun, thing);
}

static MockReply create(const Call *call) {
    const char *plural = call->collection->plural;
    const cJSON *sent = json_member(call->body, call->collection->noun);
    const char *fault = check_members(call, sent, true), *key = json_string(sent, "name") ?: json_string(sent, "id");
    if (fault)
        return refuse(call, fault);
    if (key && find(call, plural, key))
        return (MockReply){409, "{}"};
    int serial = ++call->cloudpods->serial;
    const cJSON *id =
        text_equal(plural, "parameters") ? json_new_int(serial) : cJSON_CreateString(arena_printf("id%d", serial));
    return save(
        call,
        store(call, plural,
              json_make("{'id': %p, 'project_count': %p}", id, text_equal(plural, "users") ? json_new_int(0) : NULL)),
        sent);
}

static MockReply update(const Call *call) {
    const cJSON *sent = json_member(call->body, call->collection->noun);
    const char *fault = check_members(call, sent, false);
    return fault ? refuse(call, fault) : save(call, call->thing, sent);
}

static MockReply show(const Call *call) {
    return reply(call->collection->noun, call->thing);
}

static MockReply remove_thing(const Call *call) {
    cJSON_DetachItemViaPointer(things(call, call->collection->plural), call->thing);
    return changed(call);
}

static MockReply make_public(const Call *call) {
    json_set(call->thing, "is_public", cJSON_CreateTrue());
    return changed(call);
}

static MockReply add_policy(const Call *call) {
    const cJSON *policy = json_get(call->body, "role.policy_id");
    if (!policy || !find(call, "policies", policy->valuestring))
        return refuse(call, "there is no such policy");
    if (!json_find(json_get(call->thing, "policies"), "", policy->valuestring))
        cJSON_AddItemToArray(json_ensure_array(call->thing, "policies"), json_copy(policy));
    return changed(call);
}

static MockReply assign_role(const Call *call) {
    cJSON *user = find(call, "users", call->path.items[2]);
    if (!user || !find(call, "roles", call->path.items[4]))
        return (MockReply){404, "{}"};
    json_set(user, "project_count", json_new_int(1));
    return changed(call);
}

static MockReply create_wire(const Call *call) {
    Call wire = *call;
    wire.collection = call->collection + 1;
    return create(&wire);
}

static MockReply service_config(const Call *call) {
    if (text_equal(call->request->method, "GET"))
        return reply("config", json_get(call->thing, "config") ?: json_make("{'default': {}}"));
    if (!json_get(call->body, "config.default"))
        return refuse(call, "config.default is missing");
    json_set(call->thing, "config", json_copy(json_get(call->body, "config")));
    return changed(call);
}

static MockReply change_addon(const Call *call) {
    const cJSON *sent = json_get(call->body, "kubecluster");
    const char *type = json_string(sent, "type");
    bool enable = !text_ends_with(call->request->path, "disable-component");
    if (!type || (enable && (!json_member(sent, type) || !json_get(sent, "imageRepository.url"))))
        return refuse(call, "the type, its settings or the repository is missing");
    json_set_member(call->thing, type,
                    json_make("{'enabled': %c, 'status': 'deployed', 'sent': %p}", (int)enable, sent));
    return changed(call);
}

static const struct {
    const char *method, *path; /* a pattern, from the collection's name on */
    MockReply (*serve)(const Call *call);
} routes[] = {
    {"POST", "roles/*/add-policy", add_policy},
    {"POST", "roles/*/public", make_public},
    {"POST", "policies/*/public", make_public},
    {"PUT", "projects/*/users/*/roles/*", assign_role},
    {"GET", "services/*/config", service_config},
    {"POST", "services/*/config", service_config},
    {"POST", "zones/*/wires", create_wire},
    {"GET", "kubeclusters/*/components-status", show},
    {"POST", "kubeclusters/*/sync", changed},
    {"POST", "kubeclusters/*/enable-component", change_addon},
    {"POST", "kubeclusters/*/update-component", change_addon},
    {"POST", "kubeclusters/*/disable-component", change_addon},
    {"PUT", "commonalerts/*", update},
    {"DELETE", "commonalerts/*", remove_thing},
    {"PUT", "parameters/*", update},
    {"PATCH", "*/*", update},
    {"GET", "*/*", show},
    {"GET", "*", list},
    {"POST", "*", create},
};

static MockReply serve_collection(Call *call, const char *path) {
    Strings parts = strings_split(path, '/');
    for (size_t i = 1; i < parts.count; i++)
        VEC_PUSH(&call->path, decoded(parts.items[i]));
    ARRAY_EACH(route, routes) {
        if (!text_equal(route->method, call->request->method) || fnmatch(route->path, path, FNM_PATHNAME) != 0)
            continue;
        if (call->path.count == 0)
            return route->serve(call);
        const char *plural = call->collection->plural;
        call->thing = find(call, plural, call->path.items[0]);
        if (!call->thing && call->cloudpods->real_identity && parts.count > 2 && text_ends_with(call->host, "keystone"))
            call->thing = store(call, plural, json_make("{'id': %s}", call->path.items[0]));
        return call->thing ? route->serve(call) : (MockReply){404, "{}"};
    }
    return refuse(call, "the collection has no such call");
}

static bool is_call(const Call *call, const char *component, const char *method, const char *path) {
    return text_ends_with(call->host, component) && exchange_matches(call->request, method, path);
}

static MockReply serve(Call *call) {
    if (is_call(call, "keystone", "POST", "/v3/auth/tokens"))
        return log_in(call);
    const char *token = exchange_header(call->request, "X-Auth-Token");
    if (!token || (!call->cloudpods->real_identity && !json_find(things(call, "tokens"), "id", token)))
        return (MockReply){401, "{}"};
    if (is_call(call, "keystone", "GET", "/v3/identity_quotas/domains/default"))
        return reply("identity_quotas", json_first(things(call, "quotas")));
    if (is_call(call, "keystone", "POST", "/v3/identity_quotas/domains/default")) {
        json_set(json_first(things(call, "quotas")), "policy",
                 json_copy(json_get(call->body, "identity_quotas.policy")));
        return changed(call);
    }
    if (is_call(call, "scheduler", "POST", "/scheduler/history-list"))
        return reply("data", cJSON_CreateArray());
    if (is_call(call, "notify", "POST", "/v2/notifications/event-notify")) {
        store(call, "notifications", json_get(call->body, "notifications"));
        return changed(call);
    }
    ARRAY_EACH(collection, collections) {
        const char *path = text_after(call->request->path, arena_printf("%s/", collection->prefix));
        const char *rest = path ? text_after(path, collection->plural) : NULL;
        call->collection = collection;
        if (rest && (!*rest || *rest == '/') && text_ends_with(call->host, collection->component))
            return serve_collection(call, path);
    }
    return refuse(call, "this host serves no such path");
}

MockReply cloudpods_answer(Cloudpods *cloudpods, const Exchange *request) {
    ARENA_USE(&cloudpods->arena);
    const char *host = text_or(exchange_header(request, "Host"), "");
    Strings labels = strings_split(arena_copy(host, strcspn(host, ":")), '.');
    Call call = {cloudpods, request, .body = json_from((JsonText){request->body, request->body_size})};
    /* Under Compose, a host is just its component's name. */
    bool compose = labels.count == 1 && !strchr(labels.items[0], '-');
    if (!compose && (labels.count != 3 || !text_equal(labels.items[2], "svc")))
        return refuse(&call, "the host is not NAME.NAMESPACE.svc");
    if (request->body_size > 0 &&
        (!call.body || !text_equal(exchange_header(request, "Content-Type"), "application/json")))
        return refuse(&call, "the body is not JSON");
    call.host = labels.items[0];
    call.namespace = compose ? "compose" : labels.items[1];
    return serve(&call);
}

bool cloudpods_is_standard(const Exchange *request) {
    static const char *const extensions[] = {"/v3/policies*", "/v3/identity_quotas/*", "/v3/servicecertificates*",
                                             "/v3/services/*/config", "/v3/roles/*/*"};
    ARRAY_EACH(path, extensions)
        if (exchange_matches(request, NULL, *path))
            return false;
    return exchange_matches(request, NULL, "/v3/*");
}
