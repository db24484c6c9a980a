/* The HTTP server's limit on connections. A newcomer past it takes the seat of the one that has kept the server waiting
 * longest, so slow and silent clients cannot lock out a probe. */
#pragma once

#include "base/macros.h"
#include <sys/queue.h>

typedef struct Seat Seat;

typedef struct Seats {
    pthread_mutex_t mutex;
    unsigned limit, taken;
    TAILQ_HEAD(, Seat) waiting; /* those whose handler is not running, the oldest first */
} Seats;

void seats_init(Seats *seats, unsigned limit);
/* May shut down a socket: `fd` itself when every other seat's handler is running. */
Seat *seat_take(Seats *seats, int fd);
/* Call it before the socket is closed. */
void seat_leave(Seats *seats, Seat *seat);

/* A seat is safe between these two. The first returns false if it is lost already. */
bool seat_hold(Seats *seats, Seat *seat);
void seat_release(Seats *seats, Seat *seat);
