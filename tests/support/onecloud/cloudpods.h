/* A strict stand-in for the REST services of Cloudpods platforms, one for each namespace in the Host header.
 * It keeps what it is sent. A request with an unknown host, path, parameter or member, or without a required one, gets
 * 400 and is noted as a violation. The first password that sysadmin logs in with becomes the right one.
 * It needs neither Criterion nor a cluster, so the benchmark serves it too. One call at a time. */
#pragma once

#include "base/json.h"
#include "support/mock.h"

typedef struct Cloudpods {
    Arena arena;
    cJSON *platforms;
    Strings violations;
    int writes; /* requests that changed something */
    int serial;
    bool real_identity; /* a real Keystone has the tokens and roles; see cloudpods_is_standard */
} Cloudpods;            /* {0} is empty */

MockReply cloudpods_answer(Cloudpods *cloudpods, const Exchange *request);
/* Whether OpenStack's Keystone could serve it. */
bool cloudpods_is_standard(const Exchange *request);
/* The array of one collection, such as "endpoints". Change it only with `arena` current. */
cJSON *cloudpods_things(Cloudpods *cloudpods, const char *namespace, const char *plural);
/* Notes a request that the real server would not understand, and returns the refusal. */
MockReply cloudpods_refuse(Cloudpods *cloudpods, const Exchange *request, const char *why);

/* The same for the servers that speak plain HTTP: ClickHouse on port 8123, whose administrator is default with the
 * password clickhouse-password, and the S3 API of the monitor stack. Their collections are of the namespace "stores":
 * databases, users, grants and lifecycles. */
MockReply stores_answer(Cloudpods *cloudpods, const Exchange *request);
