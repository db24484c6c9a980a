/* What upgraded's tests against a server share. An upgrade is known by its name in the home namespace. */
#pragma once

#include "containership/names.h"
#include "support/harness.h"

#define AGENT_ACCOUNT "watchbill-system/watchbill-upgraded-agent"
#define UPGRADE_RUNNER SOURCE_DIR "/manifests/systemd/watchbill-run-upgrade"

/* The home namespace and the CRD. */
void upgrades_install(void);
/* Applies the agent's shipped role. */
void upgrades_grant_agent(void);

/* `more` is further members of the spec, in YAML's flow style. */
void upgrade_create(const char *name, const char *target, const char *more);
const char *upgrade_key(const char *name);
const char *upgrade_field(const char *name, const char *path);
/* Waits until the upgrade holds every value of this YAML pattern. */
void upgrade_await(const char *name, const char *format, ...) PRINTF(2, 3);
/* Waits until status and spec.status both show this result, and returns the message. */
const char *upgrade_await_end(const char *name, const char *phase, const char *reason);
