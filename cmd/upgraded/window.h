/* The weekly times at which a node may start. Pure. */
#pragma once

#include "base/json.h"

/* {0} is always open. */
typedef struct Window {
    unsigned days;     /* a bit for each day on which it opens; bit 0 is Sunday */
    int start, length; /* seconds */
    int utc_offset;
} Window;

/* Reads spec.window, which may be NULL. */
int window_parse(const cJSON *window, Window *out, Error *err);
/* `now` if the window is open, else when it next opens. */
int64_t window_next(const Window *window, int64_t now);
