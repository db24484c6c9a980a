/* A TCP connection to a port of a pod in kube-system, through the API server's WebSocket port-forward.
 * Calls block until their deadline at most. Errors hold nothing that varies between tries, so they may go into a
 * status; the server's own words are logged with -v 1. */
#pragma once

#include "base/buf.h"
#include "kube/config.h"

typedef struct Tunnel Tunnel;

int tunnel_open(const KubeConfig *config, const char *pod, int port, uint64_t deadline, Tunnel **out, Error *err);
void tunnel_release(Tunnel **slot); /* for AUTO; accepts NULL */
int tunnel_send(Tunnel *tunnel, const void *bytes, size_t size, uint64_t deadline, Error *err);
/* Appends at least one byte. Fails with -ECONNRESET once the other end has closed. */
int tunnel_receive(Tunnel *tunnel, Buf *into, uint64_t deadline, Error *err);
