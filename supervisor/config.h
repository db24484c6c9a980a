/* The --config file: each daemon's flags, environment and limits. */
#pragma once

#include "roster.h"

enum { CONFIG_SIZE_LIMIT = 1 << 20 };

/* Adds the text's settings to the roster. An error reads "<source>:<line>: <key>: <cause>", and never quotes a value
 * of the environment. */
int config_parse(const char *source, const char *text, size_t size, Roster *roster, Error *err);
int config_read(const char *path, Roster *roster, Error *err);
