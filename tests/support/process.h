/* Programs that a test runs. Each has a process group of its own and one log for both of its streams, and dies with
 * the test. At the end, those still running get SIGTERM. The test fails if one does not stop, if one crashed
 * and the test did not wait for that, or if a sanitizer wrote to its log. */
#pragma once

#include "support/fixture.h"
#include <signal.h>

typedef struct Process Process;

#define ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* `program` is a path, or a name to find in build/bin, build/tests and then PATH.
 * `args` and `env` are ARGS(...) or NULL. In `env`, NAME=value adds to the test's environment and NAME removes.
 * No program inherits a kubeconfig, in-cluster settings, a proxy or AWS settings, and HOME is the test's folder.
 * It starts in the run's temporary folder, so a write to a relative path cannot land in the checkout. */
Process *process_start(const char *program, const char *const *args, const char *const *env) ALLOCATES;

pid_t process_pid(const Process *process);
bool process_running(Process *process);
/* Any thread may call these two. The second sends SIGKILL and returns once the process is gone. */
void process_signal(Process *process, int signal);
void process_kill(Process *process);
/* Waits for the end, and returns the exit status, or 128 + the signal. */
int process_wait(Process *process);
/* SIGTERM, then process_wait. */
int process_stop(Process *process);
/* Waits for an exit with status 0, and returns the log. */
const char *process_output(Process *process) ALLOCATES;

/* All that it has printed so far. */
const char *process_log(const Process *process) ALLOCATES;
/* How many lines hold `text`. */
int process_logged(const Process *process, const char *text);
/* Waits for a line that holds `text`, and returns the first. Fails at once if the process ends without one. */
const char *process_await(Process *process, const char *text) ALLOCATES;
