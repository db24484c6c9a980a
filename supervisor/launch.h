/* Starts a daemon's process, and reads what the system says of it. Memory is the current arena's. */
#pragma once

#include "roster.h"
#include <signal.h>

/* Ours, without what is meant for us alone, and with the daemon's own settings. */
Strings launch_environment(const ChildSpec *daemon);

/* Forks and execs. The child leads a process group, and is killed when the calling thread ends.
 * `link_fd` takes our end of its socket pair. */
int launch(const ChildSpec *daemon, pid_t *pid, int *link_fd, Error *err);

/* From waitid: "exited with status 1", "was killed by SIGSEGV (status 139) and dumped core". */
const char *launch_describe_end(const siginfo_t *end);
/* In bytes; 0 if unknown. */
uint64_t launch_resident_memory(pid_t pid);
