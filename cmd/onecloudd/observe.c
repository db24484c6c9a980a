/* The watches, and reading one platform from them. */
#include "observe.h"

#include "base/quantity.h"
#include "base/text.h"
#include "model/names.h"
#include "model/spec.h"

typedef struct NodeRecord {
    bool master, ready, baremetal;
    int64_t millicores, memory;
} NodeRecord;

static int64_t thousandths_of(JsonText value) {
    Quantity quantity;
    if (quantity_parse(text_or(scan_string(value), ""), &quantity, NULL) < 0 || quantity.units > INT64_MAX / 2000)
        return 0;
    return (int64_t)(quantity.units * 1000 + quantity.billionths / 1000000);
}

static bool record_node(JsonText node, void *out, UNUSED RecordBuilder *builder) {
    NodeRecord *record = out;
    JsonText labels = scan_path(node, "metadata.labels"), status = scan_member(node, "status");
    record->master = scan_present(scan_member(labels, "node-role.kubernetes.io/master")) ||
                     scan_present(scan_member(labels, "node-role.kubernetes.io/control-plane"));
    record->baremetal = scan_is(scan_member(labels, "onecloud.yunion.io/baremetal"), "enable");
    SCAN_EACH(condition, scan_member(status, "conditions"))
        if (scan_is(scan_member(condition.value, "type"), "Ready"))
            record->ready = scan_is(scan_member(condition.value, "status"), "True");
    record->millicores = thousandths_of(scan_path(status, "capacity.cpu"));
    record->memory = thousandths_of(scan_path(status, "capacity.memory")) / 1000;
    return record->master || record->baremetal;
}

/* Keeps only the version, so that any edit of a cluster config wakes its cluster. */
static bool record_cluster_config(JsonText object, void *record, RecordBuilder *builder) {
    record_string(builder, record, scan_string(scan_path(object, "metadata.resourceVersion")));
    return text_ends_with(scan_string(scan_path(object, "metadata.name")), "-cluster-config");
}

const WatchSpec watch_clusters = {&kind_onecloud_cluster};
const WatchSpec watch_deployments = {&kind_deployment, .label_selector = MANAGED_SELECTOR};
const WatchSpec watch_daemon_sets = {&kind_daemon_set, .label_selector = MANAGED_SELECTOR};
const WatchSpec watch_cron_jobs = {&kind_cron_job, .label_selector = MANAGED_SELECTOR};
const WatchSpec watch_services = {&kind_service, .label_selector = MANAGED_SELECTOR};
const WatchSpec watch_ingresses = {&kind_ingress, .label_selector = MANAGED_SELECTOR};
const WatchSpec watch_config_maps = {&kind_config_map, .label_selector = MANAGED_SELECTOR};
const WatchSpec watch_cluster_configs = {&kind_config_map, .metadata_only = true, .record_size = sizeof(char *),
                                         .make_record = record_cluster_config};
const WatchSpec watch_etcd_pods = {&kind_pod, .label_selector = "app=etcd,etcd_cluster"};
const WatchSpec watch_nodes = {&kind_node, .record_size = sizeof(NodeRecord), .make_record = record_node};

NodeFacts observe_nodes(View *view) {
    NodeFacts facts = {0};
    Entries nodes = view_list(view, &watch_nodes, NULL);
    entries_sort_by_name(&nodes);
    VEC_EACH(entry, &nodes) {
        const NodeRecord *node = (*entry)->record;
        facts.baremetal |= node->baremetal;
        facts.masters += node->master;
        if (node->master && node->ready && facts.ready_masters++ == 0) {
            facts.millicores = node->millicores;
            facts.memory = node->memory;
        }
    }
    return facts;
}

int observe_one(Kube *kube, const Kind *kind, const char *namespace, const char *name, cJSON **object, Error *err) {
    int r = kube_get(kube, kind, namespace, name, object, err);
    if (r == KUBE_NOT_FOUND)
        *object = NULL;
    return r == KUBE_NOT_FOUND ? 0 : r;
}

