/* A client of a mock server. */
#include "stub_server.h"

#include "support/fixture.h"

static void stop_client(void *context) {
    StubServer *server = context;
    kube_free(server->kube);
    loop_free(server->loop);
}

StubServer *stub_server_start(MockHandler *handler) {
    StubServer *server = arena_alloc(sizeof *server);
    server->mock = mock_start(handler, NULL);
    KubeConfig config = {.server = mock_url(server->mock)};
    cr_assert_eq(loop_new("io", &server->loop, NULL), 0);
    cr_assert_eq(kube_new(server->loop, &config, &(KubeOptions){.program = "test"}, &server->kube, NULL), 0);
    test_at_end(END_PROCESSES, stop_client, server);
    return server;
}
