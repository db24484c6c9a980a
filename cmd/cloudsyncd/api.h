/* The routes GET /metadata and DELETE /terminate. A standby serves them too, since a Service may pick any replica. */
#pragma once

#include "runtime/daemon.h"
#include "settings.h"

/* Checks the settings, and fills in the address from the environment. */
int api_setup(Settings *settings, Error *err);
/* Does nothing if no address is set. */
int api_start(Runtime *runtime, const Settings *settings, Error *err);
void api_stop(Runtime *runtime);
