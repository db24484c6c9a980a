/* Command-line flags, in the syntax of Kubernetes components: --flag=value, --flag value, --flag=false, -v 2, -v=2,
 * -v2. One dash does as well as two. One table row gives a flag its parser, default and --help line. */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include <stdio.h>

/* Stores `text` in `field`, or says what is wrong with it; the caller adds the flag's name. */
typedef int FlagParser(const char *text, void *field, Error *err);

FlagParser flag_string;   /* const char * */
FlagParser flag_bool;     /* bool; takes a value only after = */
FlagParser flag_count;    /* int, 0 or more */
FlagParser flag_positive; /* int, 1 or more */
FlagParser flag_number;   /* double */
FlagParser flag_duration; /* uint64_t microseconds */
FlagParser flag_list;     /* Strings: split at commas; a repeat adds, and the first use replaces the default */
FlagParser flag_repeated; /* Strings: one for each use */

typedef struct Flag {
    const char *name; /* NULL ends a table */
    FlagParser *parse;
    size_t offset;
    const char *fallback; /* the default, as text; NULL leaves the field alone */
    const char *help;     /* NULL hides the row, as for an alias */
} Flag;

typedef struct FlagSet {
    const Flag *flags;
    void *options; /* the struct that the offsets point into */
} FlagSet;

/* One flag as it was given. */
typedef struct FlagUse {
    const Flag *flag;
    const char *value;
} FlagUse;

typedef struct CommandLine {
    Strings arguments; /* what is no flag, and all after -- */
    VEC(FlagUse) given;
    bool help, version; /* --help or -h, and --version, are always known */
} CommandLine;

/* Sets the defaults, then parses argv[1..]. Of two rows with one name, that of the earlier set wins.
 * Values are in argv or in the current arena. An unknown flag's error suggests the nearest known one. */
int flags_parse(const FlagSet *sets, size_t set_count, int argc, char **argv, CommandLine *out, Error *err);
bool flags_given(const CommandLine *line, const char *name);
void flags_print_help(FILE *out, const FlagSet *sets, size_t set_count);
