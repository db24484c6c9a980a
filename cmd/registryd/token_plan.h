/* When an ECR token is minted. Pure. */
#pragma once

#include "registry.h"

/* The condition that says whether the last attempt to mint a token worked. */
#define RENEWAL_CONDITION "TokenRenewed"

typedef enum TokenStep {
    TOKEN_NONE, /* the Registry has no key to mint with */
    TOKEN_WAIT,
    TOKEN_MINT,
} TokenStep;

typedef struct TokenPlan {
    TokenStep step;
    int64_t due; /* for TOKEN_WAIT */
} TokenPlan;

TokenPlan token_plan(const Registry *registry, int64_t now);
