/* Nodes without kubelets: the tests write what a kubelet would. */
#pragma once

#include "support/upgraded/scene.h"

#define OLD "v1.33.4"
#define NEW "v1.34.3"
#define CONTROL_PLANE "node-role.kubernetes.io/control-plane: ''"
/* An unmanaged control plane Node at NEW that each test finds, so that the real server's version does not count. */
#define BYSTANDER "bystander"

void upgraded_setup(void);
#define UPGRADED_SUITE(name) TestSuite(name, .init = upgraded_setup, .fini = cluster_teardown)

/* Managed, Ready and at OLD. `labels` are further ones, in YAML's flow style. */
void node_create(const char *name, const char *labels);
void node_report(const char *name, const char *version, bool ready);
/* Waits until the node is the upgrade's current one. */
void node_await_turn(const char *upgrade, const char *name);
void node_await_cordon(const char *name, bool cordoned);

#define CLOUD_KEY "the-cluster-key"
#define CLOUD_NODES "/v3/organizations/org/clusters/cl/nodes"
/* Makes the mock the cloud's provision service. */
const char *const *cloud_environment(const Mock *cloud);
