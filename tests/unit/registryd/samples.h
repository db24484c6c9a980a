/* Inputs that the tests of registryd's decisions share. */
#pragma once

#include "base/text.h"
#include "base/yaml.h"
#include "registry.h"
#include "support/fixture.h"

#define LOGIN "serveraddress: r.example, credentials: {username: u, password: p}"
#define AWS_LOGIN "provider: amazon_ec2_registry, credentials: {aws_access_key_id: AKID, aws_secret_access_key: s}"

/* The members of a YAML mapping, without its braces. NULL gives NULL. */
static inline cJSON *mapping(const char *members) {
    if (!members)
        return NULL;
    const char *text = arena_printf("{%s}", members);
    cJSON *parsed;
    Error err;
    cr_assert_eq(yaml_parse("sample", text, strlen(text), &parsed, &err), 0, "%s in %s", err.text, text);
    return parsed;
}

static inline JsonText text_of(const cJSON *value) {
    const char *text = json_print(value);
    return (JsonText){text, strlen(text)};
}

static inline Registry sample_registry(const char *name, const char *spec) {
    return registry_resolve(&(RegistrySource){.name = name, .generation = 1, .spec = mapping(spec)});
}
