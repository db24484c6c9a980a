/* Tells the cloud that a node is running again. The duty is recorded in status.unreportedNodes with the node's result,
 * so it survives a restart, and a controller of its own does it, so a slow cloud delays no node. */
#pragma once

#include "containership/cloud.h"
#include "fleet.h"
#include "runtime/daemon.h"

/* Pure: adds the duty to an upgrade's next status. */
void cloud_status_queue(cJSON *status, const Node *node, int64_t now);

int cloud_status_setup(Runtime *runtime, const Cloud *cloud, Error *err);
