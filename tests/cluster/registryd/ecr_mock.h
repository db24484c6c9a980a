/* Stands in for Amazon ECR, on loopback. It checks each request's signature as AWS documents it. */
#pragma once

#include "support/harness.h"

#define ECR_KEY_ID "AKIDTEST"
#define ECR_SECRET "test-secret"
#define ECR_REGISTRY "https://123456789012.dkr.ecr.eu-west-1.amazonaws.com"

/* Change it under mock_mutex. */
typedef struct Ecr {
    Mock *mock;
    int64_t lifetime; /* of new tokens, in seconds */
    bool down;
    int minted;
} Ecr;

Ecr *ecr_mock_start(void);
/* The token that it gives out the nth time, from 1. */
const char *ecr_mock_token(int nth);
int ecr_mock_minted(Ecr *ecr);
void ecr_mock_set(Ecr *ecr, int64_t lifetime, bool down);

/* The Signature Version 4 of a request to ECR. `signed_headers` is as in the Authorization header. */
const char *ecr_signature(const Exchange *request, const char *secret, const char *region, const char *signed_headers);
