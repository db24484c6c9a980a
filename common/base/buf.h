/* Growing bytes on the heap, so they may cross threads. {0} is empty. A NUL always follows the content. */
#pragma once

#include "base/macros.h"
#include <stdarg.h>

typedef struct Buf {
    char *data;
    size_t size, capacity;
} Buf;

void buf_append(Buf *buf, const void *bytes, size_t size);
void buf_puts(Buf *buf, const char *text);
void buf_printf(Buf *buf, const char *format, ...) PRINTF(2, 3);
void buf_vprintf(Buf *buf, const char *format, va_list arguments) PRINTF(2, 0);
/* Drops the first `size` bytes. */
void buf_consume(Buf *buf, size_t size);
/* The content; "" when empty. */
const char *buf_text(const Buf *buf) __attribute__((returns_nonnull));
/* Frees the memory and leaves an empty Buf. */
void buf_release(Buf *buf);
