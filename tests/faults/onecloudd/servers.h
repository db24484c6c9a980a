/* The servers that onecloudd writes to besides Kubernetes, as the hooks of a Subject. One MariaDB serves all runs of a
 * scenario. The stand-in for Cloudpods' services sits behind a fault proxy of its own. */
#pragma once

#include "faults/harness/scenario.h"

#define NS "onecloud"

void servers_prepare(void);
void servers_open(Launch *launch);
const char *servers_write_title(const Exchange *request);
cJSON *servers_save(void);
/* Also fails the run if a login in a config file does not work, or a password was ever set anew. */
cJSON *servers_describe(void);
