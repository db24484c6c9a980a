/* A Registry, checked and resolved: where its pull Secret goes, and what that holds. All of it is pure. */
#pragma once

#include "credentials.h"
#include "kube/selector.h"

/* The fault of an ECR Registry that is in order, but has no token yet. */
#define REASON_TOKEN_PENDING "TokenPending"

/* A Registry and the Secrets that belong to it, as the cluster has them. */
typedef struct RegistrySource {
    const char *name;
    int64_t generation;
    const cJSON *spec;
    bool secret_exists;       /* the referenced one */
    const cJSON *secret_data; /* its data */
    const cJSON *token_data;  /* the data of the stored token, or NULL */
} RegistrySource;

typedef struct TokenLife {
    int64_t issued, expires; /* 0 when unknown */
    bool of_this_key;        /* the token was minted with the key that the Registry has now */
} TokenLife;

typedef struct RegistryFault {
    const char *reason; /* NULL when there is none */
    const char *message;
} RegistryFault;

typedef struct Registry {
    const char *name;
    const char *secret_name; /* the referenced Secret, or NULL */
    Selector selector;
    bool selector_broken;
    Strings accounts;   /* the other ServiceAccounts that get it; "*" is all */
    const char *extras; /* see copy_extras */
    PullSecret secret;  /* has data unless there is a fault */
    bool is_ecr;
    AwsKey aws_key; /* has an id if tokens can be minted */
    TokenLife token;
    RegistryFault fault; /* with one, the existing copies stay as they are */
} Registry;

typedef VEC(Registry) Registries;

Registry registry_resolve(const RegistrySource *source);

/* The name of the Secret that stores a Registry's minted token, and that Secret's data. */
const char *token_secret_name(const char *registry_uid);
cJSON *token_secret_data(const EcrToken *token, const AwsKey *key, int64_t now);
