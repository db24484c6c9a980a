/* The soak's work for all six daemons, in rounds. Most objects of a round have new names and are deleted after it, so
 * the cluster keeps its size, and whatever a daemon remembers of old names shows as growth. */
#pragma once

#include "support/harness.h"

/* Makes the lasting objects and the stand-ins, and returns the path of a --config file that leads to them. */
const char *churn_setup(void);
/* Gives each daemon something to do. With `roll`, the control plane's Machine is replaced too. */
void churn_begin(int round, bool roll);
/* Plays the kubelets and Cluster API for a step. Returns the first daemon whose work is not done, or NULL. */
const char *churn_step(int round);
void churn_end(int round);
