/* What a termination must leave alone, whatever its labels say. */
#pragma once

#include "kube/client.h"

/* The API groups of TApps, Cluster API and Cloudpods. */
bool group_is_spared(const char *group);
/* `name` is "plural.group". */
bool crd_is_spared(const char *name);
/* The namespaces of Kubernetes and of Watchbill. */
bool namespace_is_system(const char *name);
/* 1 for one of those, or one that holds a TApp, a control plane, a Cluster, a Machine or a Cloudpods cluster;
 * else 0, or an error. */
int namespace_is_spared(Kube *kube, const char *name, Error *err);
