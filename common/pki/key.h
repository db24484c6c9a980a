/* Private keys, as PEM text in the current arena. Any thread may call these. No error quotes a key.
 * Keys are written as RSA PRIVATE KEY or EC PRIVATE KEY; PKCS #8 is read too. Encrypted keys are refused. */
#pragma once

#include "base/error.h"

typedef enum KeyAlgorithm { KEY_RSA_2048, KEY_RSA_3072, KEY_RSA_4096, KEY_ECDSA_P256, KEY_ECDSA_P384 } KeyAlgorithm;

/* kubeadm's names, such as "ECDSA-P256". NULL or "" is RSA-2048. */
int key_algorithm_parse(const char *name, KeyAlgorithm *out, Error *err);

/* An RSA key may take seconds. */
int key_generate(KeyAlgorithm algorithm, const char **key, Error *err);
/* The key's other half, as a PEM PUBLIC KEY. */
int key_public(const char *key, const char **public_key, Error *err);
