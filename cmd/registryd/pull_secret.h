/* A pull Secret: its content in both Docker formats, and the copy of it that each namespace gets.
 * All of it is pure, and results are in the current arena. */
#pragma once

#include "base/json.h"

/* The name of the Registry that a Secret was made for. */
#define REGISTRY_ANNOTATION "watchbill.dev/registry"

typedef enum SecretFormat { FORMAT_OTHER, FORMAT_DOCKERCONFIGJSON, FORMAT_DOCKERCFG } SecretFormat;

typedef struct PullSecret {
    SecretFormat format;
    const char *data; /* base64 of the Docker configuration; NULL when there is none */
    uint64_t digest;
} PullSecret;

PullSecret pull_secret_from_config(SecretFormat format, const char *config);
/* `auth` is base64 of "user:password". */
PullSecret pull_secret_from_auth(const char *endpoint, const char *auth);
PullSecret pull_secret_from_google_key(const char *endpoint, const char *key_file);

/* What is cached of a copy, in place of its data. */
typedef struct CopyRecord {
    uint64_t digest;
    const char *extras; /* the labels and annotations that came from a template, in the form of copy_extras */
    SecretFormat format;
    bool labelled; /* has both of our labels */
    bool immutable;
} CopyRecord;

/* A Secret is ours if our labels, or else our annotation, give its own name as that of its Registry. So one that lost
 * its labels is repaired, and one that a user duplicated under another name is left alone. Metadata is enough. */
bool copy_is_ours(JsonText secret);
CopyRecord copy_read(JsonText secret);

/* A template's labels and annotations as text that is equal when they are. NULL when there are none. */
const char *copy_extras(const cJSON *labels, const cJSON *annotations);

cJSON *copy_new(const char *name, const PullSecret *secret, const char *extras);
/* A strategic merge patch that replaces the data and the extras, and keeps others' labels and annotations. */
cJSON *copy_patch(const char *name, const PullSecret *secret, const char *extras, const char *old_extras);
