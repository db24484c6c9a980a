/* Time. Durations and deadlines are microseconds; calendar times are Unix seconds unless named `_usec`. */
#pragma once

#include "base/error.h"

#define MSEC UINT64_C(1000)
#define SECOND (1000 * MSEC)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define NEVER UINT64_MAX

/* CLOCK_BOOTTIME: it counts through a suspend, and is the same in every process. All deadlines use it. */
uint64_t clock_now(void);
uint64_t clock_wall_usec(void);
int64_t clock_wall(void);

/* Waits on a plain condition variable. Returns false once `deadline` has passed. */
bool clock_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, uint64_t deadline);

/* RFC 3339 in UTC, in the current arena: with whole seconds, or with exactly six digits (a MicroTime). */
char *time_format(int64_t seconds);
char *time_format_micro(uint64_t wall_usec);
/* RFC 3339 with any fraction and offset. Returns 0 for NULL or a malformed text. */
int64_t time_parse(const char *text);

/* Go's syntax: 1m30s, 1.5h, 200ms, 0. Negative values and bare numbers are refused with -EINVAL. */
int duration_parse(const char *text, uint64_t *usec, Error *err);
char *duration_format(uint64_t usec);

/* `first`, doubled for each earlier failure, and at most `cap`. */
uint64_t backoff_delay(uint64_t first, uint64_t cap, unsigned earlier_failures);
