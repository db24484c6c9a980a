/* What one namespace needs, decided from plain structs. All of it is pure. */
#pragma once

#include "problems.h"
#include "registry.h"

/* One of our pull Secrets. */
typedef struct Copy {
    const char *name, *uid, *version;
    bool deleting;
    CopyRecord record;
} Copy;

typedef struct Account {
    const char *name, *uid, *version;
    bool managed;
    Strings pull_secrets;
    Strings added; /* those of them that it records as ours */
    Strings skips;
} Account;

typedef struct NamespaceView {
    const char *name;
    JsonText labels;
    Strings skips;
    VEC(Copy) copies;
    VEC(Account) accounts;
    Strings taken; /* names that others' Secrets are known to hold */
} NamespaceView;

typedef enum StepType {
    STEP_CREATE_SECRET,
    STEP_UPDATE_SECRET,
    STEP_DELETE_SECRET,
    STEP_REPLACE_SECRET, /* for what a patch cannot change */
    STEP_CREATE_ACCOUNT,
    STEP_UPDATE_ACCOUNT,
} StepType;

/* One change. The steps of a plan are independent; what must follow a step comes in the plan after it. */
typedef struct Step {
    StepType type;
    const char *name, *uid, *version;
    const Registry *registry;    /* to create, update or replace a Secret */
    const char *old_extras;      /* to update a Secret */
    Strings pull_secrets, added; /* for an account */
} Step;

typedef VEC(Step) Steps;

Steps namespace_plan(const NamespaceView *view, const Registries *registries);

typedef enum Coverage { COVERAGE_UNWANTED, COVERAGE_DONE, COVERAGE_PENDING, COVERAGE_BLOCKED } Coverage;

/* How far one Registry has come in a namespace. `obstacle` is set for COVERAGE_BLOCKED. */
Coverage namespace_coverage(const NamespaceView *view, const Registry *registry, const ProblemList *problems,
                            Problem *obstacle);

const Copy *namespace_find_copy(const NamespaceView *view, const char *name);
