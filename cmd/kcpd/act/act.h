/* Turns a Session's plan into actions.
 * Each write to an existing object is locked to the version that was read, and moves that version on, so that the next
 * write of the same pass is locked too. */
#pragma once

#include "session.h"

/* In this order. */
void act_machine_conditions(Session *session);
/* What the workload cluster needs before the move. Returns why the move must not follow, or NULL. */
const char *act_prepare_workload(Session *session);
void act_move(Session *session);
/* Secrets, labels, owners and leftovers. They run even if the move fails. */
void act_upkeep(Session *session);
/* Add-ons and certificate dates. Returns what cannot be updated, or NULL. */
const char *act_update_workload(Session *session);
/* `problem` is what the two above returned. */
void act_status(Session *session, const char *problem);

/* For the files of act/. */

typedef struct Write {
    Kube *kube;
    KubeRequest request;
    cJSON *object; /* NULL for a create, for which "exists" is no failure */
} Write;

/* A write to `object`, which is in the control plane's namespace. */
Write write_to(const Session *session, KubeVerb verb, const Kind *kind, cJSON *object, const cJSON *body);
int write_send(Pass *pass, void *params, Error *err);
/* An action that sends it; add it with pass_add. */
Action write_action(const char *name, Write write);
/* A merge patch of one annotation; NULL removes it. */
cJSON *annotation_patch(const char *key, const char *value);
ObjectRef control_plane_ref(const Session *session);

void act_create_machine(Session *session);
/* Removes what an unfinished create has left. */
void act_discard_reservation(Session *session);
