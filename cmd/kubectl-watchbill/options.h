/* The command line: its commands, their flags, and the objects that it names. */
#pragma once

#include "base/flags.h"
#include "resources.h"

typedef enum Format { FORMAT_TABLE, FORMAT_JSON, FORMAT_YAML } Format;
typedef enum DryRun { DRY_RUN_NONE, DRY_RUN_CLIENT, DRY_RUN_SERVER } DryRun;

typedef struct Session Session;
typedef struct Target Target;

typedef struct Command {
    const char *name; /* its words, joined by a space */
    const char *summary;
    const char *flags; /* its own, joined by spaces */
    /* A command either works on each named object, whose kind must have the ability, or takes no arguments. */
    Ability needs;
    Outcome (*visit)(const Session *session, const Target *target);
    Outcome (*run)(const Session *session);
    bool writes;
} Command;

enum { COMMAND_COUNT = 6 };
extern const Command commands[COMMAND_COUNT];

/* An object, or with no name all of a kind. */
typedef struct Mention {
    const Resource *resource;
    const char *name;
} Mention;

typedef struct Options {
    CommandLine line;
    const Command *command; /* NULL if none is named */
    Strings operands;       /* the words after it */
    VEC(Mention) mentions;

    const char *kubeconfig, *context, *namespace, *selector, *lease_namespace;
    bool all_namespaces, watch;
    uint64_t timeout, request_timeout; /* 0 is none */
    Format format;
    DryRun dry_run;
    int revision, to_revision, verbosity;
} Options;

/* Reads the flags and finds the command. `words` lacks the program's name. */
int options_read(Strings words, Options *out, Error *err);
/* Refuses what the command cannot take, and fills `mentions`. */
int options_check(Options *options, Error *err);

/* The flags of a command, or with NULL those of all commands. A row of zeros ends them. */
const Flag *options_flags(const Command *command);
/* Such as "-n" or "--namespace". */
const char *flag_spelling(const char *name);
void options_print_help(const Command *command);
