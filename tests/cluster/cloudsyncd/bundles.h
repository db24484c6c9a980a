/* Small manifests, and a cloud that serves them as plugins. */
#pragma once

#include "scene.h"

#define CONFIG(name) "{apiVersion: v1, kind: ConfigMap, metadata: {name: " name "}, data: {a: b}}"
#define NAMESPACE(name) "{apiVersion: v1, kind: Namespace, metadata: {name: " name "}}"
#define POD_TEMPLATE "{metadata: {labels: {a: b}}, spec: {containers: [{name: c, image: one}]"
#define DEPLOYMENT(name)                                                                                          \
    "{apiVersion: apps/v1, kind: Deployment, metadata: {name: " name "}, spec: {selector: {matchLabels: {a: b}}," \
    " template: " POD_TEMPLATE "}}}}"
#define JOB(name)                                                                                                      \
    "{apiVersion: batch/v1, kind: Job, metadata: {name: " name ", namespace: " HOME "}, spec: {activeDeadlineSeconds:" \
    " 60, ttlSecondsAfterFinished: 0, template: " POD_TEMPLATE ", restartPolicy: Never}}}}"

/* Makes it the cloud's only plugin. `content` is YAML. */
static inline void publish(const char *id, const char *version, const char *content) {
    serve(arena_printf(PLUGINS "/%s", id), "%s", content);
    serve(PLUGINS, "[{id: %s, version: '%s'}]", id, version);
}

static inline void await_version(const char *id, const char *version) {
    await_field("Plugin", arena_printf(HOME "/%s", id), "status.appliedVersion", version);
    await_plugin(id, "Applied", "True/Applied");
}
