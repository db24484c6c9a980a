/* A real etcd and kube-apiserver on loopback, with RBAC and no controllers or kubelets.
 * One serves the whole test program, whose tests run one at a time. Each test finds it pristine, except that CRDs
 * stay: the server slows down creates for a while after a CRD is established.
 * With WATCHBILL_TEST_CLUSTER=DIR, the one that `scripts/cluster up DIR` started is used, and wiped.
 * Inside a lab (support/lab.h), the lab's cluster is used, and not wiped. */
#pragma once

#include "support/process.h"

/* A fixture of your own calls these two. */
#define CLUSTER_SUITE(name) TestSuite(name, .init = cluster_setup, .fini = cluster_teardown)
void cluster_setup(void);
void cluster_teardown(void);
/* Points the harness at the cluster whose files are in `other`, as it is. The text must last as long as the test. */
void cluster_use(const char *other);

/* https://127.0.0.1:<port> */
const char *cluster_server(void);
/* A file of the cluster's folder, such as "pki/ca.crt". */
const char *cluster_path(const char *name);
/* The administrator's. */
const char *cluster_kubeconfig(void);
const char *cluster_token(void);

/* A token of the ServiceAccount "namespace/name". The account and its namespace are made if they are missing. */
const char *cluster_account_token(const char *account);
/* Writes a kubeconfig and returns its path. A NULL `server` or `ca_file` is the cluster's own. */
const char *cluster_kubeconfig_for(const char *server, const char *ca_file, const char *token);
/* Applies roles and bindings, and waits until the server honours them. */
void cluster_grant(const char *manifests);

/* The server comes back on the same port. If a test leaves it stopped, the next one starts it. */
void cluster_stop_apiserver(void);
void cluster_start_apiserver(void);
/* Drops etcd's history. The server's watch cache keeps its own until the server is restarted. */
void cluster_compact(void);
void cluster_backup(void);
/* Restarts both servers on the backup's data, so resourceVersions go back. */
void cluster_restore(void);

/* Runs kube-controller-manager for this test, with controllers such as "garbagecollector,namespace". */
Process *cluster_run_controllers(const char *controllers);
