/* The cluster's Nodes as an upgrade sees them, and whether it may begin on them. Pure. */
#pragma once

#include "kube/conditions.h"
#include "upgrade.h"

#define NODE_ID_LABEL "containership.io/node-id"

/* A control plane's static pod. */
typedef struct Component {
    const char *name;    /* the pod's, less the node's */
    const char *version; /* from its image's tag; NULL if that names no Kubernetes release */
    bool unready;
} Component;

typedef struct Node {
    const char *name;
    const char *labels, *taints; /* JSON text, or NULL */
    const char *version;         /* the kubelet's */
    const char *cordoned_for;    /* the UID of the upgrade for which we cordoned it */
    bool ready, down;            /* neither, until the kubelet has reported */
    bool managed, control_plane, unschedulable;
    VEC(Component) components;
} Node;

typedef VEC(Node) Nodes; /* by name */

Node *nodes_find(const Nodes *nodes, const char *name);
/* What the cloud calls it. */
const char *node_cloud_id(const char *name, JsonText labels);
JsonText node_labels(const Node *node);

bool node_selected(const Node *node, const Upgrade *upgrade);
/* What is not at the target yet, or NULL. */
const char *node_behind(const Node *node, const Upgrade *upgrade);
/* What is not Ready, or NULL. */
const char *node_unready(const Node *node);

/* Why the upgrade must not begin. `server_version` stands for a control plane that has no Nodes, and may be NULL. */
Cause fleet_objection(const Nodes *nodes, const Upgrade *upgrade, const char *server_version);
