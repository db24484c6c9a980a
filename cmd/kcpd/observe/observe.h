/* Fills in a Session's World. Nothing here writes. */
#pragma once

#include "session.h"

/* From the management cluster. Leaves world.control_plane NULL if the object is gone. */
int observe_management(Session *session, Error *err);
/* From the workload cluster and its etcd. A failure is a fact of the World, not an error. */
void observe_workload(Session *session);

/* `object` is NULL if it does not exist. */
int fetch_optional(Kube *kube, const KubeRequest *request, cJSON **object, Error *err);
/* The same, for an object in the workload cluster's kube-system, or a cluster-scoped one. */
int workload_get(const Session *session, const Kind *kind, const char *name, cJSON **object, Error *err);
