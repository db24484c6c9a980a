/* Real nodes, on the test hosts of tests/lab. docs/labs.md is the guide.
 * A node test already runs inside a lab of one node, h1, and CLUSTER_SUITE uses that lab's cluster. Nothing is wiped
 * there, so a test keeps to namespaces of its own.
 * A kubeadm test is in a PLAIN_SUITE, and brings up its own lab with lab_up. */
#pragma once

#include "support/process.h"

/* On every host. The first two serve "v1" or "v2" over HTTP on port 8080, and hold busybox. */
#define LAB_IMAGE "lab.test/app:v1"
#define LAB_IMAGE_V2 "lab.test/app:v2"
#define LAB_CURL_IMAGE "lab.test/curl:v1"

/* The one-node lab's registry, and a copy of LAB_IMAGE that can be pulled only with this login. The node keeps what
 * it has pulled, so a pod that must be refused needs imagePullPolicy Always. */
#define LAB_REGISTRY "registry.lab.test:5000"
#define LAB_REGISTRY_USER "lab"
#define LAB_REGISTRY_PASSWORD "lab-password"
#define LAB_PRIVATE_IMAGE LAB_REGISTRY "/private:v1"

/* The test's own address, as hosts and pods reach it. */
#define LAB_GATEWAY "10.77.0.1"

/* Brings up a lab that ends with the test, and moves the calling thread, with all that it then starts, into the lab's
 * network. That network has its own loopback, so call this before starting any server.
 * `verb` is "up-node", "up-kubeadm" or "up-network". `version` is like "1.33", or NULL.
 * The harness then talks to the lab's cluster; after "up-network", to a private API server in the lab's network. */
void lab_up(const char *verb, const char *version);

/* A file of the lab's folder, such as "kubeconfig". Hosts see it under the same path. */
const char *lab_path(const char *name) ALLOCATES;

/* Runs a verb of tests/lab/lab on this lab, and returns what it printed: lab("join", "2", "worker"). */
#define lab(...) lab_output(lab_start(ARGS(__VA_ARGS__)))
/* For one that may fail, or runs on. */
Process *lab_start(const char *const *args) ALLOCATES;
/* As process_output, with the patience that kubeadm needs. */
const char *lab_output(Process *process) ALLOCATES;

/* Runs a shell command on host `number`, and returns what it printed. The command must succeed. */
const char *lab_shell(int number, const char *format, ...) PRINTF(2, 3) ALLOCATES;

/* Makes a namespace with a new name that starts with `prefix`, and waits until pods can be created in it. It is deleted
 * when the test ends. For a node test. */
const char *lab_namespace(const char *prefix) ALLOCATES;
