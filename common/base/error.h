/* Errors. A function that can fail returns a negative errno and fills the caller's Error.
 * Code branches on the number; people read the text. `err` may be NULL. */
#pragma once

#include "base/macros.h"

typedef struct Error {
    char text[1024]; /* cut at a character boundary */
} Error;

/* Replaces the text. `%m` is strerror(-code). Arguments may point into `err`. */
void error_write(Error *err, int code, const char *format, ...) PRINTF(3, 4);
/* Puts "<context>: " before the text. */
void error_prefix(Error *err, const char *format, ...) PRINTF(2, 3);

/* Both yield `code`. They are macros so that the compiler and the analyzer see that they do. */
#define error_set(err, code, ...)                     \
    ({                                                \
        int error_code_ = (code);                     \
        error_write((err), error_code_, __VA_ARGS__); \
        error_code_ < 0 ? error_code_ : -EIO;         \
    })
#define error_wrap(err, code, ...) (error_prefix((err), __VA_ARGS__), (code))
