/* The connection to the cluster, and the objects that a command works on. */
#pragma once

#include "kube/client.h"
#include "options.h"

struct Session {
    const Options *options;
    const char *context_namespace;
    uint64_t deadline; /* from --timeout, or NEVER */
    Loop *loop;
    Kube *kube;
};

struct Target {
    const Resource *resource;
    const cJSON *object; /* as it was when the command began */
    ObjectRef ref;
    const char *label; /* tapp/web; with -A, "tapp/web in team-a" */
};

typedef VEC(Target) Targets;

int session_open(Session *session, const Options *options, Error *err);
void session_close(Session *session); /* also one of zeros */

/* The namespace in which to look for a kind; NULL is all. */
const char *session_namespace(const Session *session, const Resource *resource);
/* `request`, with the time-out that the flags leave it. */
KubeRequest session_request(const Session *session, KubeRequest request);
int session_get(const Session *session, ObjectRef ref, cJSON **object, Error *err);
int session_list(const Session *session, KubeRequest request, cJSON **items, Error *err);
/* Patches the target and no successor of its name, as far as --dry-run allows. `version` may be NULL. */
int session_patch(const Session *session, const Target *target, KubeVerb verb, const cJSON *patch, const char *version,
                  Error *err);
/* Reads every object that the command line names. It fails if one is missing, or if there is none. */
int session_targets(const Session *session, Targets *out, Error *err);

/* Prints "tapp/web <what>", and that it was a dry run if so. */
Outcome report_change(const Session *session, const Target *target, const char *what);
Outcome report_error(const Error *err);
/* As -o asks. */
void print_document(const Session *session, const cJSON *document);
