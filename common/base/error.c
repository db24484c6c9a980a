/* Error texts. They are formatted aside and then copied, so that arguments may point into the Error itself. */
#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

/* One byte more than fits, which shows whether the cut falls inside a character. */
typedef struct Draft {
    char text[sizeof(Error) + 1];
} Draft;

static void store(Error *err, const Draft *draft) {
    size_t size = strnlen(draft->text, sizeof err->text - 1);
    while (size > 0 && (draft->text[size] & 0xC0) == 0x80)
        size--;
    memcpy(err->text, draft->text, size);
    err->text[size] = '\0';
}

void error_write(Error *err, int code, const char *format, ...) {
    if (!err)
        return;
    int saved_errno = errno;
    Draft draft;
    va_list arguments;
    va_start(arguments, format);
    errno = abs(code);
    vsnprintf(draft.text, sizeof draft.text, format, arguments);
    va_end(arguments);
    store(err, &draft);
    errno = saved_errno;
}

void error_prefix(Error *err, const char *format, ...) {
    if (!err)
        return;
    Draft draft;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(draft.text, sizeof draft.text, format, arguments);
    va_end(arguments);
    size_t used = strlen(draft.text);
    snprintf(draft.text + used, sizeof draft.text - used, ": %s", err->text);
    store(err, &draft);
}
