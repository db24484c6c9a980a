/* Upgrades and Nodes for the pure functions. */
#pragma once

#include "base/text.h"
#include "containership/names.h"
#include "plan.h"
#include "support/objects.h"

#define OLD "v1.33.4"
#define NEW "v1.34.3"
/* Tuesday, 2 January 2024, 03:04:05 UTC. */
enum { NOW = 1704164645 };

/* A valid upgrade to NEW. `spec` is further members in YAML's flow style, which override. */
static inline cJSON *sample_object(const char *spec) {
    return yaml("{metadata: {name: up, namespace: " HOME_NAMESPACE ", uid: u1, generation: 1},"
                " spec: {type: kubernetes, targetVersion: " NEW ", %s}}",
                spec);
}

/* "a=v1.33.4 c1=v1.34.3!", in the order of their names. A name that starts with c is of the control plane, one that
 * ends with u is unmanaged, and a ! means not Ready. The version defaults to OLD. */
static inline Nodes sample_nodes(const char *text) {
    Nodes nodes = {0};
    Strings words = strings_split(text, ' ');
    VEC_EACH(word, &words) {
        Strings parts = strings_split(text_replace(*word, "!", ""), '=');
        bool down = strchr(*word, '!');
        VEC_PUSH(&nodes, (Node){.name = parts.items[0],
                                .version = parts.count > 1 ? parts.items[1] : OLD,
                                .ready = !down,
                                .down = down,
                                .managed = !text_ends_with(parts.items[0], "u"),
                                .control_plane = **word == 'c'});
    }
    return nodes;
}
