/* What every test of registryd starts from: the CRD, the home namespace, the namespaces team-a and team-b, a proxy
 * that records requests, and the ECR mock. No daemon started here can reach the real ECR. */
#pragma once

#include "ecr_mock.h"

#define HOME "containership-core"
#define SKIP "watchbill.dev/skip-registries"
#define LOGIN(password) "serveraddress: r.example, credentials: {username: user, password: " password "}"
#define BY_REFERENCE "serveraddress: r.example, credentialsSecretRef: {name: login}"
#define SECRETS "*/secrets*"

#define REGISTRYD_SUITE(name) TestSuite(name, .init = scene_setup, .fini = cluster_teardown)
void scene_setup(void);

extern Proxy *proxy;
extern Ecr *ecr;

/* Starts the daemon behind the proxy, with these further flags. */
#define start_registryd(...) start_registryd_with(ARGS("-v=1", ##__VA_ARGS__))
Process *start_registryd_with(const char *const *args);
/* Applies the Registry "pull" with the password "first", starts the daemon, and waits until it is Ready. */
Process *start_settled(void);

/* `spec` is the members of a YAML mapping. */
void apply_registry(const char *name, const char *spec);
void apply_login(const char *password);
const char *ready_message(const char *registry);
/* Waits for a Ready condition such as "True/Synced", of the current generation. */
void await_ready(const char *registry, const char *wanted);

/* The decoded Docker configuration of the Secret "namespace/name"; "" if it is absent. */
const char *config_of(const char *key);
void await_password(const char *key, const char *password);
void await_no_secret(const char *key);
/* The imagePullSecrets of the ServiceAccount "namespace/name", joined by commas. */
const char *entries_of(const char *key);
void await_entries(const char *key, const char *wanted);

/* The recorded writes, less server-side dry runs. */
int count_writes(const char *path);
/* Waits until the daemon has nothing to do, and then empties the proxy's record. */
void settle(Process *daemon);
