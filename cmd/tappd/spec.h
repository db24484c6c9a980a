/* A TApp's spec, read into plain structs with its defaults. Pure. Objects stored before the CRD had a schema may hold
 * anything, so every type is checked here. */
#pragma once

#include "base/quantity.h"
#include "kube/selector.h"
#include "pod.h"

/* Why something cannot be done, for the Stalled condition and its Event. {0} is none. */
typedef struct Problem {
    const char *reason, *message;
} Problem;

/* Keeps the first problem. */
void problem_note(Problem *problem, const char *reason, const char *format, ...) PRINTF(3, 4);

typedef struct Template {
    const char *name;
    const cJSON *source; /* NULL if there is none of this name */
    Fingerprint fingerprint;
    Restart restart;
    bool rolling;    /* else its instances get a forced update */
    Problem problem; /* with one, no pod is made from it or changed to it */
} Template;

typedef struct Budget {
    int amount; /* 0 if unreadable */
    bool percent;
} Budget;

typedef struct ClaimTemplate {
    const char *name;
    const cJSON *source;
    Quantity size;
} ClaimTemplate;

typedef enum Retention { RETENTION_UNSET, RETENTION_RETAIN, RETENTION_DELETE } Retention;

typedef struct Spec {
    const cJSON *source;
    int replicas;
    const cJSON *selector_source;
    bool selector_defaulted;
    const char *selector_text;
    Selector selector; /* less what it says of the instance labels */

    VEC(Template) templates; /* those that a pin or the default name refers to, by name */
    Template **template_of;  /* by id, below `replicas` */
    bool *killed;            /* likewise */
    Strings unused;          /* the pool entries that autoDeleteUnusedTemplate removes */

    Budget rolling_budget, forced_budget;
    int partition, min_ready_seconds, history_limit;
    bool paused, resize_in_place, force_delete, never_migrate, keep_finished;

    const char *service_name; /* NULL if unset */
    VEC(ClaimTemplate) claims;
    Retention when_deleted, when_scaled;
} Spec;

/* Fails with -EINVAL if nothing can safely be done for the TApp. A fault of one template or budget is no failure. */
int spec_read(const cJSON *source, Spec *spec, Error *err);
/* How many of `wanted` instances may be unavailable. */
int budget_of(Budget budget, int wanted);
