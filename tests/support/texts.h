/* Texts that tests of several kinds need as input. They live in the current arena. */
#pragma once

#include "base/arena.h"
#include <string.h>

static inline char *repeated(const char *text, size_t times) {
    char *all = arena_alloc(strlen(text) * times + 1), *end = all;
    for (size_t i = 0; i < times; i++)
        end = stpcpy(end, text);
    return all;
}

/* A kubeconfig with one context. `cluster` and `user` are mappings in YAML's flow style. */
static inline char *kubeconfig_text(const char *cluster, const char *user) {
    return arena_printf("current-context: a\ncontexts: [{name: a, context: {cluster: a, user: a}}]\n"
                        "clusters: [{name: a, cluster: %s}]\nusers: [{name: a, user: %s}]\n",
                        cluster, user);
}
