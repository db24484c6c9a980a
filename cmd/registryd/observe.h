/* Reads the caches into the plain structs that the plans take. Results are in the current arena. */
#pragma once

#include "controllers.h"
#include "namespace_plan.h"
#include "records.h"

/* The Registry of that name, unless it is absent or being deleted. */
const Entry *observe_registry_entry(View *view, const char *name);
Registry observe_registry(View *view, const Entry *entry);
/* By name. */
Registries observe_registries(View *view);
/* The Registries whose pull Secret is made from this Secret of the home namespace. */
Strings observe_users_of(View *view, const Entry *source);

/* Whether the home namespace exists and no termination has begun. */
bool observe_home_is_open(View *view);
/* Whether a Namespace, which may be NULL, is one to write to. */
bool observe_is_served(const Registryd *registryd, const Entry *namespace);
/* With a Registry's name, only that one's copy is read. */
NamespaceView observe_namespace(View *view, const Entry *namespace, const char *only_registry);

/* Asks the server about a Secret that the cache lacks, and adds it to `copies` or `taken` if it exists. */
int observe_uncached_secret(Kube *kube, NamespaceView *namespace, const char *name, Error *err);

/* Whether a change of a Registry is more than one of its status. */
bool registry_spec_changed(const Change *change);
