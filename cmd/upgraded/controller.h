/* The cluster's half of upgraded. */
#pragma once

#include "containership/cloud.h"
#include "runtime/daemon.h"

/* `cloud` must last. */
int controller_setup(Runtime *runtime, const Cloud *cloud, Error *err);
