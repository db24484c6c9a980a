/* Copies bytes between each accepted connection and the API server, all on one thread. Writes block, which is safe
 * while both ends keep reading. */
#include "support/relay.h"

#include "support/cluster.h"
#include "support/internal/api.h"
#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>

enum { SOCKET_LIMIT = 512 };

struct Relay {
    const char *url;
    int port, target_port;
    pthread_t thread;
    pthread_mutex_t mutex; /* guards the rest */
    /* Sockets 2i and 2i+1 are the two ends of one connection, or both -1. The listener is last. */
    int sockets[SOCKET_LIMIT + 1];
    bool swallowed[SOCKET_LIMIT];
    int connections;
    bool refusing, stopping;
};

static void reset_socket(int *socket) {
    if (*socket < 0)
        return;
    setsockopt(*socket, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
    close(*socket);
    *socket = -1;
}

static int connect_target(const Relay *relay) {
    struct sockaddr_in address = {AF_INET, htons((uint16_t)relay->target_port), {htonl(INADDR_LOOPBACK)}};
    int target = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (target >= 0 && connect(target, (struct sockaddr *)&address, sizeof address) < 0)
        reset_socket(&target);
    return target;
}

static void accept_connection(Relay *relay) {
    int client = accept4(relay->sockets[SOCKET_LIMIT], NULL, NULL, SOCK_CLOEXEC), slot = 0;
    while (slot < SOCKET_LIMIT && relay->sockets[slot] >= 0)
        slot += 2;
    int target = client < 0 || relay->refusing || slot == SOCKET_LIMIT ? -1 : connect_target(relay);
    if (target < 0) {
        reset_socket(&client);
        return;
    }
    relay->sockets[slot] = client;
    relay->sockets[slot + 1] = target;
    for (int i = slot; i <= slot + 1; i++) {
        relay->swallowed[i] = false;
        setsockopt(relay->sockets[i], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    }
    relay->connections++;
}

static void copy_bytes(Relay *relay, int from) {
    char bytes[65536];
    int *source = &relay->sockets[from], *sink = &relay->sockets[from ^ 1];
    ssize_t size = recv(*source, bytes, sizeof bytes, MSG_DONTWAIT);
    if ((size < 0 && errno == EAGAIN) || (size > 0 && send(*sink, bytes, (size_t)size, MSG_NOSIGNAL) == size))
        return;
    fd_release(source);
    fd_release(sink);
    *source = *sink = -1;
}

static bool is_carried(const Relay *relay, int i) {
    return relay->sockets[i] >= 0 && (i == SOCKET_LIMIT || !relay->swallowed[i]);
}

/* Serves what `polled` shows ready, and fills it for the next round. Returns false to stop. */
static bool turn(Relay *relay, struct pollfd *polled) {
    LOCK(&relay->mutex);
    for (int i = 0; i < SOCKET_LIMIT; i++)
        if (polled[i].revents && is_carried(relay, i))
            copy_bytes(relay, i);
    if (polled[SOCKET_LIMIT].revents)
        accept_connection(relay);
    for (int i = 0; i <= SOCKET_LIMIT; i++)
        polled[i] = (struct pollfd){.fd = is_carried(relay, i) ? relay->sockets[i] : -1, .events = POLLIN};
    return !relay->stopping;
}

static void *run(void *relay) {
    struct pollfd polled[SOCKET_LIMIT + 1] = {0};
    while (turn(relay, polled))
        poll(polled, COUNT(polled), 20);
    return NULL;
}

/* So that daemons can release their Leases and stop at once. */
static void end_faults(void *context) {
    Relay *relay = context;
    LOCK(&relay->mutex);
    relay->refusing = false;
    for (int i = 0; i < SOCKET_LIMIT; i++)
        if (relay->swallowed[i])
            reset_socket(&relay->sockets[i]);
}

static void stop(void *context) {
    Relay *relay = context;
    pthread_mutex_lock(&relay->mutex);
    relay->stopping = true;
    pthread_mutex_unlock(&relay->mutex);
    pthread_join(relay->thread, NULL);
    ARRAY_EACH(socket, relay->sockets)
        fd_release(socket);
}

/* NULL if it cannot listen there. `port` points into `address`. */
static Relay *start(const char *host, struct sockaddr *address, socklen_t size, const in_port_t *port) {
    int listener = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || bind(listener, address, size) < 0 || listen(listener, SOMAXCONN) < 0 ||
        getsockname(listener, address, &size) < 0) {
        fd_release(&listener);
        return NULL;
    }
    Relay *relay = arena_alloc(sizeof *relay);
    relay->port = ntohs(*port);
    relay->url = arena_printf("https://%s:%d", host, relay->port);
    relay->target_port = (int)strtol(cluster_setting("PORT"), NULL, 10);
    ARRAY_EACH(socket, relay->sockets)
        *socket = -1;
    relay->sockets[SOCKET_LIMIT] = listener;
    pthread_mutex_init(&relay->mutex, NULL);
    if (pthread_create(&relay->thread, NULL, run, relay) != 0)
        test_fail("cannot start the relay's thread");
    test_at_end(END_FAULTS, end_faults, relay);
    test_at_end(END_SERVERS, stop, relay);
    return relay;
}

Relay *relay_start(void) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    Relay *relay = start("127.0.0.1", (struct sockaddr *)&address, sizeof address, &address.sin_port);
    if (!relay)
        test_fail("cannot listen on loopback");
    return relay;
}

Relay *relay_start_ipv6(void) {
    struct sockaddr_in6 address = {.sin6_family = AF_INET6, .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    Relay *relay = start("[::1]", (struct sockaddr *)&address, sizeof address, &address.sin6_port);
    if (!relay)
        cr_skip_test("this machine has no IPv6 loopback");
    return relay;
}

const char *relay_url(const Relay *relay) {
    return relay->url;
}

int relay_port(const Relay *relay) {
    return relay->port;
}

int relay_connections(Relay *relay) {
    LOCK(&relay->mutex);
    return relay->connections;
}

void relay_black_hole(Relay *relay) {
    LOCK(&relay->mutex);
    ARRAY_EACH(swallowed, relay->swallowed)
        *swallowed = true;
}

void relay_cut(Relay *relay) {
    LOCK(&relay->mutex);
    for (int i = 0; i < SOCKET_LIMIT; i++)
        reset_socket(&relay->sockets[i]);
}

void relay_refuse(Relay *relay, bool refuse) {
    LOCK(&relay->mutex);
    relay->refusing = refuse;
}
