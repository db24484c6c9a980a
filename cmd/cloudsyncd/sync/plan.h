/* Decides how one kind's objects follow a listing. All of it is pure. */
#pragma once

#include "kube/request.h"
#include "source/item.h"

/* "true" on the Secret that holds a synced Registry's credentials. */
#define CREDENTIALS_LABEL "watchbill.dev/credentials"

enum { HISTORY_ENTRY_LIMIT = 10, HISTORY_SIZE_LIMIT = 32 << 10 };

typedef struct SyncStep {
    KubeVerb verb; /* KUBE_CREATE, KUBE_MERGE_PATCH or KUBE_DELETE */
    const char *name;
    const cJSON *object; /* as it is; NULL for a create */
    const cJSON *body;
} SyncStep;

typedef VEC(SyncStep) SyncSteps;

typedef struct SyncPlan {
    SyncSteps secrets; /* they come first */
    SyncSteps writes;
    SyncSteps deletions; /* for the caller to hold back until enough polls agree */
    JsonNodes foreign;   /* not at the source, and not ours to delete */
} SyncPlan;

const char *credentials_secret_name(const char *id);
/* `objects` are those of the home namespace, and `secrets` those with CREDENTIALS_LABEL. */
SyncPlan sync_plan(const SyncKind *kind, const Listing *listing, const JsonNodes *objects, const JsonNodes *secrets);

/* The history annotation with `spec` added, less the oldest entries that pass the limits. */
const char *history_append(const char *history, const cJSON *spec);
/* The version of the last entry, or "". */
const char *history_previous_version(const char *history);

/* For how long the polls have called for the same deletions. {0} is "not at all". */
typedef struct Agreement {
    uint64_t subject, since;
} Agreement;

/* Notes one poll's deletions, and returns how much longer they must wait, out of `patience`. */
uint64_t agreement_note(Agreement *agreement, const SyncSteps *deletions, uint64_t patience, uint64_t now);
