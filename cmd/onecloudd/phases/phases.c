/* The table of phases, and the small ones. */
#include "phases/phases.h"

#include "base/text.h"
#include "model/data.h"
#include "phases/identity.h"

enum { POLICY_QUOTA = 500 };

static int ensure_listed(Site *site, const Component *component, const cJSON *steps, Error *err) {
    cJSON *ids = json_make("{}");
    JSON_EACH(step, steps) {
        cJSON *thing;
        const cJSON *body = template_value(json_get(step, "body"), &(Scope){ids, &component->scope});
        Things things = {json_string(step, "service"), json_string(step, "noun"),
                         .filter = strchr(json_string(body, "name"), ' ') ? "" : NULL};
        int r = things_ensure(site, things, body, &thing, err);
        if (r < 0)
            return r;
        if (json_get(step, "keep"))
            json_set_string(ids, json_string(step, "keep"), thing_id(thing));
    }
    return 0;
}

static int phase_quota(Site *site, UNUSED const Component *component, Error *err) {
    static const char path[] = "/identity_quotas/domains/default";
    cJSON *reply = NULL;
    int r = rest_call(site, NULL, "GET", path, NULL, &reply, err);
    int64_t quota = json_int(reply, "identity_quotas.policy", 0);
    if (r < 0 || quota >= POLICY_QUOTA || quota < 0) /* below 0 is no limit */
        return r;
    return rest_call(site, NULL, "POST", path,
                     json_make("{'identity_quotas': {'domain': 'default', 'policy': %d}}", POLICY_QUOTA), NULL, err);
}

static int phase_identity(Site *site, const Component *component, Error *err) {
    int r = 0;
    JSON_EACH(service, data_get(DATA_PHASES, "identity"))
        r = r ?: identity_register(site, service, &component->scope, err);
    return r;
}

int service_config_add(Site *site, const char *service, const char *key, const char *former, const cJSON *settings,
                       Error *err) {
    const char *path = arena_printf("/services/%s/config", service);
    cJSON *reply = NULL;
    int r = rest_call(site, NULL, "GET", path, NULL, &reply, err);
    if (r < 0)
        return r;
    if (!cJSON_IsObject(reply))
        return error_set(err, -EBADMSG, "the config of the service %s is no object", service);
    cJSON *stored = json_ensure_object(reply, json_get(reply, "config") ? "config.default" : "service.config.default");
    const char *found = json_member_string(stored, key);
    if (!text_empty(found) && (!text_equal(found, former) || json_contains(stored, settings)))
        return 0;
    json_merge(stored, settings);
    return rest_call(site, NULL, "POST", path, reply, NULL, err);
}

static int phase_common_config(Site *site, const Component *component, Error *err) {
    cJSON *settings;
    int r = template_expand(json_make("{'api_server': 'https://${loadBalancerEndpoint}'}"), &component->scope,
                            &settings, err);
    r = r
            ?: service_config_add(site, "common", "api_server", json_string(site->status, "maintained.apiServer"),
                                  settings, err);
    if (r == 0)
        site_note(site, "maintained", "apiServer", json_get(settings, "api_server"));
    return r;
}

/* Keystone hands this copy to the hosts, so it follows each renewal. */
static int store_etcd_certificate(Site *site, Error *err) {
    static const Things certificates = {.noun = "servicecertificate"};
    cJSON *secret = NULL, *stored;
    int r = kube_get(site->kube, &kind_secret, site->model->namespace, "etcd-client", &secret, err);
    if (r < 0)
        return r;
    const cJSON *body = json_make("{'name': 'etcd', 'certificate': %s, 'private_key': %s, 'ca_certificate': %s}",
                                  secret_value(secret, "etcd-client.crt"), secret_value(secret, "etcd-client.key"),
                                  secret_value(secret, "etcd-client-ca.crt"));
    r = things_ensure(site, certificates, body, &stored, err);
    bool same = true;
    const char *keys[] = {"certificate", "ca_certificate"};
    ARRAY_EACH(key, keys)
        same &= text_equal(text_trim(json_string(stored, *key)), text_trim(json_string(body, *key)));
    return r < 0 || same ? r : things_send(site, certificates, "PATCH", stored, NULL, body, err);
}

