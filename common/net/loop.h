/* An sd-event loop on a thread of its own, with timers and a mailbox. Every callback runs on that thread with a
 * scratch arena, and must not block. Block signals before making a loop: its thread inherits the mask. */
#pragma once

#include "base/error.h"
#include <systemd/sd-event.h>

typedef struct Loop Loop;
typedef struct Timer Timer;
typedef void LoopFn(void *context);

int loop_new(const char *thread_name, Loop **out, Error *err);
/* Runs what was already posted, then ends the thread. Free its timers and clients first. */
void loop_free(Loop *loop);

/* Any thread. Runs `fn` soon, in the order of posting. */
void loop_post(Loop *loop, LoopFn *fn, void *context);
/* Any thread. Runs `fn` on the loop and waits for it; on the loop's own thread, it runs at once. */
void loop_call(Loop *loop, LoopFn *fn, void *context);
bool loop_is_current(const Loop *loop);

/* The rest is for the loop's thread only. A callback given to sd-event directly has no arena. */
sd_event *loop_event(Loop *loop);

Timer *loop_timer_new(Loop *loop, LoopFn *fn, void *context);
/* Fires once, at `deadline` on clock_now(); NEVER cancels. It replaces the earlier setting. */
void loop_timer_set(Timer *timer, uint64_t deadline);
/* Accepts NULL, and may be called from the timer's own callback. */
void loop_timer_free(Timer *timer);
