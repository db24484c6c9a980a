/* The types that kubectl gives to YAML's plain scalars. Private to base/. */
#pragma once

#include "base/json.h"

/* A null, boolean, number or string. NULL for .inf and .nan, which JSON lacks. */
cJSON *yaml_plain_value(const char *text);
/* The key that `text` makes: it is typed and then printed, so `on` gives "true". NULL for a null. */
const char *yaml_plain_key(const char *text);
