/* The status of an OnecloudCluster, apart from etcd's. All of it is pure. */
#pragma once

#include "plan.h"

/* Of a workload's first container. */
cJSON *image_status(const cJSON *workload);
/* Sets each Deployment's entry, what is held, and the conditions. `problems` are those of the whole pass. */
void status_update(cJSON *status, const Plan *plan, const Problems *problems);
