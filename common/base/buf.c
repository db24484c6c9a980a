/* Growing bytes on the heap. The capacity doubles, and counts the NUL that follows the content. */
#include "base/buf.h"

#include "base/arena.h"
#include <stdio.h>

static void make_room(Buf *buf, size_t extra) {
    if (buf->data && extra < buf->capacity - buf->size)
        return;
    buf->capacity = MAX(MAX(2 * buf->capacity, 128), buf->size + extra + 1);
    buf->data = heap_resize(buf->data, buf->capacity);
}

void buf_append(Buf *buf, const void *bytes, size_t size) {
    make_room(buf, size);
    if (size > 0)
        memcpy(buf->data + buf->size, bytes, size);
    buf->size += size;
    buf->data[buf->size] = '\0';
}

void buf_puts(Buf *buf, const char *text) {
    buf_append(buf, text, text ? strlen(text) : 0);
}

void buf_vprintf(Buf *buf, const char *format, va_list arguments) {
    make_room(buf, 0);
    size_t room = buf->capacity - buf->size;
    va_list first_try;
    va_copy(first_try, arguments);
    int length = vsnprintf(buf->data + buf->size, room, format, first_try);
    va_end(first_try);
    size_t size = (size_t)MAX(length, 0);
    if (size >= room) {
        make_room(buf, size);
        vsnprintf(buf->data + buf->size, size + 1, format, arguments);
    }
    buf->size += size;
    buf->data[buf->size] = '\0';
}

void buf_printf(Buf *buf, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(buf, format, arguments);
    va_end(arguments);
}

void buf_consume(Buf *buf, size_t size) {
    size = MIN(size, buf->size);
    if (size == 0)
        return;
    buf->size -= size;
    memmove(buf->data, buf->data + size, buf->size);
    buf->data[buf->size] = '\0';
}

const char *buf_text(const Buf *buf) {
    return buf->data ? buf->data : "";
}

void buf_release(Buf *buf) {
    free(buf->data);
    *buf = (Buf){0};
}
