/* tappd's surroundings and steps. The TApp is `web` in the namespace `default`, and its budget is one pod. */
#pragma once

#include "faults/harness/scenario.h"

extern const Subject tappd_subject;

/* One of these comes first. */
extern const Step create_with_claims, create_one, create_three, create_job;
extern const Step new_image, old_image, new_environment, scale_down, scale_up, kill_instance, end_pod, delete_tapp,
    orphan_and_create;
