/* Counted, shared copies of bytes that many objects hold alike. Any thread may call these. */
#pragma once

#include "base/arena.h"

/* The one copy of these bytes. Each call needs an intern_release. */
const char *intern(const char *bytes, size_t size) ALLOCATES;
void intern_release(const char *bytes); /* accepts NULL */
