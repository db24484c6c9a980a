#include "plugin/live.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "kube/names.h"
#include <inttypes.h>

/* With so many objects of one kind and namespace, one list costs less than a read of each. */
enum { LIST_FROM = 16, READ_WINDOW = 32, MARK_NAME_LIMIT = 56 };

typedef struct Reading {
    const Marks *marks;
    Arena *arena;
    Probe *run; /* the probes that the current list answers */
    size_t run_size;
    KubeBatch batch;
    int failure;
    Error *err;
} Reading;

Marks marks_of(const char *plugin) {
    const char *name = name_fit_subdomain(plugin, MARK_NAME_LIMIT);
    return (Marks){arena_printf("cloudsyncd-%s", name), arena_printf("watchbill.dev/plugin-%s", name)};
}

const Kind *workload_kind(const char *api_version, const char *kind) {
    static const Kind *const kinds[] = {&kind_deployment, &kind_daemon_set, &kind_stateful_set};
    ARRAY_EACH(each, kinds)
        if (kind_is(*each, api_version, kind))
            return *each;
    return NULL;
}

static const char *why_unavailable(JsonText object, const Kind *kind) {
    JsonText spec = scan_member(object, "spec"), status = scan_member(object, "status");
    bool per_node = kind == &kind_daemon_set;
    int64_t wanted = per_node ? scan_int(scan_member(status, "desiredNumberScheduled"), 0)
                              : scan_int(scan_member(spec, "replicas"), 1);
    int64_t updated = scan_int(scan_member(status, per_node ? "updatedNumberScheduled" : "updatedReplicas"), 0);
    int64_t available = scan_int(scan_member(status, per_node ? "numberAvailable" : "availableReplicas"), 0);
    bool rolls = !scan_is(scan_path(spec, "updateStrategy.type"), "OnDelete");
    int64_t partition = scan_int(scan_path(spec, "updateStrategy.rollingUpdate.partition"), 0);

    if (scan_int(scan_member(status, "observedGeneration"), 0) < scan_int(scan_path(object, "metadata.generation"), 0))
        return "its controller has not seen it yet";
    if (rolls && updated < wanted - partition)
        return arena_printf("%" PRId64 " of %" PRId64 " pods are up to date", updated, wanted);
    if (kind == &kind_deployment && scan_int(scan_member(status, "replicas"), 0) > updated)
        return "its old pods are still running";
    return available < wanted ? arena_printf("%" PRId64 " of %" PRId64 " pods are available", available, wanted) : NULL;
}

/* In one spelling, since a reply to an apply and an item of a list need not be encoded alike. */
static uint64_t hash_fields(JsonText fields) {
    ARENA_SCOPE(scratch);
    return hash_text(json_print_sorted(json_make("[%p]", json_from(fields))));
}

static void scan_managers(JsonText metadata, const Kind *kind, const Marks *marks, Live *live) {
    JsonText ours = {0};
    int index = 0;
    SCAN_EACH(entry, scan_member(metadata, "managedFields")) {
        JsonText manager = scan_member(entry.value, "manager");
        if (scan_is(manager, marks->manager) && scan_is(scan_member(entry.value, "operation"), "Apply"))
            ours = scan_member(entry.value, "fieldsV1");
        else if (scan_is(manager, "kubectl-client-side-apply") &&
                 scan_is(scan_member(entry.value, "apiVersion"), kind->api_version))
            live->kubectl_entry = index;
        index++;
    }
    if (ours.size > 0)
        live->kubectl_entry = -1;
    live->owned = arena_printf("%016" PRIx64, hash_fields(ours));
}

