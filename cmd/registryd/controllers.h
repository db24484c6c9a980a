/* registryd's controllers, and what they share.
 *   namespace   one key for each namespace: its pull Secrets and ServiceAccounts
 *   token       one key for each Registry, in the home namespace's shard: mints and stores ECR tokens
 *   status      one key for each Registry and shard: reports that shard's namespaces
 *   stray       one key for each Registry outside the home namespace: says that it is not served
 * Each of the first three reads the caches through observe.h, decides in its *_plan.c, and acts in its *_controller.c.
 */
#pragma once

#include "problems.h"
#include "runtime/pass.h"

/* The context of each. */
typedef struct Registryd {
    unsigned shards;
    const char *only_namespace; /* NULL or "" is all */
    const char *ecr_endpoint;   /* NULL is Amazon's own */
    Controller *status;
    Problems problems;
} Registryd;

extern const ControllerSpec namespace_controller, token_controller, status_controller, stray_controller;

/* Has every Registry's status look at the shard of `namespace` again, soon. */
void status_wake_all(const Registryd *registryd, View *view, const char *namespace);
