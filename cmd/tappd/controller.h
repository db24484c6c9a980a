/* The TApp controller. Its context is a Settings. */
#pragma once

#include "runtime/controller.h"

typedef struct Settings {
    bool delete_after_app_finish;
} Settings;

extern const ControllerSpec tapp_controller;
