/* Joins the catalogue's common pod with an entry's own parts and its block of the spec. */
#include "objects/render.h"

#include "base/hash.h"
#include "base/text.h"
#include "model/data.h"
#include "model/names.h"
#include "model/spec.h"
#include "objects/merge.h"

cJSON *render_owned(const Model *model, const Kind *kind, const char *name) {
    cJSON *object = object_new(kind, model->namespace, name);
    json_set(object, "metadata.ownerReferences",
             json_make("[%p]", owner_reference(object_ref(&kind_onecloud_cluster, model->input.cluster), true)));
    return object;
}

static cJSON *overlaid(cJSON *target, const cJSON *patch) {
    if (patch)
        json_merge(target, patch);
    return target;
}

static cJSON *labels_of(const Model *model, const Component *component, const cJSON *extra) {
    return overlaid(json_make("{'app.kubernetes.io/name': 'onecloud-cluster', 'app.kubernetes.io/managed-by':"
                              " 'onecloud-operator', %s: %s, %s: %s, 'app': %s}",
                              INSTANCE_LABEL, model->input.instance, COMPONENT_LABEL, component->name, component->name),
                    extra);
}

static cJSON *labelled(const Model *model, const Kind *kind, const char *name, cJSON *labels) {
    cJSON *object = render_owned(model, kind, name);
    json_set(object, "metadata.labels", labels);
    return object;
}

cJSON *workload_template(const cJSON *workload) {
    return json_get(workload, "spec.template") ?: json_get(workload, "spec.jobTemplate.spec.template");
}

cJSON *render_tolerations(const cJSON *asked) {
    cJSON *usual = json_copy(data_get(DATA_CATALOGUE, "tolerations")), *saved = json_copy(usual);
    cJSON_DetachItemFromArray(saved, cJSON_GetArraySize(saved) - 1);
    return !json_first(asked) || json_equal(essence(asked), saved) ? usual : json_copy(asked);
}

static cJSON *default_resources(const NodeFacts *nodes) {
    if (nodes->millicores <= 0)
        return NULL;
    return json_make("{'requests': {'cpu': '10m', 'memory': '10Mi'}, 'limits': {'cpu': %s, 'memory': %s}}",
                     arena_printf("%lldm", (long long)(nodes->millicores + 2) / 3),
                     arena_printf("%lldMi", (long long)MAX(nodes->memory / 4000000, 1024)));
}

static cJSON *resources_of(const Model *model, const Component *component, const cJSON *live) {
    static const char *const paths[] = {"requests.cpu", "requests.memory", "limits.cpu", "limits.memory"};
    if (json_bool(model->input.spec, "disableResourceManagement", false))
        return NULL;
    const cJSON *applied = json_first(json_get(last_applied(live), "template.spec.containers")), *fallback = NULL;
    if (applied && !object_annotation(live, UNLIMITED_ANNOTATION))
        fallback = json_get(applied, "resources");
    else if (!json_bool(component->row, "noDefaultResources", false))
        fallback = default_resources(&model->input.nodes);
    cJSON *resources = json_make("{}");
    ARRAY_EACH(path, paths) {
        const cJSON *value = essence(json_get(component->block, *path)) ?: json_get(fallback, *path);
        if (value)
            json_set(resources, *path, json_copy(value));
    }
    return resources->child ? resources : NULL;
}

static cJSON *affinity_of(const Model *model, const Component *component, const Scope *scope) {
    cJSON *affinity = overlaid(json_make("{}"), json_get(component->block, "affinity"));
    const cJSON *usual = data_get(DATA_CATALOGUE, "controllerAffinity"), *own = json_get(affinity, "nodeAffinity");
    /* A pod on a local volume must run where that is. */
    bool follows =
        template_value(json_get(component->row, "followsVolume"), scope) && scope_holds(scope, "localStorage");
    bool confined = component->kind != &kind_daemon_set && !model->input.settings->disable_node_selector && !follows &&
                    !json_bool(component->row, "anyNode", false);
    if (!own || json_equal(own, usual))
        json_set(affinity, "nodeAffinity", confined ? json_copy(usual) : NULL);
    if (json_get(component->row, "zoned") && !json_get(affinity, "podAntiAffinity"))
        json_set(affinity, "podAntiAffinity", template_value(data_get(DATA_CATALOGUE, "zoneAntiAffinity"), scope));
    return affinity->child ? affinity : NULL;
}

