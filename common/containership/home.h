/* The home namespace, which switches Containership's daemons on and off.
 * A termination is recorded as an annotation on it, and ends with its deletion. From the annotation on, a gated daemon
 * writes nothing, so whoever terminates must also remove what that daemon made.
 * A home that is absent means either "not installed yet" or "terminated". A process that has seen the home takes it
 * for the second, and stands by until the home is back. One that has not takes it for the first, and installs its CRDs,
 * so that users can apply the namespace and their objects together. Its controllers must do nothing without a home. */
#pragma once

#include "containership/names.h"
#include "runtime/daemon.h"

/* Its value is the time of the request, in RFC 3339. Any value counts. */
#define TERMINATING_ANNOTATION "watchbill.dev/terminating"

/* Pure. Why a daemon must stand by, or NULL. `home` is the Namespace, or NULL when it is absent. */
const char *home_objection(const cJSON *home, bool seen_before);

/* For runtime_add_gate, once in a process. It needs the right to list and watch that Namespace. */
Gate home_gate(void);
