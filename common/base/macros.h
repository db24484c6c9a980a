/* The few macros that all code shares. */
#pragma once

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h> /* MIN, MAX */
#include <unistd.h>

#define AUTO(release) __attribute__((cleanup(release)))
#define PRINTF(text, first) __attribute__((format(printf, text, first)))
#define UNUSED __attribute__((unused))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define ARRAY_EACH(item, array) for (__typeof__(&(array)[0]) item = (array); item < (array) + COUNT(array); item++)

#if defined(__SANITIZE_ADDRESS__)
#define UNDER_ASAN true
#elif defined(__has_feature)
#define UNDER_ASAN __has_feature(address_sanitizer)
#else
#define UNDER_ASAN false
#endif

#define JOIN_TOKENS(a, b) a##b
#define UNIQUE_NAME(stem, number) JOIN_TOKENS(stem, number)

static inline void fd_release(const int *fd) {
    if (*fd >= 0)
        close(*fd);
}

static inline pthread_mutex_t *mutex_take(pthread_mutex_t *mutex) {
    pthread_mutex_lock(mutex);
    return mutex;
}

static inline void mutex_release(pthread_mutex_t *const *mutex) {
    pthread_mutex_unlock(*mutex);
}

/* Holds `mutex` until the end of the enclosing scope. */
#define LOCK(mutex) AUTO(mutex_release) UNUSED pthread_mutex_t *UNIQUE_NAME(held_, __COUNTER__) = mutex_take(mutex)
