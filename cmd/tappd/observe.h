/* Gathers all that one pass knows of a TApp. The caches give nearly all of it. The server is asked only before a step
 * that cannot be taken back, and during a take-over. */
#pragma once

#include "claims.h"
#include "history.h"
#include "runtime/pass.h"
#include "status.h"
#include "takeover.h"

/* One TApp in one pass. It lives in the pass's arena. */
typedef struct App {
    const Entry *entry;
    Spec spec;
    SavedStatus saved;
    Scene scene;
    const Entry **pods; /* by id, where the scene has a pod */
    Entries revisions;
    Entries orphans; /* the pods and revisions to adopt */
    Verdicts verdicts;
    const Spec *earlier; /* that of the current revision, if a held instance needs a pod */

    ClaimPlan claims;
    Plan plan;
    History history;
} App;

/* Fills in the scene, the revisions and the orphans. */
void observe_children(Pass *pass, App *app);
/* The claims of each claim template, or NULL while they are not known. */
const Entries *observe_claims(Pass *pass, const App *app);
int observe_lost_nodes(Pass *pass, App *app, Error *err);
/* Gives each pod of the original's making a verdict, and the scene that fingerprint. */
int observe_inherited_pods(Pass *pass, App *app, Error *err);
/* Has the server check each template for which the plan would disrupt a pod. A refused one gets a problem.
 * Returns whether any was refused. */
bool observe_refused_templates(Pass *pass, App *app);
/* The same for the claims that recreated pods would need. The pods that lack a refused one get an obstacle. */
bool observe_refused_claims(Pass *pass, App *app);
/* Whether a write failed for want of room in a quota. */
bool exceeds_quota(int result, const Error *err);
int observe_earlier_spec(Pass *pass, App *app, Error *err);
