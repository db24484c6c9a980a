/* Works out the values that the templates in data/ refer to. */
#include "model/model.h"

#include "base/text.h"
#include "model/data.h"
#include "model/names.h"
#include "model/spec.h"

const char *row_spec_key(const cJSON *row) {
    return json_string(row, "key") ?: json_string(row, "name");
}

const char *row_account_key(const cJSON *row) {
    if (!json_get(row, "user") && !json_get(row, "database"))
        return NULL;
    return json_string(row, "accountKey") ?: row_spec_key(row);
}

const char *row_service_type(const cJSON *row) {
    return json_string(row, "serviceType") ?: json_get(row, "port") || json_get(row, "ports") ? "NodePort" : "None";
}

const char *cluster_prefix(const char *cluster_name) {
    return text_equal(cluster_name, COMPOSE_CLUSTER) ? "" : arena_printf("%s-", cluster_name);
}

const char *config_map_name(const cJSON *cluster, const char *component, const char *object) {
    const char *version = object_annotation(cluster, arena_printf("onecloud.yunion.io/%s.%s.sha", component, object));
    return text_empty(version) ? object : arena_printf("%s-%s", object, version);
}

const cJSON *component_ports(const Component *component) {
    return json_get(component->scope.values, "servicePorts");
}

const Component *model_find(const Model *model, const char *name) {
    VEC_EACH(component, &model->components)
        if (text_equal(component->name, name))
            return component;
    return NULL;
}

static const char *address_of(const cJSON *server) {
    const char *host = json_string(server, "host");
    return text_empty(host) ? NULL : arena_printf("%s:%d", url_host(host), (int)json_int(server, "port", 0));
}

static cJSON *platform_values(const Model *model) {
    const cJSON *spec = model->input.spec;
    bool etcd_tls = json_bool(spec, "etcd.enableTls", false) && !json_bool(spec, "etcd.disable", false);
    cJSON *values = json_make(
        "{'namespace': %s, 'enterprise': %c, 'controllerNodes': %c, 'etcdTls': %c, 'etcdScheme': %s, 'etcdHost': %s,"
        " 'keystoneScheme': %s, 'mysqlAddress': %s, 'clickhouseAddress': %s}",
        model->namespace, text_equal(object_annotation(model->input.cluster, EDITION_ANNOTATION), "ee"),
        !model->input.settings->disable_node_selector, etcd_tls, etcd_tls ? "https" : "http",
        *model->prefix ? arena_printf("%setcd-client.%s.svc", model->prefix, model->namespace) : "etcd",
        json_bool(spec, "keystone.disableTLS", false) ? "http" : "https", address_of(json_get(spec, "mysql")),
        address_of(json_get(spec, "clickhouse")));
    json_set_string(values, "prefix", model->prefix);
    json_set_member(values, "spec", json_copy(spec));
    if (spec_check_endpoint(spec, NULL) == 0)
        json_set_string(values, "loadBalancerEndpoint", url_host(json_string(spec, "loadBalancerEndpoint")));
    return values;
}

static Presence presence_of(const Model *model, const cJSON *row, const cJSON *block) {
    if (json_bool(row, "untouched", false))
        return UNDECIDED;
    if (json_bool(block, "disable", false) || !scope_holds(&model->scope, json_string(row, "when")))
        return ABSENT;
    Strings products = json_strings(row, "in");
    if (products.count == 0)
        return PRESENT;
    if (spec_check_product(model->input.spec, NULL) < 0)
        return UNDECIDED;
    return strings_contain(&products, json_string(model->input.spec, "productVersion")) ? PRESENT : ABSENT;
}

static const Kind *kind_of(const cJSON *row) {
    const char *name = json_string(row, "kind") ?: kind_deployment.name;
    const Kind *kinds[] = {&kind_deployment, &kind_daemon_set, &kind_cron_job};
    ARRAY_EACH(kind, kinds)
        if (text_equal((*kind)->name, name))
            return *kind;
    return NULL;
}

