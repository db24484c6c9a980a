/* Control plane Machines, sets of them, and the filters that pick from a set. Pure; all is in the current arena. */
#pragma once

#include "kube/conditions.h"
#include "kube/kind.h"

/* The conditions that kcpd writes on a Machine. The first four stand for static pods. */
typedef enum Check {
    CHECK_API_SERVER,
    CHECK_CONTROLLER_MANAGER,
    CHECK_SCHEDULER,
    CHECK_ETCD_POD,
    CHECK_MEMBER,
    CHECK_NODE,
    CHECK_UP_TO_DATE,
    CHECK_COUNT,
} Check;
enum { POD_COUNT = CHECK_ETCD_POD + 1 };

extern const char *const check_types[CHECK_COUNT];
extern const char *const pod_components[POD_COUNT];

typedef struct Machine {
    cJSON *object;
    const char *name, *version;
    const char *failure_domain, *node, *provider_id, *kubelet_version; /* each may be NULL */
    int64_t created, deleted, certificates_expiry;                     /* 0 when unset */
    cJSON *config, *infrastructure;                                    /* NULL when missing */
    const Kind *infrastructure_kind;

    /* From world_assess. A check that does not apply has no type. */
    Condition checks[CHECK_COUNT];
    bool pods_run;    /* all its static pods are ready, even if it is being deleted */
    Strings outdated; /* why it must be replaced */
} Machine;

Machine *machine_read(cJSON *object) ALLOCATES;
/* Of a condition as it is stored. */
Truth machine_truth(const Machine *machine, const char *type);
const char *machine_reason(const Machine *machine, const char *type);
bool machine_has_hook(const Machine *machine);
/* A health check has asked for it to be replaced. */
bool machine_marked(const Machine *machine);
/* From its status, or else from its config's annotation; 0 if it is not known. */
int64_t machine_certificates_expiry(const Machine *machine);
/* The kubelet's version, or else the one asked for. */
const char *machine_running_version(const Machine *machine);

/* Keyed and ordered by name. */
typedef VEC(Machine *) Machines;

/* Replaces a Machine of the same name. */
void machines_insert(Machines *set, Machine *machine);
Machine *machines_find(const Machines *set, const char *name);
/* By creation time, then name. NULL if the set is empty. */
Machine *machines_oldest(const Machines *set);
/* Such as "a, b". */
const char *machines_names(const Machines *set);

typedef struct Filter Filter;

/* A new set; the first is not changed. */
Machines machines_filter(const Machines *set, const Filter *filter);
size_t machines_count(const Machines *set, const Filter *filter);

const Filter *filter_and(const Filter *first, const Filter *second);
const Filter *filter_or(const Filter *first, const Filter *second);
const Filter *filter_not(const Filter *filter);
const Filter *filter_by(bool (*test)(const Machine *machine));
/* "" stands for no domain. */
const Filter *filter_in_domains(Strings domains);
const Filter *filter_controlled_by(const char *control_plane);
const Filter *filter_deleting(void);
const Filter *filter_outdated(void);
const Filter *filter_hash(const char *hash);
const Filter *filter_created_before(int64_t time);
const Filter *filter_annotated(const char *key);

/* Both rank the domains by their share of `counted`, then of `all`, then by name, and give NULL if there are none.
 * The fullest must hold one of `counted`. */
const char *domain_with_fewest(const Strings *domains, const Machines *counted, const Machines *all);
const char *domain_with_most(const Strings *domains, const Machines *counted, const Machines *all);
