/* Where a connection to one of a platform's servers goes. All of it is pure.
 * The platform's own pods use short Service names. We run in another namespace, so we dial NAME.NAMESPACE.svc. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

typedef struct Address {
    const char *host; /* an IPv6 address has no brackets */
    int port;
} Address;

/* One --connect-to. An empty host or a port of 0 matches any, or keeps what it was. */
typedef struct Redirect {
    Address from, to;
} Redirect;

int redirect_parse(const char *text, Redirect *out, Error *err);

/* With a NULL namespace, these two change nothing. */
const char *qualified_host(const char *host, const char *namespace);
const char *qualified_url(const char *url, const char *namespace);
/* The address after the first of the rules that matches. */
Address redirected(Address address, const Strings *rules);