/* A script that does what ours does stays, since replacing it would restart the pods for nothing. */
static void keep_equivalent_script(const Component *component, const cJSON *live, cJSON *container) {
    const char *known = json_string(component->row, "equivalentScript");
    const cJSON *applied = known ? last_applied(live) ?: json_get(live, "spec") : NULL;
    const cJSON *command = json_get(json_first(json_get(applied, "template.spec.containers")), "command");
    JSON_EACH(word, command)
        if (cJSON_IsString(word) && text_equal(sha256_hex(word->valuestring, strlen(word->valuestring)), known))
            json_set(container, "command", json_copy(command));
}

static cJSON *pod_spec(const Model *model, const Component *component, const Scope *scope, const cJSON *live) {
    const cJSON *own = scope_get(scope, "own");
    cJSON *pod = template_value(data_get(DATA_CATALOGUE, "pod"), scope);
    json_set(pod, "affinity", affinity_of(model, component, scope));
    json_set(pod, "tolerations", render_tolerations(json_get(component->block, "tolerations")));
    overlaid(pod, json_get(own, "pod"));

    cJSON *main = overlaid(template_value(data_get(DATA_CATALOGUE, "container"), scope), json_get(own, "container"));
    keep_equivalent_script(component, live, main);
    cJSON *containers = json_make("[%p]", main);
    JSON_EACH(sidecar, json_get(own, "sidecars"))
        cJSON_AddItemToArray(containers, json_copy(sidecar));
    const cJSON *resources = component->kind == &kind_daemon_set ? NULL : resources_of(model, component, live);
    JSON_EACH(container, containers)
        json_set(container, "resources", json_copy(resources));
    json_set(pod, "containers", containers);
    return pod;
}

static cJSON *pod_annotations(const Model *model, const Component *component) {
    cJSON *annotations = json_make("{}");
    int port = (int)json_int(component->scope.values, "port", 0);
    if (model->input.settings->prometheus_annotations && port)
        annotations = json_make("{'prometheus.io/scrape': 'true', 'prometheus.io/path': '/metrics',"
                                " 'prometheus.io/port': %s}",
                                arena_printf("%d", port));
    return overlaid(annotations, json_get(component->block, "annotations"))->child ? annotations : NULL;
}

static int replicas_of(const Model *model, const Component *component) {
    if (json_bool(component->row, "needsBaremetalNode", false) && !model->input.nodes.baremetal)
        return 0;
    return (int)MAX(json_int(component->block, "replicas", 1), 1);
}

cJSON *render_workload(const Model *model, const Component *component, const cJSON *live) {
    if (!component->kind)
        return NULL;
    const cJSON *own = template_value(json_get(component->row, "workload"), &component->scope);
    Scope scope = {json_make("{'own': %p}", own), &component->scope};
    cJSON *labels = labels_of(model, component, json_get(component->row, "labels"));
    const cJSON *template = json_make("{'metadata': {'labels': %p, 'annotations': %p}, 'spec': %p}", labels,
                                      pod_annotations(model, component), pod_spec(model, component, &scope, live));
    const cJSON *strategy = essence(json_get(component->block, "updateStrategy"))
                                ?: json_get(own, "strategy") ?: json_make("{'type': 'RollingUpdate'}");
    cJSON *spec;
    if (component->kind == &kind_cron_job)
        spec = json_make("{'schedule': %p, 'jobTemplate': {'spec': {'template': %p}}}", json_get(own, "schedule"),
                         template);
    else if (component->kind == &kind_daemon_set)
        spec = json_make("{'selector': {'matchLabels': %p}, 'template': %p, 'updateStrategy': %p}", labels, template,
                         strategy);
    else
        spec = json_make("{'replicas': %d, 'selector': {'matchLabels': %p}, 'template': %p, 'strategy': %p}",
                         replicas_of(model, component), labels, template, strategy);
    cJSON *object = labelled(model, component->kind, component->object, labels);
    json_set(object, "spec", spec);
    bool had_resources =
        essence(json_get(json_first(json_get(last_applied(live), "template.spec.containers")), "resources"));
    if (component->kind == &kind_deployment && json_bool(model->input.spec, "disableResourceManagement", false) &&
        (!live || had_resources || object_annotation(live, UNLIMITED_ANNOTATION)))
        json_set(object, "metadata.annotations", json_make("{%s: 'true'}", UNLIMITED_ANNOTATION));
    return object;
}

