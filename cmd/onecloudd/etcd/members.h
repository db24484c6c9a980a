/* etcd's gRPC API: the few calls that its upkeep needs.
 * Its JSON gateway is of no use with TLS, as it dials the server with a certificate that cloudpods-operator issued
 * for servers only. */
#pragma once

#include "net/http.h"

typedef struct EtcdMember {
    uint64_t id;
    const char *name; /* from its peer URL, so it is known before the member has started */
    const char *peer_url;
    bool learner, started;
} EtcdMember;

typedef VEC(EtcdMember) EtcdMembers;

typedef struct EtcdServer {
    Http *http;
    const char *url;
    HttpRoute route;
} EtcdServer;

/* Reads a MemberListResponse. Pure; returns false if it is malformed. */
bool etcd_members_decode(const char *bytes, size_t size, EtcdMembers *out);

int etcd_list(const EtcdServer *server, EtcdMembers *out, Error *err);
int etcd_add_learner(const EtcdServer *server, const char *peer_url, Error *err);
int etcd_promote(const EtcdServer *server, uint64_t id, Error *err);
int etcd_remove(const EtcdServer *server, uint64_t id, Error *err);
/* If its database is larger than `limit` bytes: drops the history, and defragments this member. Returns 1 if so. */
int etcd_shrink(const EtcdServer *server, uint64_t limit, Error *err);
