/* A suite whose tests each get an HTTP client, `http`, on a loop of its own. */
#pragma once

#include "net/http.h"
#include "support/fixture.h"

static Loop *loop;
static Http *http;

static void client_setup(void) {
    test_setup();
    cr_assert_eq(loop_new("test", &loop, NULL), 0);
    http = http_new(loop);
}

static void client_teardown(void) {
    http_free(http);
    loop_free(loop);
    test_teardown();
}

#define CLIENT_SUITE(name) TestSuite(name, .init = client_setup, .fini = client_teardown)
