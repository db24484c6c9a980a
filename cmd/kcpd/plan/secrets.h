/* A cluster's certificate authorities and its kubeconfig. No server is asked, and no error quotes a key.
 * An authority is never replaced, and a Secret of another type than Cluster API's is the user's and never written. */
#pragma once

#include "model/world.h"
#include "pki/certificate.h"

extern const char *const secret_suffixes[SECRET_COUNT];

typedef enum SecretStep { SECRET_KEEP, SECRET_CREATE, SECRET_ADOPT, SECRET_RENEW } SecretStep;

const char *secret_name(const World *world, SecretRole role);
/* Decoded; NULL if it is missing or empty. */
const char *secret_value(const cJSON *secret, const char *key);
CertificatePair secret_pair(const cJSON *secret);

/* When its certificate expires, or a kubeconfig's client certificate; 0 if it has none. */
int64_t secret_expiry(const World *world, SecretRole role);

/* Why Machines cannot be made with the Secrets as they are, or NULL. */
const char *secrets_problem(const World *world);
SecretStep secret_step(const World *world, SecretRole role);
/* Whether an authority or the ServiceAccount key is to be generated. */
bool secrets_need_keys(const World *world);
/* The whole Secret, with new keys. It may take seconds. */
int secret_generate(const World *world, SecretRole role, cJSON **secret, Error *err);
