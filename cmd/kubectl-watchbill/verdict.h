/* How an object stands, read from its status. All of it is pure. */
#pragma once

#include "base/json.h"

/* The exit statuses. docs/kubectl-watchbill.md promises these numbers. */
typedef enum Outcome {
    OUTCOME_DONE = 0,
    OUTCOME_ERROR = 1,
    OUTCOME_USAGE = 2,
    OUTCOME_FAILED = 3, /* it cannot end well unless someone edits it */
    OUTCOME_PAUSED = 4,
    OUTCOME_UNFINISHED = 5,
    OUTCOME_DELETED = 6,
} Outcome;

typedef struct Verdict {
    Outcome outcome;
    const char *reason, *message;
    int64_t since;       /* when the condition behind it last changed; 0 if that is unknown */
    int64_t done, total; /* for a progress bar; a total of 0 draws none */
} Verdict;

/* On a KubeadmControlPlane; its presence counts. */
#define CLUSTER_API_PAUSED "cluster.x-k8s.io/paused"

typedef Verdict Judge(const cJSON *object);

Judge judge_ready; /* by the condition Ready alone */
Judge judge_tapp, judge_cluster_upgrade, judge_control_plane, judge_onecloud;

/* What `judge` says, unless the object is being deleted. The reason and the message are never NULL. */
Verdict verdict_of(Judge *judge, const cJSON *object);
