/* The termination controller: once the home namespace carries the record, removes what Containership manages. */
#pragma once

#include "runtime/daemon.h"

int termination_setup(Runtime *runtime, Error *err);
