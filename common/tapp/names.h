/* The names of the TApp API that more than one program needs. docs/tappd-rollouts.md describes them. */
#pragma once

#include "kube/kind.h"

extern const Kind kind_tapp;

/* Types of `status.conditions`. */
#define TAPP_READY "Ready"
#define TAPP_AVAILABLE "Available"
#define TAPP_PROGRESSING "Progressing"
#define TAPP_STALLED "Stalled"

/* Reasons of Progressing. Only the first comes with True. */
#define TAPP_ROLLING_OUT "RollingOut"
#define TAPP_PAUSED "Paused"
#define TAPP_PARTITIONED "Partitioned"
#define TAPP_COMPLETE "Complete"

/* Every ControllerRevision of a TApp has this label; its value is the hash that ends the revision's name. */
#define TAPP_REVISION_LABEL "watchbill.dev/tapp-revision"
#define CHANGE_CAUSE_ANNOTATION "kubernetes.io/change-cause"

/* What `spec.template` is called in pins and in `defaultTemplateName`. */
#define TAPP_DEFAULT_TEMPLATE "default"
