/* Decides what one pass changes in Kubernetes. It is pure, but for drawing the passwords that are missing.
 *
 * Take-over: while a cluster has no `status.takeOver`, every change of an existing object is held, and listed there
 * with a digest of what was wanted. It stays held until it is approved, or until something else is wanted. */
#pragma once

#include "observe.h"
#include "problems.h"

/* One write. Its body is kept as text, which is a tenth of the size of a tree. */
typedef struct Edit {
    KubeVerb verb; /* create, merge patch or delete */
    const Kind *kind;
    const char *name, *uid, *version;
    const char *body;
    const Component *component; /* may be NULL */
} Edit;

typedef VEC(Edit) Edits;

/* What to do when a user exists already. */
typedef enum PasswordRule {
    PASSWORD_KEEP,
    PASSWORD_CHECK, /* a new config file will rely on it */
    PASSWORD_SET,   /* if it is wrong */
} PasswordRule;

typedef struct LoginRules {
    PasswordRule mysql, clickhouse, keystone;
    bool refused; /* its config file cannot carry them */
    bool held;    /* pods run with other ones, in a file that waits for approval */
} LoginRules;

typedef struct Plan {
    const Observed *observed;
    const Model *model; /* NULL if nothing can be done */
    Strings secrets;    /* for `redact` */
    Problems problems;

    /* Generated values and certificates come first, and a pass that writes any does nothing else. */
    Edits foundation;
    CertificateView certificates;
    CertificateStep certificate_steps[SECRET_COUNT];

    Edits edits;
    LoginRules *logins; /* for each component, though only a login's owner has any */
    bool taking_over;   /* this pass only records what is held */
    cJSON *held;        /* an array, for the status */
} Plan;

Plan *plan_platform(const Observed *observed);

/* The rest is shared by the files that plan. */

/* Sets `model` and adds the edits that store generated values, or adds a problem. */
void plan_foundation(Plan *plan);
/* Whether a change of an existing object must wait for approval. `wanted` is any text that stands for the goal. */
bool plan_holds(Plan *plan, const Kind *kind, const char *name, const char *wanted, const char *change);
/* Holds the replacement of etcd's members that have another version than the spec. */
void plan_etcd_hold(Plan *plan);
/* Whether a cluster's status holds the change of an object towards `wanted`. */
bool status_holds(const cJSON *cluster, const Kind *kind, const char *name, const char *wanted);
/* `object` is Kind/name. */
bool plan_approves(const Plan *plan, const char *object);
/* The edit that creates `after`, or turns `live` into it. */
Edit edit_towards(const Kind *kind, const cJSON *live, const cJSON *after);
/* A short digest. */
const char *digest(const char *text);
