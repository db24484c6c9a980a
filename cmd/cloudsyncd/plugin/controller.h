/* The plugin controller: installs, upgrades, repairs and removes plugins. Its keys are their names. */
#pragma once

#include "runtime/daemon.h"
#include "settings.h"

int plugin_setup(Runtime *runtime, const Settings *settings, Error *err);
/* Call it once the runtime has its client. */
void plugin_start(Runtime *runtime);
