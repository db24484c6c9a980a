/* A client of a mock server, for replies that a real API server does not give on demand. Both end with the test. */
#pragma once

#include "kube/client.h"
#include "support/mock.h"

typedef struct StubServer {
    Mock *mock;
    Loop *loop;
    Kube *kube;
} StubServer;

/* Clean-up that the test adds later at END_PROCESSES runs while the client still exists. */
StubServer *stub_server_start(MockHandler *handler);
