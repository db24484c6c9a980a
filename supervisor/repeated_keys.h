/* Finds a key that one YAML mapping has twice. The library's reader keeps the last, as kubectl does. */
#pragma once

#include "base/error.h"
#include <stddef.h>

/* For a text that yaml_parse_all has accepted. The error names the source, the key and both lines. */
int refuse_repeated_keys(const char *source, const char *text, size_t size, Error *err);
