/* What the client's tests share: clients that end with the test, short forms of calls, and a recorded watch. */
#pragma once

#include "kube/watch.h"
#include "support/harness.h"

extern Error err; /* of the last call */

KubeConfig config_from(const char *kubeconfig);
Kube *client_of(KubeConfig config, KubeOptions options) ALLOCATES;
/* The administrator's client, with a client certificate. */
Kube *client_direct(void) ALLOCATES;
Kube *client_through(const Proxy *proxy) ALLOCATES;
/* From a kubeconfig with these two entries, as YAML. `cluster` is merged over the test cluster's. */
Kube *client_with(const char *cluster, const char *user) ALLOCATES;
/* The content of a file in the cluster's folder. */
const char *cluster_file(const char *name) ALLOCATES;

/* Returns the call's result. `reply` holds the rest. */
#define CALL(kube, ...) kube_call((kube), &(KubeRequest){__VA_ARGS__}, &reply, &err)
extern KubeReply reply;
#define ASSERT_RESULT(call, wanted)                                                                      \
    do {                                                                                                 \
        int result_ = (call);                                                                            \
        cr_assert_eq(result_, wanted, "got %d, not %d: %s", result_, wanted, result_ ? err.text : "ok"); \
    } while (0)

/* Fields of a request for ConfigMaps in `default`. */
#define MAPS .kind = &kind_config_map, .namespace = "default"
#define CREATE_MAP(name) .verb = KUBE_CREATE, MAPS, .body = object_new(&kind_config_map, "default", name)

cJSON *put_map(const char *name, const char *value);
/* Creates map-0, map-1 and so on, each with a value of `size` bytes. */
void put_many_maps(int count, size_t size);

/* A watch that writes down what it is told, as words: "list", "+name", "-name", "listed" and "failed". */
typedef struct Journal Journal;

Journal *journal_start(Kube *kube, WatchTarget target) ALLOCATES;
const char *journal_text(Journal *journal) ALLOCATES;
/* How many words start with `prefix`. */
int journal_count(Journal *journal, const char *prefix);
/* Waits until the words end with these. */
void journal_await(Journal *journal, const char *ending);
const char *journal_last_object(Journal *journal) ALLOCATES;
const char *journal_last_failure(Journal *journal) ALLOCATES;
/* Ends the watch's back-off, as a renewed Lease does. */
void journal_hurry(Journal *journal);
