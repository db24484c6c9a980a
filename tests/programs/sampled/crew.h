/* A Crew keeps `spec.size` ConfigMaps, its members, which carry the label crew=<name>. Its status counts them, and the
 * Pods that it controls. Each pass logs "pass of <name>;". Further fields of the spec make it misbehave:
 *   randomNames   members get generated names, so a stale cache would make too many
 *   blockUntil    the first action blocks its worker until this file exists
 *   callOut       the first action posts to this URL
 *   fail          the reconcile fails: "retry", "terminal", or "write" to write where it may not
 *   requeueMsec   the key asks to run again
 *   countSecrets  the status counts the namespace's Secrets, through a lazy watch
 *   noStatus      no status is written */
#pragma once

#include "runtime/pass.h"

typedef struct Member {
    const char *crew; /* its label */
} Member;

extern const Kind kind_crew;
extern const WatchSpec watch_crews, watch_members, watch_sets, watch_pods, watch_secrets;

int crew_reconcile(Pass *pass, Error *err);
