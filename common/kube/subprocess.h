/* Runs a program to its end, with no shell, and collects its output. It blocks, so it is not for a loop's thread. */
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include <stdatomic.h>

typedef struct Subprocess {
    Strings arguments;   /* the first is the program, looked up in our PATH */
    Strings environment; /* all of it */
    bool on_terminal;    /* it shares our standard input and error; otherwise it reads nothing */
    uint64_t timeout;
    size_t output_limit;
    const atomic_bool *stop; /* once set, the program is killed */
} Subprocess;

/* In the current arena, also after a failure. */
typedef struct SubprocessOutput {
    const char *out;
    const char *err; /* only its start */
    int status;      /* its exit status; 0 unless it exited by itself */
} SubprocessOutput;

/* Fails unless the program exits with 0. If another part of this process reaps it first, its status is unknown and
 * counts as 0: the caller judges by the output. */
int subprocess_run(const Subprocess *process, SubprocessOutput *output, Error *err);

/* Our environment, without the variables with which a program could speak to systemd or watchbilld in our name. */
Strings environment_inherited(void);
/* Adds NAME=value, in place of an earlier one of that name. */
void environment_set(Strings *environment, const char *variable);
