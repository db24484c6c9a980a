/* Frames over a stream socket, without blocking. */
#include "runtime/link.h"

#include "base/arena.h"
#include <sys/socket.h>

struct Link {
    int fd;
    sd_event_source *source;
    LinkHandler handler;
    Buf input;
    Buf output;                           /* frames that have begun to leave */
    Buf waiting[MESSAGE_ASK_METRICS + 1]; /* by type */
};

static bool refill_output(Link *link) {
    buf_release(&link->output);
    ARRAY_EACH(frame, link->waiting) {
        if (frame->size > 0) {
            link->output = *frame;
            *frame = (Buf){0};
            return true;
        }
    }
    return false;
}

/* A peer that is gone is left for the next read to report. */
static void flush(Link *link) {
    bool full = false;
    while (link->output.size > 0 || refill_output(link)) {
        ssize_t sent = send(link->fd, link->output.data, link->output.size, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0) {
            full = errno != EPIPE && errno != ECONNRESET;
            break;
        }
        buf_consume(&link->output, (size_t)sent);
    }
    sd_event_source_set_io_events(link->source, full ? EPOLLIN | EPOLLOUT : EPOLLIN);
}

static int receive(Link *link, Error *err) {
    char bytes[16384];
    ssize_t size = recv(link->fd, bytes, sizeof bytes, MSG_DONTWAIT);
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return 0;
    if (size <= 0)
        return error_set(err, -EPIPE, "the other end is closed");
    buf_append(&link->input, bytes, (size_t)size);
    Message message;
    int used = 0;
    while ((used = message_decode(link->input.data, link->input.size, &message, err)) > 0) {
        link->handler.received(link->handler.context, &message);
        buf_consume(&link->input, (size_t)used);
    }
    if (link->input.size == 0)
        buf_release(&link->input);
    return used;
}

static int on_ready(sd_event_source *source, UNUSED int fd, uint32_t events, void *context) {
    ARENA_SCOPE(scratch);
    Link *link = context;
    if (events & EPOLLOUT)
        flush(link);
    Error err;
    int r = receive(link, &err);
    if (r < 0) {
        sd_event_source_set_enabled(source, SD_EVENT_OFF);
        link->handler.closed(link->handler.context, r, &err);
    }
    return 0;
}

int link_new(Loop *loop, int fd, const LinkHandler *handler, Link **out, Error *err) {
    Link *link = heap_alloc(sizeof *link);
    link->fd = fd;
    link->handler = *handler;
    int r = sd_event_add_io(loop_event(loop), &link->source, fd, EPOLLIN, on_ready, link);
    if (r < 0) {
        link_free(link);
        return error_set(err, r, "watch descriptor %d: %m", fd);
    }
    *out = link;
    return 0;
}

void link_free(Link *link) {
    if (!link)
        return;
    sd_event_source_disable_unref(link->source);
    close(link->fd);
    buf_release(&link->input);
    buf_release(&link->output);
    ARRAY_EACH(frame, link->waiting)
        buf_release(frame);
    free(link);
}

void link_send(Link *link, const Message *message) {
    if (!link)
        return;
    buf_release(&link->waiting[message->type]);
    message_encode(message, &link->waiting[message->type]);
    flush(link);
}
