/* Stand-in servers for the stand-in core. Each runs a real etcd member with TLS on a loopback address, and has a Node
 * and static pods as objects. The test's API server is the workload cluster too, and standin_kubelet serves its
 * port-forwards. etcd's own guard against unsafe changes is off, so only kcpd's stands. */
#pragma once

#include "support/kcpd/core.h"

/* How far the next hosts get. */
typedef enum Boot {
    BOOT_FULLY,
    BOOT_NOT,
    BOOT_UNSTARTED_MEMBER, /* it is added to etcd, and never starts */
    BOOT_MEMBER_ONLY,      /* its member runs, and it has no Node */
} Boot;

/* Installs the core, and creates the Cluster and its CA's Secret. Fails the test if a Machine is ever let go while its
 * member is listed, or a second one initializes etcd. */
void hosts_setup(bool upstream);
/* The same where the core is installed already. */
void hosts_start(void);
void hosts_boot_next(Boot how);
/* How many have been started. A host's Node and member are named after its Machine. */
int hosts_started(void);
/* Kills its member; with `whole`, its Node turns unreachable too. */
void host_stop(const char *name, bool whole);
/* Its member takes connections, and never answers. */
void host_freeze(const char *name);

/* Through a member that runs. */
cJSON *etcd_post(const char *path, const char *format, ...) PRINTF(2, 3);
cJSON *etcd_members(void);
const char *etcd_member_id(const char *name);
/* Its name, once there is one. */
const char *etcd_leader(void);
