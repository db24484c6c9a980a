/* The cluster config, which holds every component's logins, and the values that are generated for the spec. */
#pragma once

#include "base/json.h"

/* Finds the text of a component's config file, or NULL. */
typedef struct FileSource {
    const char *(*read)(const void *context, const cJSON *row);
    const void *context;
} FileSource;

/* Reads a stored cluster config. NULL gives an empty one. Fails with -EINVAL, and quotes no value. */
int accounts_parse(const char *text, cJSON **accounts, Error *err);
/* Gives `accounts` what it lacks: from the config files, else from `backup` (may be NULL), else new values. */
void accounts_complete(cJSON *accounts, FileSource files, const cJSON *backup);
/* The logins in a config file of any of our formats, in the shape of a cluster config's entry. Keystone's file also
 * gives `bootstrapPassword`. What cannot be understood is left out. */
cJSON *accounts_in_file(const char *text);

/* The passwords that live in the spec, by their paths. NULL ends the list. */
extern const char *const spec_passwords[];

char *password_new(void);
/* Every password and key in these trees, for `redact`. */
void secrets_collect(const cJSON *tree, Strings *secrets);
const char *redact(const char *text, const Strings *secrets);