static void add_component(Model *model, const cJSON *row, const char *zone) {
    const char *name = json_string(row, "name");
    const cJSON *block = json_member(model->input.spec, row_spec_key(row));
    VEC_PUSH(&model->components,
             (Component){.row = row,
                         .name = name,
                         .zone = zone,
                         .object = arena_printf("%s%s%s%s", model->prefix, name, zone ? "-" : "", text_or(zone, "")),
                         .kind = kind_of(row),
                         .presence = presence_of(model, row, block),
                         .block = block});
}

static void add_row(Model *model, const cJSON *row) {
    add_component(model, row, NULL);
    if (!json_get(row, "zoned"))
        return;
    Strings listed = json_strings(model->input.spec, "customZones"), zones = {0};
    Strings chosen = json_strings(json_member(model->input.spec, row_spec_key(row)), "zones");
    VEC_EACH(zone, &listed)
        if (chosen.count == 0 || strings_contain(&chosen, *zone))
            strings_add_once(&zones, *zone);
    VEC_EACH(zone, &zones)
        add_component(model, row, *zone);
}

/* `shape` is the catalogue's description of an image, and `overrides` the spec's. */
static cJSON *resolve_image(const Model *model, const char *name, const cJSON *shape, const cJSON *overrides) {
    const cJSON *spec = model->input.spec;
    const char *plain = json_string(shape, "name") ?: name, *tag = json_string(shape, "tag");
    const char *suffix = scope_holds(&model->scope, "enterprise") ? "-ee" : "";
    bool by_edition = json_bool(shape, "enterprise", false);
    if (json_bool(spec, "useHyperImage", false) && !tag && !json_bool(shape, "ownImage", false))
        name = arena_printf("cloudpods%s", suffix);
    else
        name = by_edition ? arena_printf("%s%s", plain, suffix) : plain;

    /* cloudpods-operator saves the name of web's image, which would pin it to one edition. */
    const char *chosen = json_string(overrides, "imageName");
    bool saved = text_equal(plain, "web") && (text_equal(chosen, "web") || text_equal(chosen, "web-ee"));
    tag = text_or(json_string(overrides, "tag"), tag ?: json_string(spec, "version"));
    const char *repository = text_or(json_string(overrides, "repository"), json_string(spec, "imageRepository"));
    return json_make("{'image': %s, 'tag': %s, 'pull': %s}",
                     arena_printf("%s/%s:%s", repository, saved ? name : text_or(chosen, name), tag), tag,
                     text_or(json_string(overrides, "imagePullPolicy"), "IfNotPresent"));
}

static cJSON *resolve_images(const Model *model, const Component *component) {
    cJSON *images = json_make("{}");
    json_set_member(images, "main",
                    resolve_image(model, component->name, json_get(component->row, "image"), component->block));
    JSON_EACH(side, json_get(component->row, "sideImages"))
        json_set_member(images, side->string,
                        resolve_image(model, NULL, side, json_member(component->block, side->string)));
    return images;
}

/* Others keep the former port until the Service has the new one, which the API server may refuse. */
static int port_in_use(const Model *model, const Component *component, const char *name, int wanted) {
    const cJSON *known = json_member(json_member(model->input.service_ports, component->object), name);
    return json_int(known, "live", wanted) == wanted ? wanted : (int)json_int(known, "applied", wanted);
}

/* Also notes the ports under which others reach the component, from inside and outside the cluster. */
static cJSON *resolve_ports(const Model *model, const Component *component, int listens, cJSON *platform) {
    const cJSON *listed = json_get(component->row, "ports");
    if (!listed && listens)
        listed = json_make("[{'name': 'api', 'field': 'service'}]");
    cJSON *ports = cJSON_CreateArray();
    JSON_EACH(entry, listed) {
        const char *name = json_string(entry, "name"), *field = json_string(entry, "field");
        int usual = (int)json_int(entry, "port", json_int(component->row, "port", 0));
        int asked = field ? (int)json_int(json_member(component->block, field), "nodePort", 0) : 0;
        int port = asked ?: usual, target = (int)json_int(entry, "target", json_int(entry, "port", listens));
        bool random = model->input.settings->random_node_ports && !asked &&
                      text_equal(row_service_type(component->row), "NodePort");
        int used = port_in_use(model, component, name, port);
        cJSON *public =
            random ? json_member(json_member(model->input.node_ports, component->object), name) : json_new_int(used);
        cJSON_AddItemToArray(ports, json_make("{'name': %s, 'protocol': 'TCP', 'port': %d, 'targetPort': %d,"
                                              " 'nodePort': %p}",
                                              name, port, target, random ? NULL : json_new_int(port)));
        json_set(platform, arena_printf("ports.%s.%s", component->name, name), json_new_int(used));
        json_set(platform, arena_printf("publicPorts.%s.%s", component->name, name), json_copy(public));
    }
    return ports;
}

