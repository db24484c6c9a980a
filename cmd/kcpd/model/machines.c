#include "model/machines.h"

#include "base/clock.h"
#include "base/text.h"
#include "model/api.h"

const char *const check_types[CHECK_COUNT] = {
    [CHECK_API_SERVER] = "APIServerPodHealthy",
    [CHECK_CONTROLLER_MANAGER] = "ControllerManagerPodHealthy",
    [CHECK_SCHEDULER] = "SchedulerPodHealthy",
    [CHECK_ETCD_POD] = "EtcdPodHealthy",
    [CHECK_MEMBER] = "EtcdMemberHealthy",
    [CHECK_NODE] = "NodeKubeadmLabelsAndTaintsSet",
    [CHECK_UP_TO_DATE] = "UpToDate",
};
const char *const pod_components[POD_COUNT] = {"kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd"};

Machine *machine_read(cJSON *object) {
    Machine *machine = arena_alloc(sizeof *machine);
    *machine = (Machine){
        .object = object,
        .name = text_or(name_of(object), ""),
        .version = text_or(json_string(object, "spec.version"), ""),
        .failure_domain = text_or(json_string(object, "spec.failureDomain"), NULL),
        .node = text_or(json_string(object, "status.nodeRef.name"), NULL),
        .provider_id = text_or(json_string(object, "spec.providerID"), NULL),
        .kubelet_version = text_or(json_string(object, "status.nodeInfo.kubeletVersion"), NULL),
        .created = time_parse(json_string(object, "metadata.creationTimestamp")),
        .deleted = time_parse(json_string(object, "metadata.deletionTimestamp")),
        .certificates_expiry = time_parse(json_string(object, "status.certificatesExpiryDate")),
    };
    return machine;
}

Truth machine_truth(const Machine *machine, const char *type) {
    return condition_truth(json_member(machine->object, "status"), type);
}

const char *machine_reason(const Machine *machine, const char *type) {
    return json_string(condition_find(json_member(machine->object, "status"), type), "reason");
}

bool machine_has_hook(const Machine *machine) {
    return object_annotation(machine->object, ANNOTATION_HOOK) != NULL;
}

bool machine_marked(const Machine *machine) {
    return machine_truth(machine, "HealthCheckSucceeded") == TRUTH_FALSE &&
           machine_truth(machine, "OwnerRemediated") == TRUTH_FALSE;
}

int64_t machine_certificates_expiry(const Machine *machine) {
    if (machine->certificates_expiry)
        return machine->certificates_expiry;
    return time_parse(object_annotation(machine->config, ANNOTATION_EXPIRY));
}

const char *machine_running_version(const Machine *machine) {
    return text_or(machine->kubelet_version, machine->version);
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(Machine *const *)a)->name, (*(Machine *const *)b)->name);
}

void machines_insert(Machines *set, Machine *machine) {
    VEC_EACH(slot, set)
        if (text_equal((*slot)->name, machine->name)) {
            *slot = machine;
            return;
        }
    VEC_PUSH(set, machine);
    VEC_SORT(set, compare_names);
}

Machine *machines_find(const Machines *set, const char *name) {
    VEC_EACH(machine, set)
        if (text_equal((*machine)->name, name))
            return *machine;
    return NULL;
}

Machine *machines_oldest(const Machines *set) {
    Machine *oldest = NULL;
    VEC_EACH(machine, set)
        if (!oldest || (*machine)->created < oldest->created)
            oldest = *machine;
    return oldest;
}

const char *machines_names(const Machines *set) {
    Strings names = {0};
    VEC_EACH(machine, set)
        VEC_PUSH(&names, (*machine)->name);
    return strings_join(&names, ", ");
}

struct Filter {
    enum { BOTH, EITHER, NOT, TEST, IN_DOMAINS, CONTROLLED_BY, HASH, CREATED_BEFORE, ANNOTATED } kind;
    const Filter *first, *second;
    bool (*test)(const Machine *machine);
    Strings domains;
    const char *text;
    int64_t time;
};

