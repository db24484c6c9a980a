/* Gathers problems; see problems.h. */
#include "problems.h"

#include "base/text.h"

enum { PROBLEMS_SHOWN = 6 };

void problems_add(Problems *problems, const char *reason, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(format, arguments);
    va_end(arguments);
    VEC_EACH(known, problems)
        if (text_equal(known->message, message))
            return;
    VEC_PUSH(problems, (Problem){reason, message});
}

const char *problems_describe(const Problems *problems) {
    Strings messages = {0};
    for (size_t i = 0; i < MIN(problems->count, (size_t)PROBLEMS_SHOWN); i++)
        VEC_PUSH(&messages, problems->items[i].message);
    if (problems->count > PROBLEMS_SHOWN)
        VEC_PUSH(&messages, arena_printf("and %zu more", problems->count - PROBLEMS_SHOWN));
    return strings_join(&messages, "; ");
}
