/* Drives the daemon of tests/programs/sampled. All objects are in `default` unless a test says otherwise. */
#pragma once

#include "support/harness.h"

#define CRD "CustomResourceDefinition"
#define CREW_CRD "crews.sample.watchbill.dev"
#define CREW_CRD_FILE "tests/programs/sampled/crd.yaml"

/* A cluster with the Crew CRD, and a proxy. */
#define SAMPLE_SUITE(name) TestSuite(name, .init = sample_setup, .fini = cluster_teardown)
void sample_setup(void);
extern Proxy *proxy;

/* Starts the daemon behind the proxy, with further flags. The second form waits until it is idle. */
#define sample_start(...) daemon_start("sampled", .proxy = proxy, .args = ARGS("-v=1", ##__VA_ARGS__))
#define sample_run(...) settled(sample_start(__VA_ARGS__))
Process *settled(Process *daemon);

/* `spec` is a format of the fields inside its braces. */
cJSON *put_crew(const char *name, const char *spec, ...) PRINTF(2, 3);
/* A Crew whose pass blocks its worker until unblock(). */
void put_blocked_crew(Process *daemon, const char *name, int size);
void unblock(void);
/* A ConfigMap with the label of a Crew, and no owner. */
void put_orphan(const char *name, const char *crew);
/* The Deployment of the controller that the daemon replaces. */
void put_original(int replicas);
/* As an element of ownerReferences. */
const char *controlled_by(const cJSON *owner);

void await_status(const char *crew, const char *field, int value);
const char *lease_holder(void); /* "" if none */
int members_of(const char *crew);
int passes_of(const Process *daemon, const char *crew);
/* Waits until /readyz has this status and holds this text. */
void await_readiness(Process *daemon, int status, const char *text);
