/* Calls to the etcd member on a Node, through its JSON gateway. They block, and do not count against --workers.
 * The two that write need the caller's grant. */
#pragma once

#include "etcd/channel.h"
#include "etcd/members.h"

typedef struct EtcdAccess {
    const KubeConfig *workload;
    const char *ca;
    CertificatePair client;
    uint64_t timeout; /* for each member */
} EtcdAccess;

/* Signs a client certificate if `ca` has its key, and otherwise takes `fallback`. */
int etcd_access_sign(EtcdAccess *access, CertificatePair ca, CertificatePair fallback, Error *err);

/* One report for each Node. */
void etcd_survey(const EtcdAccess *access, const Strings *nodes, Reports *reports);
/* Asks the member on `node`, once that still sees the cluster as in `seen`. A member that is gone is a success. */
int etcd_remove_member(const EtcdAccess *access, const char *node, const Etcd *seen, const Member *member, Error *err);
/* Tries each successor in turn. */
int etcd_forward_leadership(const EtcdAccess *access, const Member *leader, const MemberList *successors, Error *err);

/* When the certificate of the API server on `node` expires. */
int apiserver_certificate_expiry(const KubeConfig *workload, const char *node, int port, uint64_t timeout,
                                 int64_t *expiry, Error *err);
