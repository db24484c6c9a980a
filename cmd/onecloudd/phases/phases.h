/* Phases: what is stored in the platform's own services once they answer. A catalogue entry lists its phases.
 * Each reads first, and writes only what is missing or wrong, so it may be repeated or cut short at any point. */
#pragma once

#include "servers/rest.h"

typedef int Phase(Site *site, const Component *component, Error *err);

int phase_run(Site *site, const Component *component, const char *name, Error *err);

Phase phase_policies, phase_alerts, phase_minio, phase_monitor_stack, phase_glance_s3;

/* The request that creates one alert of data/alerts.yaml. Pure. */
cJSON *alert_body(const cJSON *alert);
/* Whether a stored alert differs from `body` in what we maintain. Pure. */
bool alert_differs(const cJSON *stored, const cJSON *body);
/* Adds to a service's stored config the settings, unless it has `key` with another value than `former` (may be NULL).
 */
int service_config_add(Site *site, const char *service, const char *key, const char *former, const cJSON *settings,
                       Error *err);
