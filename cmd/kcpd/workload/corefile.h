/* CoreDNS's Corefile as a tree of lines that keeps comments, quoting and indentation, so that printing an unchanged
 * tree gives the same text. Pure. Only a block that opens and closes on one line is spread out. */
#pragma once

#include "base/vec.h"
#include "base/version.h"

enum { COREFILE_SIZE_LIMIT = 1 << 20, COREFILE_DEPTH_LIMIT = 32 };

typedef struct Directive Directive;
typedef VEC(Directive *) Directives;

/* A server block, a plugin or an option; or, with no words, a comment or an empty line. */
struct Directive {
    const char *indent;
    Strings words;       /* with their quotes */
    const char *comment; /* with the space before it; may be NULL */
    const char *source;  /* the line as it was read; set it to NULL after a change */
    bool has_block;
    Directives block;
    const char *closing; /* the line of the closing brace as it was read, or NULL */
};

typedef struct Corefile {
    Directives blocks;
    bool bom, crlf, unfinished_line;
} Corefile;

int corefile_parse(const char *text, Corefile *out, Error *err);
const char *corefile_print(const Corefile *corefile);

/* Rewrites what CoreDNS has changed after `from`, up to `to`. With `deprecations`, also what it has only deprecated. */
int corefile_migrate(const char *text, const Version *from, const Version *to, bool deprecations, const char **out,
                     Error *err);
/* Whether the rules are known to cover this release. */
bool corefile_knows(const Version *version);
