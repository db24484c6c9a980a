/* The shared setting of tappd's tests: the TApp `web` in the namespace `default`, and the part of a kubelet. */
#pragma once

#include "support/harness.h"

#define TAPPD_SUITE(name) TestSuite(name, .init = scene_setup, .fini = cluster_teardown)
void scene_setup(void);

#define GATE "tkestack.io/InPlaceUpdate"
/* A pod template with one container, whose members are given. */
#define TEMPLATE(container) "{metadata: {labels: {app: web}}, spec: {containers: [{name: app, " container "}]}}"
#define WEB "template: " TEMPLATE("image: 'nginx:1'")
#define DATA_CLAIM(size) \
    "{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: " size "}}}}"

extern Proxy *proxy;
extern Process *tappd;

#define start_tappd(...) (tappd = daemon_start("tappd", .proxy = proxy, .args = ARGS(NO_ELECTION, ##__VA_ARGS__)))

/* `spec` is the members of a YAML mapping. */
void create_tapp(const char *name, const char *spec);
/* Merges into the spec of `web`, and waits until tappd has dealt with that. */
void edit_web(const char *spec);
/* Creates `web`, starts tappd, and makes `replicas` pods ready. */
void start_web(int replicas, const char *spec);

/* Waits until the status is about the present generation, and tappd has nothing left to do. */
void await_observed(const char *tapp);
/* The instances' states in the order of their ids, such as "Running Killed". */
void await_states(const char *tapp, const char *wanted);
/* `wanted` is like "True/NameTaken", or "" for none. Returns the message. */
const char *await_condition(const char *tapp, const char *type, const char *wanted);
void await_gate(const char *pod, const char *wanted);
/* Waits for a pod of this name with another UID. */
void await_successor(const char *pod, const char *uid);

const char *uid_of(const char *pod);
const char *image_of(const char *pod);
/* Reports that the pod's containers run their images under new ids, and, once its gate is open, that it is ready. */
void run_pod(const char *pod);
void end_pod(const char *pod, const char *phase);
/* Writes that were not merely tried. */
int count_writes(const char *method, const char *path);
