#include "net/sockets.h"

#include "base/arena.h"
#include "base/clock.h"
#include <netinet/in.h>
#include <utlist.h>

/* A connection, from when libcurl opens it until it closes it; or a resolver's descriptor while it is polled. */
typedef struct Socket {
    Sockets *sockets;
    int fd;
    bool connection;
    sd_event_source *source;
    uint64_t last_heard;
    struct Socket *next;
} Socket;

static Socket *find_or_add(Sockets *sockets, int fd) {
    Socket *socket;
    LL_SEARCH_SCALAR(sockets->all, socket, fd, fd);
    if (!socket) {
        socket = heap_alloc(sizeof *socket);
        socket->sockets = sockets;
        socket->fd = fd;
        LL_PREPEND(sockets->all, socket);
    }
    return socket;
}

static void forget(Socket *socket) {
    sd_event_source_disable_unref(socket->source);
    LL_DELETE(socket->sockets->all, socket);
    free(socket);
}

static void step(Sockets *sockets, int fd, int events) {
    int running, left;
    curl_multi_socket_action(sockets->multi, fd, events, &running);
    for (const CURLMsg *message; (message = curl_multi_info_read(sockets->multi, &left));) {
        char *attached;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &attached);
        const Completion *completion = (const Completion *)attached;
        completion->fn(completion->context, message->data.result);
    }
}

static int on_ready(UNUSED sd_event_source *source, int fd, uint32_t events, void *context) {
    Socket *socket = context;
    ARENA_SCOPE(scratch);
    if (events & EPOLLIN)
        socket->sockets->last_heard = socket->last_heard = clock_now();
    step(socket->sockets, fd,
         (events & (EPOLLIN | EPOLLHUP) ? CURL_CSELECT_IN : 0) | (events & EPOLLOUT ? CURL_CSELECT_OUT : 0) |
             (events & EPOLLERR ? CURL_CSELECT_ERR : 0));
    return 0;
}

static int on_interest(UNUSED CURL *handle, curl_socket_t fd, int what, void *context, UNUSED void *attached) {
    Sockets *sockets = context;
    Socket *socket = find_or_add(sockets, fd);
    if (what == CURL_POLL_REMOVE) {
        socket->source = sd_event_source_disable_unref(socket->source);
        if (!socket->connection)
            forget(socket);
        return 0;
    }
    uint32_t events = (what & CURL_POLL_IN ? EPOLLIN : 0) | (what & CURL_POLL_OUT ? EPOLLOUT : 0);
    if (socket->source)
        sd_event_source_set_io_events(socket->source, events);
    else /* a failure here shows as a time-out */
        sd_event_add_io(loop_event(sockets->loop), &socket->source, fd, events, on_ready, socket);
    return 0;
}

static curl_socket_t on_open(void *context, UNUSED curlsocktype purpose, struct curl_sockaddr *address) {
    int fd = socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
    if (fd >= 0)
        find_or_add(context, fd)->connection = true;
    return fd;
}

static int on_close(void *context, curl_socket_t fd) {
    forget(find_or_add(context, fd));
    return close(fd);
}

static void on_timer(void *context) {
    step(context, CURL_SOCKET_TIMEOUT, 0);
}

static int on_timer_request(UNUSED CURLM *multi, long milliseconds, void *context) {
    const Sockets *sockets = context;
    /* 0 is in the past, so sd-event fires it without arming a kernel timer for each request. */
    uint64_t deadline = milliseconds > 0 ? clock_now() + (uint64_t)milliseconds * MSEC : 0;
    loop_timer_set(sockets->timer, milliseconds < 0 ? NEVER : deadline);
    return 0;
}

static void start_libcurl(void) {
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

void sockets_open(Sockets *sockets, Loop *loop) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libcurl);
    *sockets = (Sockets){.loop = loop, .multi = curl_multi_init()};
    sockets->timer = loop_timer_new(loop, on_timer, sockets);
    curl_multi_setopt(sockets->multi, CURLMOPT_SOCKETFUNCTION, on_interest);
    curl_multi_setopt(sockets->multi, CURLMOPT_SOCKETDATA, sockets);
    curl_multi_setopt(sockets->multi, CURLMOPT_TIMERFUNCTION, on_timer_request);
    curl_multi_setopt(sockets->multi, CURLMOPT_TIMERDATA, sockets);
}

void sockets_close(Sockets *sockets) {
    curl_multi_cleanup(sockets->multi);
    loop_timer_free(sockets->timer);
    for (Socket *socket = sockets->all, *next; socket; socket = next) {
        next = socket->next;
        sd_event_source_disable_unref(socket->source);
        free(socket);
    }
}

void sockets_add(Sockets *sockets, CURL *handle, const Completion *completion) {
    curl_easy_setopt(handle, CURLOPT_PRIVATE, completion);
    curl_easy_setopt(handle, CURLOPT_OPENSOCKETFUNCTION, on_open);
    curl_easy_setopt(handle, CURLOPT_OPENSOCKETDATA, sockets);
    curl_easy_setopt(handle, CURLOPT_CLOSESOCKETFUNCTION, on_close);
    curl_easy_setopt(handle, CURLOPT_CLOSESOCKETDATA, sockets);
    curl_multi_add_handle(sockets->multi, handle);
}

static int local_port_of(int fd) {
    struct sockaddr_in6 address = {0}; /* the port is at the same place in both families */
    socklen_t size = sizeof address;
    return getsockname(fd, (struct sockaddr *)&address, &size) == 0 ? ntohs(address.sin6_port) : -1;
}

void sockets_break_silent(Sockets *sockets, int local_port, uint64_t since) {
    for (const Socket *socket = sockets->all; socket; socket = socket->next)
        if (socket->connection && socket->last_heard <= since &&
            (local_port == 0 || local_port_of(socket->fd) == local_port))
            shutdown(socket->fd, SHUT_RDWR);
}
