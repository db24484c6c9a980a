/* tappd under faults. */
#include "subject.h"

CLUSTER_SUITE(tappd);

SCENARIO(tappd, create, .steps = {&create_with_claims})
SCENARIO(tappd, change, .given = {&create_three}, .steps = {&new_image})
SCENARIO(tappd, recreate, .given = {&create_three}, .steps = {&new_environment})
SCENARIO(tappd, revert, .given = {&create_one}, .steps = {&new_image, &old_image})
SCENARIO(tappd, scale, .given = {&create_with_claims}, .steps = {&scale_down, &scale_up})
SCENARIO(tappd, delete, .given = {&create_with_claims}, .steps = {&kill_instance, &delete_tapp})
SCENARIO(tappd, finish, .given = {&create_job}, .steps = {&end_pod})
SCENARIO(tappd, adopt, .given = {&create_with_claims}, .steps = {&orphan_and_create})
