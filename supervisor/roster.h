/* The daemons that watchbilld knows, how each is to be run, and which are chosen. Memory is the current arena's. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* A flag from the config file that only its daemon can judge. */
typedef struct OwnFlag {
    const char *argument;
    const char *origin; /* "file:line: key" */
} OwnFlag;

typedef struct Limit {
    bool set;
    uint64_t value;
} Limit;

typedef struct ChildSpec {
    const char *name;
    bool shardable;
    bool installed, chosen;
    const char *path;
    Strings arguments; /* without the program's name */
    VEC(OwnFlag) own_flags;
    Strings environment; /* NAME=value, over our own */
    Limit memory, open_files, core_size;
} ChildSpec;

enum { DAEMON_COUNT = 6 };

typedef struct Roster {
    ChildSpec daemons[DAEMON_COUNT];
} Roster;

/* Looks for each daemon in `folder`. */
void roster_init(Roster *roster, const char *folder);
/* An unknown name fails with -ENOENT, and the error lists the known ones. */
int roster_find(Roster *roster, const char *name, ChildSpec **out, Error *err);
/* Applies --controllers: `*`, names, and names to leave out. */
int roster_choose(Roster *roster, const Strings *controllers, Error *err);