static bool passes(const Filter *filter, const Machine *machine) {
    const cJSON *controller;
    switch (filter->kind) {
    case BOTH:
        return passes(filter->first, machine) && passes(filter->second, machine);
    case EITHER:
        return passes(filter->first, machine) || passes(filter->second, machine);
    case NOT:
        return !passes(filter->first, machine);
    case TEST:
        return filter->test(machine);
    case IN_DOMAINS:
        return strings_contain(&filter->domains, text_or(machine->failure_domain, ""));
    case CONTROLLED_BY:
        controller = object_controller(machine->object);
        return text_equal(json_string(controller, "kind"), kind_control_plane.name) &&
               text_equal(json_string(controller, "name"), filter->text);
    case HASH:
        return text_equal(object_label(machine->object, LABEL_HASH), filter->text);
    case CREATED_BEFORE:
        return machine->created < filter->time;
    case ANNOTATED:
        return object_annotation(machine->object, filter->text) != NULL;
    }
    return false;
}

Machines machines_filter(const Machines *set, const Filter *filter) {
    Machines passed = {0};
    VEC_EACH(machine, set)
        if (passes(filter, *machine))
            VEC_PUSH(&passed, *machine);
    return passed;
}

size_t machines_count(const Machines *set, const Filter *filter) {
    return machines_filter(set, filter).count;
}

static const Filter *keep(Filter filter) {
    return arena_copy(&filter, sizeof filter);
}

const Filter *filter_and(const Filter *first, const Filter *second) {
    return keep((Filter){BOTH, first, second});
}

const Filter *filter_or(const Filter *first, const Filter *second) {
    return keep((Filter){EITHER, first, second});
}

const Filter *filter_not(const Filter *filter) {
    return keep((Filter){NOT, filter});
}

const Filter *filter_by(bool (*test)(const Machine *machine)) {
    return keep((Filter){TEST, .test = test});
}

const Filter *filter_in_domains(Strings domains) {
    return keep((Filter){IN_DOMAINS, .domains = domains});
}

const Filter *filter_controlled_by(const char *control_plane) {
    return keep((Filter){CONTROLLED_BY, .text = control_plane});
}

static bool deleting(const Machine *machine) {
    return machine->deleted != 0;
}

const Filter *filter_deleting(void) {
    return filter_by(deleting);
}

static bool outdated(const Machine *machine) {
    return machine->outdated.count > 0;
}

const Filter *filter_outdated(void) {
    return filter_by(outdated);
}

const Filter *filter_hash(const char *hash) {
    return keep((Filter){HASH, .text = hash});
}

const Filter *filter_created_before(int64_t time) {
    return keep((Filter){CREATED_BEFORE, .time = time});
}

const Filter *filter_annotated(const char *key) {
    return keep((Filter){ANNOTATED, .text = key});
}

/* `sign` is 1 for the emptiest domain and -1 for the fullest. */
static const char *pick_domain(const Strings *domains, const Machines *counted, const Machines *all, int sign) {
    const char *best = NULL;
    int64_t best_rank = 0;
    VEC_EACH(domain, domains) {
        const Filter *here = filter_in_domains((Strings){domain, 1, 1});
        size_t share = machines_count(counted, here);
        int64_t rank = sign * (int64_t)(share * (all->count + 1) + machines_count(all, here));
        if (sign < 0 && share == 0)
            continue;
        if (!best || rank < best_rank || (rank == best_rank && strcmp(*domain, best) < 0)) {
            best = *domain;
            best_rank = rank;
        }
    }
    return best;
}

const char *domain_with_fewest(const Strings *domains, const Machines *counted, const Machines *all) {
    return pick_domain(domains, counted, all, 1);
}

const char *domain_with_most(const Strings *domains, const Machines *counted, const Machines *all) {
    return pick_domain(domains, counted, all, -1);
}
