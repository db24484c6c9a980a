/* For a controller that has a single key, which every change wakes. */
#pragma once

#include "runtime/controller.h"

/* Also fits ControllerSpec.started. */
static inline void start_one_key(Controller *controller, UNUSED View *view) {
    controller_wake(controller, NULL, "all");
}

static inline void wake_one_key(const Change *change) {
    start_one_key(change->controller, change->view);
}