static int phase_etcd_endpoint(Site *site, const Component *component, Error *err) {
    if (json_bool(site->model->input.spec, "etcd.disable", false))
        return 0;
    int r = scope_holds(&component->scope, "etcdTls") ? store_etcd_certificate(site, err) : 0;
    return r ?: identity_register(site, data_get(DATA_PHASES, "etcd"), &component->scope, err);
}

static bool is_noted(const Site *site, const char *path, const char *key) {
    return !text_empty(json_member_string(json_get(site->status, path), key));
}

static int ensure_zone(Site *site, const char *name, const char *path, const char *key, Error *err) {
    if (is_noted(site, path, key))
        return 0;
    cJSON *zone;
    int r = things_ensure(site, (Things){"compute_v2", "zone"}, json_make("{'name': %s}", name), &zone, err);
    if (r == 0)
        site_note(site, path, key, cJSON_CreateString(thing_id(zone)));
    return r;
}

static int ensure_wire(Site *site, Error *err) {
    if (is_noted(site, "region", "WireId"))
        return 0;
    cJSON *wire, *reply = NULL;
    int r = things_find(site, (Things){"compute_v2", "wire"}, "bcast0", &wire, err);
    if (r == 0 && !wire)
        r = rest_call(site, "compute_v2", "POST",
                      arena_printf("/zones/%s/wires", url_escape(json_string(site->status, "region.ZoneId"))),
                      json_make("{'wire': {'name': 'bcast0', 'bandwidth': 1000, 'vpc': 'default'}}"), &reply, err);
    if (r == 0)
        site_note(site, "region", "WireId", cJSON_CreateString(thing_id(wire ?: json_get(reply, "wire"))));
    return r;
}

static int phase_zones(Site *site, UNUSED const Component *component, Error *err) {
    const cJSON *spec = site->model->input.spec;
    const char *zone = json_string(spec, "zone");
    const char *id = text_or(json_string(site->status, "region.RegionZoneId"),
                             arena_printf("%s-%s", json_string(spec, "region"), zone));
    int r = identity_ensure_region(site, id, err);
    if (r == 0)
        site_note(site, "region", "RegionZoneId", cJSON_CreateString(id));
    r = r ?: ensure_zone(site, zone, "region", "ZoneId", err);
    Strings custom = json_strings(spec, "customZones");
    VEC_EACH(name, &custom)
        r = r ?: ensure_zone(site, *name, "region.CustomZones", *name, err);
    return r ?: ensure_wire(site, err);
}

static int phase_global_settings(Site *site, const Component *component, Error *err) {
    static const Things parameters = {"yunionconf", "parameter", .filter = "&scope=system"};
    const cJSON *value = template_value(data_get(DATA_PHASES, "globalSettings"), &component->scope);
    const cJSON *body = json_make("{'name': 'global-settings', 'service_id': 'yunionagent', 'value': %p}", value);
    cJSON *stored;
    int r = things_ensure(site, parameters, body, &stored, err);
    if (r < 0 || text_equal(json_string(stored, "value.productVersion"), json_string(value, "productVersion")))
        return r;
    return things_send(site, parameters, "PUT", stored, NULL, body, err);
}

int phase_run(Site *site, const Component *component, const char *name, Error *err) {
    static const struct {
        const char *name;
        Phase *run;
    } phases[] = {
        {"policies", phase_policies},
        {"quota", phase_quota},
        {"identity", phase_identity},
        {"common-config", phase_common_config},
        {"etcd-endpoint", phase_etcd_endpoint},
        {"zones", phase_zones},
        {"minio", phase_minio},
        {"glance-s3", phase_glance_s3},
        {"alerts", phase_alerts},
        {"global-settings", phase_global_settings},
        {"monitor-stack", phase_monitor_stack},
    };
    ARRAY_EACH(phase, phases)
        if (text_equal(phase->name, name))
            return phase->run(site, component, err);
    const cJSON *steps = json_member(data_get(DATA_PHASES, "ensure"), name);
    return steps ? ensure_listed(site, component, steps, err) : error_set(err, -ENOSYS, "there is no phase %s", name);
}
