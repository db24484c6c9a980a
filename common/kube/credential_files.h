/* Private to kube/: reads and checks the CA, client certificate and token of a KubeConfig, embedded or in files. */
#pragma once

#include "kube/config.h"
#include "pki/certificate.h"

typedef struct CredentialTexts {
    const char *ca;
    CertificatePair pair;
    const char *token;
} CredentialTexts;

/* Each replaces its part of `texts` with a newer one in the current arena or in `config`, and leaves it alone after a
 * failure. What equals the old text is not parsed again, so a repeat costs only the read. */
int credential_read_ca(const KubeConfig *config, CredentialTexts *texts, Error *err);
int credential_read_pair(const KubeConfig *config, CredentialTexts *texts, Error *err);
/* An embedded token stands in for a token file that was never readable. */
int credential_read_token(const KubeConfig *config, CredentialTexts *texts, Error *err);

/* Refuses a text that cannot be a header's value. The error has `name`, and none of the text. */
int credential_check_line(const char *name, const char *text, Error *err);
