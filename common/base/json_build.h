/* What the JSON and YAML readers share to build trees. Private to base/. */
#pragma once

#include "base/json.h"

/* Links `value` as the last child, under `key` (NULL in an array). The key is not copied, nor looked for. */
void json_link(cJSON *container, char *key, cJSON *value);
/* Of the members with one key, keeps the last. */
void json_drop_repeated_keys(cJSON *object);
