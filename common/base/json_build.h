/* What the JSON and YAML readers share to build trees. Private to base/. */
#pragma once

#include "base/json.h"

/* Links `value` as the last child, under `key` (NULL in an array). The key is not copied, nor looked for. */
void json_link(cJSON *container, char *key, cJSON *value);
/* Of the members with one key, keeps the last. */
void json_drop_repeated_keys(cJSON *object);
/* Notes the line that yaml_line gives, in a field that nodes of this type leave unused. */
void json_note_line(cJSON *node, unsigned line);
unsigned json_noted_line(const cJSON *node);
/* An array of the JSON objects and arrays that follow each other in `text`, with their lines noted.
 * NULL if the text is anything else, or goes beyond a limit. */
cJSON *json_parse_series(const char *text, size_t size, int depth_limit, size_t node_limit);
