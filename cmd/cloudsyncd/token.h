/* The local check of a request to terminate. All of it is pure. It verifies no signature: the auth service does. */
#pragma once

#include "base/json.h"

enum { TOKEN_SIZE_LIMIT = 16 << 10 };

/* The claims of a JWT that names an HMAC algorithm. Anything else is -EBADMSG. The error quotes none of it. */
int jwt_claims(const char *token, cJSON **claims, Error *err);

/* Whether the value of an Authorization header, which may be NULL, asks to terminate the cluster `cluster`.
 * `claim` names the member of the claim `metadata`, or else the claim, that holds a cluster's id.
 * Fails with -EBADMSG as jwt_claims does, and otherwise with -EACCES. */
int token_may_terminate(const char *authorization, const char *claim, const char *cluster, int64_t now, Error *err);
