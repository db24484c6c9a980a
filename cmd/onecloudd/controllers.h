/* onecloudd's controllers. Both are keyed by OnecloudCluster, and their context is the Settings.
 * etcd has its own, so that a slow service never delays the repair of a member. */
#pragma once

#include "runtime/controller.h"

extern const ControllerSpec cluster_controller, etcd_controller;
