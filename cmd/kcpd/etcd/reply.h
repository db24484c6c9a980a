/* Reads an HTTP/1.1 reply from the bytes that have arrived so far. Pure. */
#pragma once

#include "net/http.h"

enum { REPLY_HEAD_LIMIT = 16 << 10, REPLY_LIMIT = 1 << 20 };

/* Returns the reply's length once it is whole, 0 while more must come, and -EBADMSG or -EFBIG.
 * `closed` says that no more will come. A 101 has no body. `out` is in the current arena. */
int reply_parse(const char *bytes, size_t size, bool closed, HttpReply *out, Error *err);
