/* One platform as it should be: the catalogue's entries, joined with a cluster's spec and passwords.
 * Building it is pure, and all of it is in the current arena. */
#pragma once

#include "kube/kind.h"
#include "model/template.h"
#include "settings.h"

typedef struct NodeFacts {
    int masters, ready_masters; /* by either of the two role labels */
    bool baremetal;             /* some Node is labelled for the baremetal agent */
    int64_t millicores, memory; /* the capacity of one Ready master, or 0 */
} NodeFacts;

typedef enum Presence {
    PRESENT,
    ABSENT,    /* disabled, or of another edition or product */
    UNDECIDED, /* neither created nor deleted */
} Presence;

/* One entry of the catalogue; for a zoned one, in one zone. */
typedef struct Component {
    const cJSON *row;
    const char *name;
    const char *zone;   /* a custom zone, or NULL */
    const char *object; /* the name of its workload and Service */
    const Kind *kind;   /* of its workload, or NULL */
    Presence presence;
    const cJSON *block;                  /* its part of the spec; may be NULL */
    const struct Component *file_owner;  /* whose config file it mounts, or NULL */
    const struct Component *login_owner; /* whose logins it uses, or NULL */
    const cJSON *account;                /* those logins: an entry of the cluster config */
    Scope scope;
} Component;

typedef struct ModelInput {
    const Settings *settings;
    const cJSON *rows; /* NULL is the catalogue */
    const cJSON *cluster;
    const cJSON *spec;     /* with defaults and generated passwords */
    const cJSON *accounts; /* the cluster config */
    const char *instance;
    NodeFacts nodes;
    const cJSON *node_ports;    /* what the API server chose: Service, then port name */
    const cJSON *service_ports; /* by the same keys: the `live` port, and the one last `applied` */
} ModelInput;

typedef struct Model {
    ModelInput input;
    const char *name, *namespace;
    const char *prefix; /* of its objects' names */
    Scope scope;
    VEC(Component) components;
} Model;

const Model *model_build(const ModelInput *input);
/* For a zoned entry, the one of the default zone. NULL if unknown. */
const Component *model_find(const Model *model, const char *name);
/* The start of the names of a cluster's objects and hosts. */
const char *cluster_prefix(const char *cluster_name);

/* The keys of an entry in the spec and in the cluster config. The second is NULL if it has no logins of its own. */
const char *row_spec_key(const cJSON *row);
const char *row_account_key(const cJSON *row);
/* NodePort, ClusterIP, Headless or None. */
const char *row_service_type(const cJSON *row);
/* The name of a component's ConfigMap. */
const char *config_map_name(const cJSON *cluster, const char *component, const char *object);

/* The ports of its Service: name, port, targetPort, and nodePort unless the API server is to choose one. */
const cJSON *component_ports(const Component *component);
