/* The sync controller: polls the source, with one key for each kind, and mirrors it into the home namespace. */
#pragma once

#include "runtime/daemon.h"
#include "settings.h"

int sync_setup(Runtime *runtime, const Settings *settings, Error *err);
