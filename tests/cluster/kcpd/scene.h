/* What kcpd's cluster tests share. They are built twice: on the stand-in CRDs, and with UPSTREAM_CRDS on upstream's. */
#pragma once

#include "support/kcpd/hosts.h"

#define KCPD_SUITE(name) TestSuite(name, .init = scene_setup, .fini = cluster_teardown)
void scene_setup(void);

#define VERSION "v1.33.4"
#define NEXT_VERSION "v1.34.3"
#define FAST_KEYS "encryptionAlgorithm: ECDSA-P256"

/* `proxy` may be NULL. */
Process *start_kcpd(Proxy *proxy);
/* With stacked etcd. */
void create_control_plane(int replicas);
/* The same, and waits until it is healthy. */
void bring_up(int replicas);

const char *machine_name(int index);
const char *machine_key(const char *name);
bool is_deleting(const char *name);
/* Whether the control plane's condition has this "<status>/<reason>", and a message that holds `text`. */
bool says(const char *type, const char *state, const char *text);
/* Waits until the daemon has made a few more passes. */
void await_passes(Process *daemon);
/* Kills the daemon between the server's answer to a request and its own next step. */
void crash_after(Process *daemon, Proxy *proxy, Fault fault);
Process *restart_once_crashed(Process *daemon, Proxy *proxy);
/* Creates the control plane, and checks the CRDs' defaults and rules on it. */
void check_admission_rules(void);