Live live_scan(JsonText object, const Kind *kind, const Marks *marks) {
    JsonText metadata = scan_member(object, "metadata"), annotations = scan_member(metadata, "annotations");
    ScanCursor finalizers = scan_enter(scan_member(metadata, "finalizers"));
    Live live = {.uid = text_or(scan_string(scan_member(metadata, "uid")), ""),
                 .version = scan_string(scan_member(metadata, "resourceVersion")),
                 .sent = scan_string(scan_member(annotations, marks->annotation)),
                 .deleted = time_parse(scan_string(scan_member(metadata, "deletionTimestamp"))),
                 .has_finalizers = scan_next(&finalizers),
                 .keep = scan_is(scan_member(annotations, KEEP_ANNOTATION), "true"),
                 .kubectl_entry = -1};
    scan_managers(metadata, kind, marks, &live);
    const Kind *workload = workload_kind(kind->api_version, kind->name);
    if (workload)
        live.unavailable = why_unavailable(object, workload);
    if (kind_is(&kind_crd, kind->api_version, kind->name))
        live.defines = arena_printf("%s.%s", text_or(scan_string(scan_path(object, "spec.names.kind")), ""),
                                    text_or(scan_string(scan_path(object, "spec.group")), ""));
    return live;
}

static int compare_collections(const Probe *first, const Probe *second) {
    int order = strcmp(first->kind->name, second->kind->name);
    if (order == 0)
        order = strcmp(first->kind->api_version, second->kind->api_version);
    return order != 0 ? order : strcmp(text_or(first->namespace, ""), text_or(second->namespace, ""));
}

static int compare_probes(const void *a, const void *b) {
    int order = compare_collections(a, b);
    return order != 0 ? order : strcmp(((const Probe *)a)->name, ((const Probe *)b)->name);
}

static int compare_with_name(const void *name, const void *probe) {
    return strcmp(name, ((const Probe *)probe)->name);
}

static void keep_live(const Reading *reading, const Probe *probe, JsonText object) {
    ARENA_USE(reading->arena);
    *probe->live = live_scan(object, probe->kind, reading->marks);
}

static int visit_item(void *context, JsonText item, UNUSED Error *err) {
    const Reading *reading = context;
    const char *name = text_or(scan_string(scan_path(item, "metadata.name")), "");
    const Probe *probe = bsearch(name, reading->run, reading->run_size, sizeof(Probe), compare_with_name);
    if (probe)
        keep_live(reading, probe, item);
    return 0;
}

static void note_result(Reading *reading, int result, const Error *err) {
    if (result >= 0 || result == KUBE_NOT_FOUND || result == KUBE_NOT_SERVED || reading->failure < 0)
        return;
    reading->failure = result;
    *reading->err = *err;
}

static void collect_down_to(Reading *reading, size_t in_flight) {
    while (reading->batch.in_flight > in_flight) {
        ARENA_SCOPE(scratch);
        void *probe;
        KubeReply reply;
        Error err;
        int r = kube_batch_collect(&reading->batch, &probe, &reply, &err);
        note_result(reading, r, &err);
        if (r >= 0)
            keep_live(reading, probe, reply.body);
    }
}

static void read_run(Reading *reading) {
    ARENA_SCOPE(scratch);
    Probe *run = reading->run;
    KubeRequest request = {.kind = run->kind, .namespace = run->namespace, .metadata_only = !run->whole};
    if (reading->run_size >= LIST_FROM) {
        Error err;
        note_result(reading, kube_list_each(reading->batch.kube, &request, visit_item, reading, &err), &err);
        return;
    }
    for (Probe *probe = run; probe < run + reading->run_size; probe++) {
        collect_down_to(reading, READ_WINDOW - 1);
        request.name = probe->name;
        kube_batch_send(&reading->batch, &request, probe);
    }
}

int live_read(Kube *kube, Probes *probes, const Marks *marks, Error *err) {
    Reading reading = {marks, arena_current(), .batch = {kube}, .err = err};
    VEC_SORT(probes, compare_probes);
    VEC_EACH(probe, probes)
        *probe->live = (Live){.kubectl_entry = -1};
    for (size_t first = 0, end; first < probes->count && reading.failure == 0; first = end) {
        for (end = first + 1; end < probes->count; end++)
            if (compare_collections(&probes->items[first], &probes->items[end]) != 0)
                break;
        reading.run = &probes->items[first];
        reading.run_size = end - first;
        read_run(&reading);
    }
    collect_down_to(&reading, 0);
    return reading.failure;
}
