/* Where an upgrade's script comes from: the ConfigMap that it names, or else the cloud. */
#pragma once

#include "containership/cloud.h"
#include "runtime/pass.h"
#include "upgrade.h"

enum { SCRIPT_LIMIT = 1 << 20 };

typedef struct Script {
    const char *bytes;
    size_t size;
} Script;

/* Pure. A NULL key is the only one. Text loses its BOM and the CR of each CRLF; binaryData is taken as it is. */
int script_from_config_map(const cJSON *config_map, const char *key, Script *out, Error *err);

/* Fails with -ENOTCONN if there is no source at all. */
int script_fetch(Pass *pass, const Cloud *cloud, const Upgrade *upgrade, const char *node, Script *out, Error *err);
