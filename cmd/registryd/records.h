/* What registryd watches, and the little that it keeps of each object. */
#pragma once

#include "pull_secret.h"
#include "runtime/view.h"

/* On a Namespace or ServiceAccount: the Registries that it does not want, joined by commas, or "*". */
#define SKIP_ANNOTATION "watchbill.dev/skip-registries"
/* The type of the Secret in which a minted token is stored. */
#define TOKEN_SECRET_TYPE "watchbill.dev/ecr-token"

typedef struct NamespaceRecord {
    const char *labels; /* JSON */
    const char *skips;
    bool terminating; /* carries the annotation that records a termination */
} NamespaceRecord;

typedef struct RegistryRecord {
    const char *spec, *status; /* JSON */
    const char *secret_name;   /* of the referenced credentials, or NULL */
    const char *renewal_failure;
} RegistryRecord;

/* A Registry outside the home namespace. */
typedef struct StrayRecord {
    const char *status; /* JSON */
} StrayRecord;

/* A Secret of the home namespace. */
typedef struct SourceRecord {
    const char *data;     /* JSON; NULL unless it is a token or has a key that credentials have */
    const char *token_of; /* for a stored token, its Registry's name, under which it is also indexed */
} SourceRecord;

typedef struct AccountRecord {
    const char *pull_secrets; /* JSON */
    const char *added, *skips;
    bool managed;
} AccountRecord;

/* Each has the record of its name. That of `watch_copies` is a CopyRecord, and it holds only Secrets that are ours. */
extern const WatchSpec watch_namespaces, watch_registries, watch_strays, watch_sources, watch_copies, watch_accounts;
