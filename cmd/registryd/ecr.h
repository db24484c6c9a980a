/* Amazon ECR's GetAuthorizationToken. Errors go into a Registry's status, so their text is the same for the same cause
 * and leaves out AWS's own message, which can quote the signed request. */
#pragma once

#include "base/error.h"
#include "net/http.h"

typedef struct AwsKey {
    const char *id, *secret;
    const char *session_token; /* optional */
    const char *region;
} AwsKey;

typedef struct EcrToken {
    const char *auth;     /* base64 of "AWS:<password>" */
    const char *endpoint; /* NULL if ECR named none */
    int64_t expires;
} EcrToken;

/* AWS_ENDPOINT_URL_ECR, else AWS_ENDPOINT_URL, else NULL. */
int ecr_endpoint_from_environment(const char **endpoint, Error *err);

/* Whether each part is safe in the URL or header that it goes into. */
int aws_key_check(const AwsKey *key, Error *err);
/* Changes whenever a part of the key does. */
const char *aws_key_fingerprint(const AwsKey *key);

/* Pure. `key` has passed its check. A NULL endpoint is the region's own. */
HttpRequest ecr_request(const AwsKey *key, const char *endpoint);
int ecr_read_reply(const HttpReply *reply, int64_t now, EcrToken *out, Error *err);

/* Sends the one and reads the other. */
int ecr_mint(Http *http, const AwsKey *key, const char *endpoint, EcrToken *out, Error *err);
