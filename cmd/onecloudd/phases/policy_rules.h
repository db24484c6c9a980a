/* Builds Keystone's policies from data/policies.yaml. It is pure. */
#pragma once

#include "base/json.h"

/* Calls `visit` with {name, scope, rules} of each policy, in a scratch arena, until it fails. */
int policies_each(int (*visit)(void *context, const cJSON *policy, Error *err), void *context, Error *err);
