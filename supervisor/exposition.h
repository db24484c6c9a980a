/* Merges several processes' metrics, in text format 0.0.4, into one valid text. Memory is the current arena's. */
#pragma once

#include "base/buf.h"
#include "base/vec.h"

typedef struct Family {
    const char *name;
    const char *help, *type; /* whole lines */
    Strings samples;
} Family;

typedef VEC(Family) Exposition;

/* Each sample gets the label daemon="<daemon>", unless it has one or `daemon` is NULL. A family keeps the first HELP
 * and TYPE that it was given. Samples of another type, and lines that are no samples, are left out. */
void exposition_add(Exposition *exposition, const char *daemon, const char *text);
void exposition_render(const Exposition *exposition, Buf *out);
