/* The components' config files: writing a new one, and carrying a change of the spec into one that people edit. */
#pragma once

#include "model/model.h"

typedef struct ConfigFile {
    const char *text;
    const cJSON *settings; /* a YAML file's members; NULL for the other formats */
    Strings computed;      /* the keys of those that follow the spec */
    bool generated;        /* nobody edits it, so it is always replaced */
} ConfigFile;

/* -ENODATA if a value is not known yet; -EINVAL if the file cannot carry one of its logins. */
int config_file_render(const Component *component, ConfigFile *out, Error *err);

/* What `live` becomes, given `base`, the text that was last written. It is `live` itself if nothing changes.
 * Values that differ from `base` are hand edits, and stay. Fails with -EINVAL if that is not possible. */
int config_file_follow(const ConfigFile *wanted, const char *base, const char *live, const char **out, Error *err);

/* The lines of a text without white space at their ends or doubled, and without comments and empty lines. */
Strings config_file_lines(const char *text);
