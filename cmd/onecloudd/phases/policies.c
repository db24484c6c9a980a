/* Stores Keystone's policies and roles, and makes them public. */
#include "phases/phases.h"

#include "base/text.h"
#include "model/data.h"
#include "phases/policy_rules.h"
#include "plan.h"

static const Things policies = {.noun = "policy", .plural = "policies", .filter = ""};
static const Things roles = {.noun = "role", .filter = ""};

static int make_public(Site *site, Things things, const cJSON *thing, Error *err) {
    return json_bool(thing, "is_public", false)
               ? 0
               : things_send(site, things, "POST", thing, "public", json_make("{}"), err);
}

static int find_policy(Site *site, const char *name, cJSON **found, Error *err) {
    int r = things_find(site, policies, name, found, err);
    if (r == 0 && !*found && strchr(name, '-')) /* earlier releases named them without dashes */
        r = things_find(site, policies, text_replace(name, "-", ""), found, err);
    return r;
}

static int ensure_policy(void *context, const cJSON *policy, Error *err) {
    Site *site = context;
    const char *name = json_string(policy, "name");
    cJSON *found, *body = json_make("{'name': %s, 'description': %s, 'blob': {'policy': %p}, 'is_system': true}", name,
                                    name, json_get(policy, "rules"));
    int r = find_policy(site, name, &found, err);
    bool same = json_contains(found, body) && json_equal(json_get(found, "blob"), json_get(body, "blob"));
    json_merge(body, json_make("{'type': %s, 'scope': %s, 'enabled': true}", name, json_string(policy, "scope")));
    if (r == 0 && !found) {
        json_set(body, "is_public", cJSON_CreateTrue());
        return things_create(site, policies, body, NULL, err);
    }
    if (r == 0 && !same)
        r = things_send(site, policies, "PATCH", found, NULL, body, err);
    return r ?: make_public(site, policies, found, err);
}

static int ensure_role(Site *site, const cJSON *entry, Error *err) {
    const char *name = json_string(entry, "name");
    bool public = !json_bool(entry, "private", false);
    cJSON *role;
    int r = things_ensure(site, roles,
                          json_make("{'name': %s, 'description': %s, 'is_public': %c, 'public_scope': %s}", name, name,
                                    public, public ? "system" : "none"),
                          &role, err);
    if (r == 0 && !text_equal(json_string(role, "description"), name))
        r = things_send(site, roles, "PATCH", role, NULL, json_make("{'description': %s}", name), err);
    if (r == 0 && public)
        r = make_public(site, roles, role, err);

    /* A role that does not list its policies gets each once, and the status remembers that. */
    Strings bound = json_strings(role, "match_policies");
    const char *mark = arena_printf("%s %s", thing_id(role), json_print(json_get(entry, "policies")));
    bool listed = json_get(role, "match_policies");
    if (r < 0 ||
        (!listed && text_equal(json_member_string(json_get(site->status, "maintained.roles"), name), digest(mark))))
        return r;
    JSON_EACH(policy, json_get(entry, "policies"))
        if (r == 0 && !strings_contain(&bound, policy->valuestring))
            r = things_send(site, roles, "POST", role, "add-policy",
                            json_make("{'policy_id': %p, 'project_id': %s}", policy, json_string(entry, "project")),
                            err);
    if (r == 0 && !listed)
        site_note(site, "maintained.roles", name, cJSON_CreateString(digest(mark)));
    return r;
}

int phase_policies(Site *site, UNUSED const Component *component, Error *err) {
    cJSON *list;
    int r = things_list(site, policies, "limit=1", &list, err);
    if (r == 0 && list->child && !json_get(list->child, "scope"))
        return error_set(err, -ENOTSUP, "Keystone's policies have no scope, so it is too old; wait for its upgrade");
    r = r ?: policies_each(ensure_policy, site, err);
    JSON_EACH(role, data_get(DATA_POLICIES, "roles"))
        r = r ?: ensure_role(site, role, err);
    return r;
}
