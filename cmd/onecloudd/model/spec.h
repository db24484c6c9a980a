/* An OnecloudCluster's spec: its defaults, and what is wrong with it. */
#pragma once

#include "kube/kind.h"

extern const Kind kind_onecloud_cluster;

/* Gives `target` each value of `defaults` for which it has none, null, "", 0 or an empty list. */
void fill_defaults(cJSON *target, const cJSON *defaults);
/* A copy of the spec with its defaults. A region that the status records replaces the spec's. */
cJSON *spec_with_defaults(const cJSON *cluster);

/* These take a spec with defaults, and fail with -EINVAL. After the first, nothing can be done; after the others, the
 * components that do not need the field go on. */
int spec_check(const char *cluster_name, const cJSON *spec, Error *err);
int spec_check_product(const cJSON *spec, Error *err);
int spec_check_endpoint(const cJSON *spec, Error *err);

/* NULL gives "". */
const char *lower_case(const char *text);
/* Whether `text` is a host name or an IP address. */
bool is_host(const char *text);
/* The host as a URL writes it: an IPv6 address gets brackets. */
const char *url_host(const char *host);
/* The merge patch of the spec that blanks every image override, or NULL if there is none. */
cJSON *spec_clear_overrides(const cJSON *spec);
