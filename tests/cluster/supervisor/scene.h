/* What the supervisor's tests share: a folder of their own with watchbilld and the real registryd, and one Registry.
 * Daemons that misbehave are shell scripts, put into that folder under another daemon's name. */
#pragma once

#include "support/harness.h"

#define LEASE "watchbill-system/watchbill-registryd"

#define SUPERVISOR_SUITE(name) TestSuite(name, .init = scene_setup, .fini = cluster_teardown)
void scene_setup(void);

/* The path of the folder's watchbilld. */
const char *watchbilld(void);
#define supervisor_start(...) daemon_start(watchbilld(), __VA_ARGS__)
/* Installs a script as a daemon. It runs in the test's folder. */
void install_script(const char *daemon, const char *commands);

/* Waits until the daemon has been started `start` times, and returns the pid of that start. */
pid_t await_child(Process *supervisor, const char *daemon, int start);
/* Whether the process has ended, reaped or not. */
bool has_ended(pid_t pid);
/* Makes a namespace, and waits until registryd has put the pull Secret there. */
void expect_served(const char *namespace);
void await_secret(const char *namespace);
bool leads(const Process *supervisor);