cJSON *render_config_map(const Model *model, const Component *component, const char *text) {
    cJSON *object = labelled(model, &kind_config_map, scope_string(&component->scope, "configMap"),
                             labels_of(model, component, json_make("{'zone': %s}", text_or(component->zone, ""))));
    json_set_string(object, "data.config", text);
    return object;
}

/* It has no owner, so that the data outlives the cluster. */
cJSON *render_claim(const Model *model, const Component *component) {
    const char *usual = json_string(component->row, "storage");
    if (!usual)
        return NULL;
    cJSON *claim = object_new(&kind_claim, model->namespace, scope_string(&component->scope, "claim"));
    json_set(claim, "metadata.annotations", json_copy(json_get(component->row, "claimAnnotations")));
    json_set(claim, "spec",
             json_make("{'accessModes': ['ReadWriteOnce'], 'storageClassName': %s, 'resources': {'requests':"
                       " {'storage': %p}}}",
                       scope_string(&component->scope, "storageClass"),
                       essence(json_get(component->block, "requests.storage")) ?: cJSON_CreateString(usual)));
    return claim;
}

cJSON *render_ingress(const Model *model, const Component *component) {
    const cJSON *own = template_value(json_get(component->row, "ingress"), &component->scope);
    if (!own)
        return NULL;
    cJSON *ingress = labelled(model, &kind_ingress, component->object, labels_of(model, component, NULL));
    json_set(ingress, "metadata.annotations", json_copy(json_get(own, "annotations")));
    json_set(ingress, "spec", json_copy(json_get(own, "spec")));
    return ingress;
}

static const char *service_type(const Model *model, const Component *component) {
    const cJSON *entry = json_find(json_get(model->input.spec, "services"), "name", component->name);
    if (!entry || !model->input.settings->service_types)
        return row_service_type(component->row);
    const char *type = json_string(entry, "type");
    return text_equal(type, "NodePort") || text_equal(type, "LoadBalancer") ? type : "ClusterIP";
}

static cJSON *service_spec(const Model *model, const Component *component, const cJSON *selector) {
    if (text_equal(row_service_type(component->row), "Headless"))
        return json_make("{'clusterIP': 'None', 'selector': %p}", selector);
    const char *type = service_type(model, component);
    cJSON *ports = json_copy(component_ports(component));
    if (text_equal(type, "ClusterIP") || !text_equal(row_service_type(component->row), "NodePort"))
        JSON_EACH(port, ports)
            json_set(port, "nodePort", NULL);
    return json_make("{'type': %s, 'selector': %p, 'ports': %p}", type, selector, ports);
}

cJSON *render_services(const Model *model, const Component *component) {
    cJSON *services = cJSON_CreateArray();
    JSON_EACH(own, template_value(json_get(component->row, "services"), &component->scope)) {
        cJSON *service = labelled(model, &kind_service, json_string(own, "name"), json_copy(json_get(own, "labels")));
        json_set(service, "spec", json_copy(json_get(own, "spec")));
        cJSON_AddItemToArray(services, service);
    }
    if (!text_equal(row_service_type(component->row), "None")) {
        cJSON *labels = labels_of(model, component, json_get(component->row, "serviceLabels"));
        cJSON *service = labelled(model, &kind_service, component->object, labels);
        json_set(service, "spec", service_spec(model, component, labels));
        cJSON_AddItemToArray(services, service);
    }
    return services;
}
