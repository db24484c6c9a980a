/* YAML as kubectl reads it, to and from JSON trees in the current arena. JSON is accepted too. */
#pragma once

#include "base/json.h"

enum { YAML_SIZE_LIMIT = 16 << 20, YAML_DEPTH_LIMIT = 200, YAML_NODE_LIMIT = 1000000 };

/* `source` names the text in errors, which read "<source>:<line>: <cause>" and quote no value.
 * `documents` is an array with one element for each document that is not empty. */
int yaml_parse_all(const char *source, const char *text, size_t size, cJSON **documents, Error *err);
/* At most one document; `out` is NULL if there is none. */
int yaml_parse(const char *source, const char *text, size_t size, cJSON **out, Error *err);
int yaml_read_file(const char *path, cJSON **documents, Error *err);
/* The line, from 1, of a parsed member's key, element or document, or of a copy of one; 0 for any other node. */
unsigned yaml_line(const cJSON *node);
/* How a number or boolean without quotes was written in YAML, such as "1.10" or "no"; NULL for any other node. */
const char *yaml_spelling(const cJSON *node);

/* Block style with sorted keys. It reads back as the same tree. */
char *yaml_print(const cJSON *value) ALLOCATES;
