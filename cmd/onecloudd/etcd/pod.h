/* The pod and the claim of one etcd member. All of it is pure. */
#pragma once

#include "etcd/members.h"
#include "kube/kind.h"

typedef struct EtcdGroup {
    const cJSON *cluster;
    const cJSON *spec; /* the cluster's, with defaults */
    const char *name, *namespace;
    const char *trust; /* the trust annotation of its Secrets, or NULL */
    bool tls, controller_nodes;
} EtcdGroup;

const char *etcd_image(const EtcdGroup *group);
const char *etcd_host(const EtcdGroup *group, const char *member);
const char *etcd_peer_url(const EtcdGroup *group, const char *member);
/* A `seed` starts a new cluster. */
cJSON *etcd_pod(const EtcdGroup *group, const char *name, const EtcdMembers *members, bool seed, bool has_claim);
/* NULL if the data is to be kept in memory. */
cJSON *etcd_claim(const EtcdGroup *group, const char *name);