static void read_caches(View *view, const Entry *cluster, Observed *out) {
    static const WatchSpec *const watches[] = {&watch_deployments, &watch_daemon_sets, &watch_cron_jobs,
                                               &watch_services,    &watch_ingresses,   &watch_config_maps};
    ARRAY_EACH(watch, watches) {
        Entries entries = view_list(view, *watch, cluster->namespace);
        entries_sort_by_name(&entries);
        VEC_EACH(entry, &entries)
            if (text_after((*entry)->name, cluster_prefix(cluster->name)))
                VEC_PUSH(&out->objects, (LiveObject){(*watch)->kind, (*entry)->name, entry_text(*entry)});
    }
    Entries pods = view_owned(view, &watch_etcd_pods, cluster);
    VEC_EACH(pod, &pods) {
        VEC_PUSH(&out->etcd_trust, observed_annotation(entry_text(*pod), TRUST_ANNOTATION));
        VEC_PUSH(&out->etcd_versions, observed_annotation(entry_text(*pod), "etcd.version"));
    }
    out->nodes = observe_nodes(view);
}

static int read_unlabelled(Pass *pass, Observed *out, Error *err) {
    const char *prefix = cluster_prefix(pass->name), *space = pass->namespace;
    cJSON *object = NULL;
    int r = observe_one(pass->kube, &kind_config_map, space, arena_printf("%scluster-config", prefix), &object, err);
    out->cluster_config = object;
    r = r ?: observe_one(pass->kube, &kind_secret, space, arena_printf("%sgenerated", prefix), &object, err);
    out->generated = object;
    r = r ?: observe_one(pass->kube, &kind_service_account, space, PLATFORM_ACCOUNT, &object, err);
    out->has_account = object != NULL;
    int wanted = json_bool(out->cluster, "spec.etcd.enableTls", false) ? SECRET_COUNT : SECRET_SERVICE + 1;
    for (int i = 0; i < wanted && r == 0; i++) {
        r = observe_one(pass->kube, &kind_secret, space, certificate_secret_name(prefix, i), &object, err);
        out->secrets[i] = object;
    }
    return r;
}

static int read_lists(Pass *pass, Observed *out, Error *err) {
    cJSON *claims = NULL, *services = NULL;
    int r =
        kube_list(pass->kube, &(KubeRequest){.kind = &kind_claim, .namespace = pass->namespace, .metadata_only = true},
                  &claims, err);
    const char *etcd = arena_printf("app=etcd,etcd_cluster=%setcd", cluster_prefix(pass->name));
    r = r
            ?: kube_list(pass->kube,
                         &(KubeRequest){.kind = &kind_service, .namespace = pass->namespace, .label_selector = etcd},
                         &services, err);
    JSON_EACH(claim, claims)
        VEC_PUSH(&out->claims, json_string(claim, "metadata.name"));
    JSON_EACH(service, services) {
        const char *text = json_print(service);
        VEC_PUSH(&out->objects,
                 (LiveObject){&kind_service, json_string(service, "metadata.name"), {text, strlen(text)}});
    }
    return r;
}

int observe_platform(Pass *pass, const Entry *cluster, Observed *out, Error *err) {
    read_caches(pass->view, cluster, out);
    return read_unlabelled(pass, out, err) ?: read_lists(pass, out, err);
}

JsonText observed_text(const Observed *observed, const Kind *kind, const char *name) {
    VEC_EACH(object, &observed->objects)
        if (object->kind == kind && text_equal(object->name, name))
            return object->text;
    return (JsonText){0};
}

const char *observed_annotation(JsonText object, const char *key) {
    return scan_string(scan_member(scan_path(object, "metadata.annotations"), key));
}

bool rolled_out(JsonText workload) {
    JsonText status = scan_member(workload, "status"), replicas = scan_path(workload, "spec.replicas");
    if (scan_int(scan_member(status, "observedGeneration"), 0) <
        scan_int(scan_path(workload, "metadata.generation"), 1))
        return false;
    if (!scan_present(replicas))
        return scan_int(scan_member(status, "updatedNumberScheduled"), 0) >=
               scan_int(scan_member(status, "desiredNumberScheduled"), 0);
    int64_t updated = scan_int(scan_member(status, "updatedReplicas"), 0);
    return updated >= scan_int(replicas, 1) && scan_int(scan_member(status, "replicas"), 0) <= updated &&
           scan_int(scan_member(status, "availableReplicas"), 0) >= updated;
}
