/* A component's Kubernetes objects, as they should be. All of it is pure. A function gives NULL if the component has
 * no such object. */
#pragma once

#include "model/model.h"

/* An object of the cluster's namespace that the cluster owns. */
cJSON *render_owned(const Model *model, const Kind *kind, const char *name);

/* `live` may be NULL. It keeps the resource limits that it was given. */
cJSON *render_workload(const Model *model, const Component *component, const cJSON *live);
cJSON *render_config_map(const Model *model, const Component *component, const char *text);
cJSON *render_claim(const Model *model, const Component *component);
cJSON *render_ingress(const Model *model, const Component *component);
/* An array. */
cJSON *render_services(const Model *model, const Component *component);

/* The tolerations of a pod, given those of its block. */
cJSON *render_tolerations(const cJSON *asked);
/* The pod template of a Deployment, DaemonSet or CronJob. */
cJSON *workload_template(const cJSON *workload);
