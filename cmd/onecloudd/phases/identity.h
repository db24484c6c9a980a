/* What is registered in Keystone: regions, services, endpoints and users. What is right already is not written. */
#pragma once

#include "plan.h"
#include "servers/rest.h"

int identity_ensure_region(Site *site, const char *id, Error *err);
/* Gives the user the role admin in the project system. */
int identity_ensure_user(Site *site, const cJSON *login, PasswordRule rule, bool web_console, Error *err);
/* `wanted` is a template: name, type, urls by interface, certificate. Endpoints whose URL is known are registered
 * even if others fail with -ENODATA. */
int identity_register(Site *site, const cJSON *wanted, const Scope *scope, Error *err);
/* One element of a catalogue entry's `register`. */
int identity_register_entry(Site *site, const Component *component, const cJSON *entry, Error *err);
/* Disables the endpoints of a component's services in our region. */
int identity_withdraw(Site *site, const Component *component, Error *err);
