/* Brings a live object to what we want, and leaves the rest of it alone.
 * The object's last-applied annotation tells which fields were ours. Key order, empty values and the spelling of
 * quantities make no difference, so an object of cloudpods-operator that means the same is not written. */
#pragma once

#include "base/json.h"

/* The spec in the last-applied annotation, or NULL. */
cJSON *last_applied(const cJSON *object);
/* `wanted` with the annotations that a new object gets. */
cJSON *object_for_create(const cJSON *wanted);
/* What `live` should become, or NULL if it is right.
 * The toleration of the control-plane taint, which cloudpods-operator lacks, is added only along with a change that
 * restarts the pods anyway. */
cJSON *object_merged(const cJSON *live, const cJSON *wanted);

/* A copy without nulls, empty values and false, and with quantities in their canonical spelling. */
cJSON *essence(const cJSON *value);
/* The paths of a few of the values in which two objects differ. It names no value. */
const char *differing_paths(const cJSON *a, const cJSON *b);
