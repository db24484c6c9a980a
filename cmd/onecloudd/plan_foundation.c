/* Plans how generated values are stored. Each is written to the Secret <cluster>-generated before anything uses it,
 * so a crash, or a cluster applied again without them, loses none. */
#include "plan.h"

#include "base/hash.h"
#include "base/text.h"
#include "base/yaml.h"
#include "model/accounts.h"
#include "model/names.h"
#include "model/spec.h"
#include "objects/merge.h"
#include "objects/render.h"

static const char *read_config_file(const void *context, const cJSON *row) {
    const Observed *observed = context;
    const char *name = json_string(row, "name");
    const char *object = arena_printf("%s%s", cluster_prefix(json_string(observed->cluster, "metadata.name")), name);
    JsonText map = observed_text(observed, &kind_config_map, config_map_name(observed->cluster, name, object));
    return scan_string(scan_path(map, "data.config"));
}

static const cJSON *logins_in_file_of(const Observed *observed, const char *component) {
    return accounts_in_file(read_config_file(observed, json_make("{'name': %s}", component)));
}

/* Selectors cannot change, so the label that our objects carry counts before the cluster's own. */
static const char *find_instance(const Observed *observed) {
    VEC_EACH(object, &observed->objects) {
        JsonText metadata = scan_member(object->text, "metadata");
        const char *label = scan_string(scan_member(scan_member(metadata, "labels"), INSTANCE_LABEL));
        SCAN_EACH(owner, label ? scan_member(metadata, "ownerReferences") : (JsonText){0})
            if (scan_is(scan_member(owner.value, "uid"), text_or(json_string(observed->cluster, "metadata.uid"), "")))
                return label;
    }
    const char *known =
        text_or(object_label(observed->cluster, INSTANCE_LABEL), secret_value(observed->generated, "instance"));
    return known ?: arena_printf("onecloud-cluster-%s", random_text(4, "bcdfghjklmnpqrstvwxz2456789"));
}

/* Returns the patch that puts into the cluster's spec what it lacks. */
static cJSON *complete_passwords(const Observed *observed, cJSON *spec) {
    cJSON *patch = json_make("{}");
    for (const char *const *path = spec_passwords; *path; path++) {
        if (!text_empty(json_string(spec, *path)))
            continue;
        const char *password = secret_value(observed->generated, *path);
        if (path == spec_passwords)
            password = text_or(password, json_string(logins_in_file_of(observed, "keystone"), "bootstrapPassword"));
        password = text_or(password, password_new());
        json_set_string(spec, *path, password);
        json_set_string(patch, *path, password);
    }
    return patch;
}

static void plan_generated(Plan *plan, const char *accounts) {
    const Model *model = plan->model;
    const cJSON *live = plan->observed->generated;
    cJSON *secret = json_copy(live) ?: render_owned(model, &kind_secret, arena_printf("%sgenerated", model->prefix));
    secret_set_value(secret, "instance", model->input.instance);
    secret_set_value(secret, CLUSTER_CONFIG_KEY, accounts);
    for (const char *const *path = spec_passwords; *path; path++)
        secret_set_value(secret, *path, json_string(model->input.spec, *path));
    if (!json_equal(secret, live))
        VEC_PUSH(&plan->foundation, edit_towards(&kind_secret, live, secret));
}

static void plan_cluster_config(Plan *plan, const char *accounts) {
    const Model *model = plan->model;
    const cJSON *live = plan->observed->cluster_config;
    cJSON *map =
        json_copy(live) ?: render_owned(model, &kind_config_map, arena_printf("%scluster-config", model->prefix));
    json_set_string(map, "data." CLUSTER_CONFIG_KEY, accounts);
    VEC_PUSH(&plan->foundation, edit_towards(&kind_config_map, live, map));
}

static void plan_cluster_patch(Plan *plan, cJSON *spec_patch) {
    const cJSON *cluster = plan->observed->cluster;
    const cJSON *cleared =
        plan->observed->settings->clear_component ? spec_clear_overrides(json_get(cluster, "spec")) : NULL;
    if (cleared)
        json_merge(spec_patch, cleared);
    cJSON *patch = json_make("{'spec': %p}", spec_patch->child ? spec_patch : NULL);
    if (text_empty(object_label(cluster, INSTANCE_LABEL)))
        json_set(patch, "metadata.labels", json_make("{%s: %s}", INSTANCE_LABEL, plan->model->input.instance));
    if (patch->child)
        VEC_PUSH(&plan->foundation,
                 (Edit){KUBE_MERGE_PATCH, &kind_onecloud_cluster, plan->model->name,
                        .version = json_string(cluster, "metadata.resourceVersion"), .body = json_print(patch)});
}

static cJSON *find_node_ports(const Observed *observed) {
    cJSON *ports = json_make("{}");
    VEC_EACH(object, &observed->objects) {
        if (object->kind != &kind_service || !observed->settings->random_node_ports)
            continue;
        cJSON *own = json_make("{}");
        JSON_EACH(port, json_from(scan_path(object->text, "spec.ports")))
            json_set_member(own, text_or(json_string(port, "name"), ""),
                            json_copy(json_get(port, "nodePort") ?: json_get(port, "port")));
        json_set_member(ports, object->name, own);
    }
    return ports;
}

static cJSON *find_service_ports(const Observed *observed) {
    cJSON *ports = json_make("{}");
    VEC_EACH(object, &observed->objects) {
        if (object->kind != &kind_service)
            continue;
        const cJSON *service = json_from(object->text), *applied = json_get(last_applied(service), "ports");
        cJSON *own = json_make("{}");
        JSON_EACH(port, json_get(service, "spec.ports")) {
            const char *name = text_or(json_string(port, "name"), "");
            json_set_member(own, name,
                            json_make("{'live': %p, 'applied': %p}", json_get(port, "port"),
                                      json_get(json_find(applied, "name", name), "port")));
        }
        json_set_member(ports, object->name, own);
    }
    return ports;
}

void plan_foundation(Plan *plan) {
    const Observed *observed = plan->observed;
    const char *name = json_string(observed->cluster, "metadata.name");
    cJSON *spec = spec_with_defaults(observed->cluster), *stored, *backup;
    Error err;
    if (accounts_parse(json_string(observed->cluster_config, "data." CLUSTER_CONFIG_KEY), &stored, &err) < 0) {
        problems_add(&plan->problems, "InvalidClusterConfig", "ConfigMap %scluster-config: %s", cluster_prefix(name),
                     err.text);
        return;
    }
    cJSON *accounts = json_copy(stored), *spec_patch = complete_passwords(observed, spec);
    if (accounts_parse(secret_value(observed->generated, CLUSTER_CONFIG_KEY), &backup, NULL) < 0)
        backup = NULL;
    accounts_complete(accounts, (FileSource){read_config_file, observed}, backup);
    const char *text = yaml_print(accounts);
    bool incomplete = !json_equal(accounts, stored);

    /* cloudpods-operator draws a new one for the cluster config on every pass; the file has the one in use. */
    const char *key = json_string(logins_in_file_of(observed, "itsm"), "encryptionKey");
    if (key)
        json_set_string(accounts, "itsm.encryptionKey", key);
    plan->model =
        model_build(&(ModelInput){observed->settings, NULL, observed->cluster, spec, accounts, find_instance(observed),
                                  observed->nodes, find_node_ports(observed), find_service_ports(observed)});
    secrets_collect(spec, &plan->secrets);
    secrets_collect(accounts, &plan->secrets);
    plan_generated(plan, text);
    if (incomplete)
        plan_cluster_config(plan, text);
    plan_cluster_patch(plan, spec_patch);
}
