/* A control plane described as plain facts, and the World that a pass would observe of it.
 * All zeros is health: a Host with only a name is a current Machine with a Ready Node, pods and a voting member. */
#pragma once

#include "base/text.h"
#include "plan/plan.h"
#include "support/objects.h"

#define OLD "v1.33.4"
#define CURRENT "v1.34.3"
#define EXTERNAL_ETCD "kubeadmConfigSpec: {clusterConfiguration: {etcd: {external: {endpoints: [a]}}}}"
enum { NOW = 1800000000, HOST_LIMIT = 12 };

typedef enum Membership { VOTER, NO_MEMBER, UNSTARTED, LEARNER } Membership;

typedef struct Host {
    const char *name; /* of the Machine, its Node and its member; NULL for an empty slot */
    const char *version, *domain;
    int64_t created, deleted; /* by default, hosts are a day old, and the first is the oldest */
    int64_t node_created;
    bool no_machine, no_hook, draining, marked;
    bool no_node_ref, no_node, kubelet_down, pods_down;
    Membership member;
    bool etcd_down;
    const char *member_name, *alarm;
    const char *remediation_for;
    const char *patch; /* YAML that is merged into the Machine */
} Host;

typedef struct Scene {
    Host hosts[HOST_LIMIT];
    int replicas; /* 0 is 3 */
    const char *version;
    const char *spec, *patch, *cluster; /* YAML that is merged into the spec, the control plane and the Cluster */
    const char *note;                   /* of a remediation in progress */
    const char *leader;
    bool uninitialized; /* by its status */
    bool unreachable;
    const char *template_problem, *certificate_problem;
    int64_t now;
} Scene;

/* Already assessed. */
World *scene_world(const Scene *scene);
#define WORLD(...) scene_world(&(Scene){__VA_ARGS__})
/* Whether the voters that run are a majority. */
bool scene_has_quorum(const Scene *scene);
/* The host of a member of the scene's World. */
size_t host_index(const Member *member);

/* The spec of a control plane with three replicas, after `patch`. */
Spec spec_with(const char *patch);
const char *remediation_note(const char *machine, int64_t time, int retries);

/* A plan in a few words, such as "delete a", "join in b" or "wait QuorumAtRisk". */
const char *plan_describe(const Plan *plan);

typedef struct Case {
    const char *why, *want;
    Scene scene;
} Case;

void check_plans(const Case *cases, size_t count);
#define CHECK_PLANS(cases) check_plans((cases), COUNT(cases))
