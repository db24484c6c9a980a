/* The spec of a Machine's KubeadmConfig: what a new one gets, and whether a stored one still fits. Pure. */
#pragma once

#include "model/spec.h"

/* For the first Machine, or for one that joins. Empty values, which the schema refuses, are left out. */
cJSON *bootstrap_spec(const Spec *spec, bool first) ALLOCATES;
/* Ignores defaults, and what the bootstrap provider fills in or a rollout would not change. */
bool bootstrap_matches(const Spec *spec, const cJSON *stored);
/* A field of a stored spec's initConfiguration or joinConfiguration, whichever kubeadm was given. */
const cJSON *bootstrap_node_registration(const cJSON *stored);
int bootstrap_api_port(const cJSON *stored);
