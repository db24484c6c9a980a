/* The controller's caches, and reading them into a Situation. A heartbeat leaves a Node's record alone, so it wakes
 * nothing. Only the control plane's pods are cached; those of a node being drained are asked for. */
#pragma once

#include "plan.h"
#include "runtime/pass.h"

extern const WatchSpec upgrade_watch, node_watch, component_watch, report_watch;

/* The Nodes that carry our cordon. Their records are of type Node, without a name. */
Entries observe_cordoned(View *view);

/* Adds what the upgrade whose turn it is needs. */
int observe_turn(Pass *pass, OwnPod own, Situation *at, Error *err);

KubeRequest eviction_request(const LeavingPod *pod);
