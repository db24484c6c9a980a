/* kcpd's two controllers. One keeps living control planes. The other deletes them, and never waits for a workload
 * cluster or for a pass that does. Both take a Kcpd as their context. */
#pragma once

#include "runtime/controller.h"

extern const ControllerSpec control_plane_controller, deletion_controller;
