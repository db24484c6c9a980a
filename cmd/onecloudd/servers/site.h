/* One platform's servers, as one pass or one `compose` step reaches them. */
#pragma once

#include "kube/client.h"
#include "model/model.h"

/* What is worth keeping from one pass to the next. Losing it costs only requests. {0} is empty. */
typedef struct Session {
    char *token, *catalog; /* on the heap; the second is JSON */
    char *refusal;         /* why the last login was refused */
    unsigned refusals;
    uint64_t next_login;
} Session;

void session_clear(Session *session);

typedef struct Site {
    const Model *model;
    const char *namespace; /* for short host names; NULL outside Kubernetes */
    Http *http;
    Kube *kube; /* NULL outside Kubernetes */
    Session *session;
    cJSON *status; /* the cluster's next; phases note ids in it */
    Arena *arena;  /* of `status` */
} Site;

/* Stores a copy of `value` in the status. NULL removes it. */
void site_note(Site *site, const char *path, const char *key, const cJSON *value);
/* Sends a request to a host of the platform, and never through a proxy. */
int site_call(const Site *site, HttpRequest request, HttpReply *reply, Error *err);
