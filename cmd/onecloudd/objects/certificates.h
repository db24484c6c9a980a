/* The platform's certificates: which Secrets need work, and their new content.
 *
 * A leaf is reissued from its CA 60 days before it ends, or when its names should change. A CA is reissued
 * as early, with the same key, so what it has signed stays valid.
 * cloudpods-operator throws the key of etcd's CA away. So etcd's first renewal makes a new CA, which is first added to
 * every bundle; the leaves follow once all members and clients have restarted with both. */
#pragma once

#include "model/model.h"

enum { SECRET_SERVICE, SECRET_ETCD_CA, SECRET_ETCD_SERVER, SECRET_ETCD_PEER, SECRET_ETCD_CLIENT, SECRET_COUNT };

typedef struct CertificateView {
    const Model *model;
    const cJSON *secrets[SECRET_COUNT]; /* NULL when absent */
    bool in_use;                        /* workloads exist, so even a new Secret must restart them */
    bool etcd_trust_spread;             /* every member and client runs with the present bundles */
    int64_t now;
} CertificateView;

typedef enum CertificateStep { CERTIFICATE_KEEP, CERTIFICATE_ISSUE, CERTIFICATE_EXTEND_TRUST } CertificateStep;

typedef struct CertificateNeed {
    CertificateStep step;
    const char *why;     /* for a step */
    const char *problem; /* what only a person can mend */
} CertificateNeed;

const char *certificate_secret_name(const char *prefix, int secret);
/* Pure. */
CertificateNeed certificate_need(const CertificateView *view, int secret);
/* The Secret after the step. It may take seconds. */
int certificate_secret_make(const CertificateView *view, int index, CertificateStep step, cJSON **out, Error *err);
/* When the certificate under `key` ends, in Unix seconds; 0 if there is none. */
int64_t certificate_end(const cJSON *secret, const char *key);
/* One decoded value of a Secret, or NULL. */
const char *secret_value(const cJSON *secret, const char *key);
void secret_set_value(cJSON *secret, const char *key, const char *value);
