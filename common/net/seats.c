#include "net/seats.h"

#include "base/arena.h"
#include <sys/socket.h>

struct Seat {
    TAILQ_ENTRY(Seat) link;
    int fd;
    bool lost;
};

void seats_init(Seats *seats, unsigned limit) {
    *seats = (Seats){.mutex = PTHREAD_MUTEX_INITIALIZER, .limit = limit};
    TAILQ_INIT(&seats->waiting);
}

static void vacate(Seats *seats, Seat *seat) {
    TAILQ_REMOVE(&seats->waiting, seat, link);
    seat->lost = true;
    seats->taken--;
}

Seat *seat_take(Seats *seats, int fd) {
    LOCK(&seats->mutex);
    Seat *seat = heap_alloc(sizeof *seat);
    seat->fd = fd;
    TAILQ_INSERT_TAIL(&seats->waiting, seat, link);
    if (++seats->taken > seats->limit) {
        Seat *oldest = TAILQ_FIRST(&seats->waiting);
        shutdown(oldest->fd, SHUT_RDWR);
        vacate(seats, oldest);
    }
    return seat;
}

void seat_leave(Seats *seats, Seat *seat) {
    LOCK(&seats->mutex);
    if (!seat->lost)
        vacate(seats, seat);
    free(seat);
}

bool seat_hold(Seats *seats, Seat *seat) {
    LOCK(&seats->mutex);
    if (!seat->lost)
        TAILQ_REMOVE(&seats->waiting, seat, link);
    return !seat->lost;
}

void seat_release(Seats *seats, Seat *seat) {
    LOCK(&seats->mutex);
    TAILQ_INSERT_TAIL(&seats->waiting, seat, link);
}
