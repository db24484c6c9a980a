/* A TCP relay to the API server, standing in for a load balancer. TLS and HTTP/2 stay end to end. */
#pragma once

#include "base/macros.h"

typedef struct Relay Relay;

Relay *relay_start(void);
/* The same, listening on [::1]. Skips the test on a machine without IPv6. */
Relay *relay_start_ipv6(void);
/* The cluster's own CA and credentials work there. */
const char *relay_url(const Relay *relay);
int relay_port(const Relay *relay);
/* How many connections it has passed on so far. */
int relay_connections(Relay *relay);

/* The open connections stay open and carry nothing more. New ones work. */
void relay_black_hole(Relay *relay);
/* Resets the open connections. */
void relay_cut(Relay *relay);
/* While set, each new connection is reset at once. With relay_cut, an outage that costs no restart of the server. */
void relay_refuse(Relay *relay, bool refuse);
