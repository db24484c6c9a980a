/* The platform's REST services, as its administrator. Each cluster has a token of its own.
 * Their certificate names no Service, so it is not verified.
 * A `service` is a type of Keystone's catalog; NULL is Keystone itself. Failures: -ENOENT for 404, -EEXIST for 409,
 * -EACCES for a refused login, -EIO for other statuses, or those of http_call. */
#pragma once

#include "servers/site.h"

typedef struct Things {
    const char *service;
    const char *noun;   /* wraps one; with an "s", a list and the path */
    const char *plural; /* where that is not so */
    const char *filter; /* if set, they are found only by a query, which ends in this */
} Things;

/* `reply` may be NULL. `path` is already escaped. A 401 is tried once more, with a new token. */
int rest_call(Site *site, const char *service, const char *method, const char *path, const cJSON *body, cJSON **reply,
              Error *err);
/* The same for a request that changes nothing, whatever its method. */
int rest_probe(Site *site, const char *service, const char *method, const char *path, Error *err);
/* Whether Keystone takes a user's password: 0, -EACCES or another failure. */
int rest_try_login(Site *site, const char *user, const char *password, Error *err);
/* After an endpoint has changed: the next call to another service fetches the catalog again. */
void rest_forget_catalog(Site *site);

/* `query` is already escaped. `list` is an array. */
int things_list(Site *site, Things things, const char *query, cJSON **list, Error *err);
/* By its exact name. `found` is NULL if there is none; several are an error. */
int things_find(Site *site, Things things, const char *name, cJSON **found, Error *err);
int things_create(Site *site, Things things, const cJSON *body, cJSON **made, Error *err);
/* Finds the one with the body's name, or creates it. `thing` may be NULL. */
int things_ensure(Site *site, Things things, const cJSON *body, cJSON **thing, Error *err);
/* Sends `body` to one of them; `action` may be NULL. */
int things_send(Site *site, Things things, const char *method, const cJSON *thing, const char *action,
                const cJSON *body, Error *err);
/* Its id as text, also where that is a number. "" if it has none. */
const char *thing_id(const cJSON *thing);
