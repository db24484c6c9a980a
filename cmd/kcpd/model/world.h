/* All that a pass knows about one control plane, as plain data in the current arena.
 * observe/ fills it in, world_assess draws conclusions, and plan/ decides from it without asking any server. */
#pragma once

#include "etcd/members.h"
#include "model/api.h"
#include "model/machines.h"
#include "model/spec.h"

/* Our own conditions on a KubeadmControlPlane. */
#define CONDITION_REACHABLE "WorkloadReachable"
#define CONDITION_BLOCKED "Blocked"

enum {
    JOIN_GRACE = 120,       /* seconds for a new Node's etcd member to start */
    CONNECTION_GRACE = 300, /* seconds for which the last conditions outlive the connection */
};

typedef struct Node {
    const char *name, *provider_id;
    int64_t created;
    bool control_plane; /* it has either role label */
    bool tainted;       /* as a control plane Node */
    bool ready, unreachable;
    Condition pods[POD_COUNT]; /* without their types */
} Node;

typedef struct Workload {
    const char *failure; /* why it could not be read, or NULL */
    cJSON *kubeadm_config;
    VEC(Node) nodes;
    Reports reports;
} Workload;

typedef enum SecretRole {
    SECRET_CA,
    SECRET_ETCD,
    SECRET_PROXY,
    SECRET_ACCOUNTS,
    SECRET_ETCD_CLIENT,
    SECRET_KUBECONFIG,
    SECRET_COUNT,
} SecretRole;

typedef struct World {
    int64_t now;
    cJSON *control_plane;
    const char *namespace, *name;
    Spec spec;

    const char *cluster_name; /* NULL until a Cluster owns the control plane */
    const cJSON *cluster;     /* NULL if it is missing */
    bool passed_over;         /* the Cluster names another object as its control plane */
    bool paused, provisioned;
    const char *endpoint; /* https://host:port, or NULL */
    Strings domains;

    Machines machines;  /* ours */
    Machines orphans;   /* the cluster's control plane Machines that have no controller */
    Machines strangers; /* and those that have another */
    size_t workers;     /* other Machines and MachinePools; counted only while deleting */

    cJSON *template;
    const Kind *template_kind, *infrastructure_kind;
    const char *template_problem; /* why it cannot be cloned, or NULL */
    cJSON *secrets[SECRET_COUNT];
    const char *certificate_problem; /* why the certificates cannot be used, or NULL */
    Workload workload;

    /* From world_assess. */
    bool initialized;
    Etcd etcd;
} World;

/* A World with no Machines, Secrets or connection. `cluster` may be NULL. */
World world_new(cJSON *control_plane, const cJSON *cluster, int64_t now);
/* Files a control plane Machine by its controller. */
Machine *world_add_machine(World *world, cJSON *object);
/* Judges etcd and each Machine. Call it once all is filled in. */
void world_assess(World *world);

const Node *world_node(const World *world, const char *name);
/* Its nodeRef, or else the Node with its provider id; NULL if there is neither. */
const char *world_node_name(const World *world, const Machine *machine);
const Member *world_member_of(const World *world, const Machine *machine);
/* The member that answered on its Node, whatever that is named; or NULL. */
const Member *world_member_on(const World *world, const Machine *machine);
/* The members that are named after no Machine's Node. */
MemberList world_unclaimed_members(const World *world);
/* It has no Node yet, or a new Node whose member has not started. */
bool world_is_joining(const World *world, const Machine *machine);
/* The workload cluster has been out of reach for longer than CONNECTION_GRACE. */
bool world_connection_down(const World *world);

/* Its pods are all missing. */
Node node_read(const cJSON *node);
/* `pod` is NULL if it does not exist. */
Condition pod_judge(const cJSON *pod);
