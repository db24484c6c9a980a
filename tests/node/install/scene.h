/* Our image on the lab's node, and the kustomizations that run it. */
#pragma once

#include "support/harness.h"
#include "support/lab.h"

/* Several pods start or end at once on the one node. */
#define AWAIT(...) EVENTUALLY_WITHIN(3 * PATIENCE, __VA_ARGS__)

/* Applies manifests/NAME, and waits until its pods in `namespace` are Ready. The first call packs and loads the image.
 * What a failed test leaves of it is deleted. */
void install(const char *name, const char *namespace);
/* Returns once all of it is gone. */
void uninstall(const char *name);
/* No container there has had to be started again. */
void expect_no_restarts(const char *namespace);