static void link_owners(const Model *model, Component *component) {
    const char *file_of = json_string(component->row, "configOf");
    const char *lender = json_string(component->row, "borrows") ?: file_of;
    if (file_of)
        component->file_owner = model_find(model, file_of);
    else if (!cJSON_IsFalse(json_get(component->row, "config")))
        component->file_owner = component;
    if (lender || row_account_key(component->row))
        component->login_owner = model_find(model, lender ?: component->name);
    if (component->login_owner)
        component->account = json_member(model->input.accounts, row_account_key(component->login_owner->row));
}

static void describe_files(const Model *model, const Component *component, cJSON *values) {
    const Component *owner = component->file_owner;
    if (owner) {
        json_set_string(values, "configMap", config_map_name(model->input.cluster, owner->name, owner->object));
        json_set_string(values, "configFile",
                        json_string(owner->row, "config.file") ?: arena_printf("%s.conf", owner->name));
        json_set_string(values, "configFolder", json_string(owner->row, "config.folder") ?: "/etc/yunion");
    }
    const char *class = text_or(json_string(component->block, "storageClassName"), "local-path");
    bool local = text_equal(class, "local-path");
    json_set_string(values, "storageClass", class);
    json_set_member(values, "localStorage", cJSON_CreateBool(local));
    json_set_string(values, "claim", local ? component->object : arena_printf("%s-%s", component->object, class));
}

static void describe_component(const Model *model, Component *component, cJSON *platform) {
    link_owners(model, component);
    int port = (int)json_int(component->row, "port", 0);
    if (row_account_key(component->row))
        port = (int)json_int(component->account, "port", port);
    const cJSON *region = json_get(model->input.cluster, "status.region");
    const char *zone_id = component->zone ? json_member_string(json_get(region, "CustomZones"), component->zone)
                                          : json_string(region, "ZoneId");
    cJSON *values = json_make("{'name': %s, 'object': %s, 'port': %d, 'zoneId': %s, 'account': %p}", component->name,
                              component->object, port, zone_id, component->account);
    /* References, as these trees are large and nobody changes them. */
    cJSON_AddItemReferenceToObject(values, "row", (cJSON *)component->row);
    cJSON_AddItemReferenceToObject(values, "block", (cJSON *)component->block);
    json_set_member(values, "images", resolve_images(model, component));
    json_set_member(values, "servicePorts", resolve_ports(model, component, port, platform));
    describe_files(model, component, values);
    component->scope = (Scope){values, &model->scope};
}

const Model *model_build(const ModelInput *input) {
    Model *model = arena_alloc(sizeof *model);
    model->input = *input;
    model->name = json_string(input->cluster, "metadata.name");
    model->namespace = json_string(input->cluster, "metadata.namespace");
    model->prefix = cluster_prefix(model->name);
    cJSON *platform = platform_values(model);
    model->scope.values = platform;

    JSON_EACH(row, input->rows ?: data_get(DATA_CATALOGUE, "components"))
        add_row(model, row);
    VEC_EACH(component, &model->components)
        describe_component(model, component, platform);
    json_set_string(platform, "authUrl",
                    arena_printf("%s://%skeystone:%d/v3", json_string(platform, "keystoneScheme"), model->prefix,
                                 (int)json_int(platform, "ports.keystone.admin", 0)));
    return model;
}
