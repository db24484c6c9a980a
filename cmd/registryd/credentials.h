/* From a Registry's credentials to its pull Secret, for each provider. All of it is pure, and no error quotes a value.
 */
#pragma once

#include "ecr.h"
#include "pull_secret.h"

/* Where a Registry's spec names the Secret that holds its credentials. */
#define SECRET_REFERENCE "credentialsSecretRef.name"
#define PROVIDER_ECR "amazon_ec2_registry"

/* Whether a Secret's data has a key that some provider reads. */
bool credentials_recognized(JsonText data);
/* A Secret's data as a map of plain text, less the byte order mark and line end that a file leaves on a value. */
cJSON *credentials_decode(const cJSON *data);

/* For every provider but ECR. */
int credentials_to_pull_secret(const cJSON *spec, const cJSON *credentials, PullSecret *out, Error *err);
int credentials_to_aws_key(const cJSON *credentials, AwsKey *out, Error *err);

/* Reads `spec.authToken`, as the original wrote it. `expires` is 0 if it names no time. */
int auth_token_read(const cJSON *auth_token, PullSecret *out, int64_t *expires, Error *err);
