/* The scene of cloudsyncd's tests: a home namespace, and a cloud or a folder to mirror. */
#pragma once

#include "containership/home.h"
#include "support/harness.h"

#define HOME HOME_NAMESPACE
#define SCENE_SUITE(name) TestSuite(name, .init = scene_setup, .fini = cluster_teardown)

#define REGISTRIES "/v3/organizations/org-1/registries"
#define USERS "/v3/organizations/org-1/users"
#define PLUGINS "/v3/organizations/org-1/clusters/cluster-1/plugins"
/* The cloud's auth service accepts the tokens that end in this, and no others. */
#define GOOD_SIGNATURE "c2lnbmVk"

/* Every daemon of a test goes through it. */
extern Proxy *proxy;
/* It answers 401 without the cluster's key, and 404 for a path that was not served. Its lists start empty. */
extern Mock *cloud;

void scene_setup(void);
/* Binds manifests/rbac/cloudsyncd-plugins.yaml. */
void allow_plugins(void);

/* From now on the cloud answers `path` with this YAML, as JSON. */
void serve(const char *path, const char *format, ...) PRINTF(2, 3);
void serve_raw(const char *path, int status, const char *body);

/* Each polls many times a second. `args` is ARGS(...) or NULL, and follows NO_ELECTION. */
Process *start_on_cloud(const char *const *args);
Process *start_on_folder(const char *const *args);
/* Writes a file of that folder. */
void put_source(const char *name, const char *format, ...) PRINTF(2, 3);

/* Waits until `count` more polls of the kind have begun and ended. */
void await_polls(Process *daemon, const char *kind, int count);
/* The same for passes of the plugin controller. */
void await_plugin_passes(Process *daemon, int count);
void await_present(const char *kind, const char *key);
void await_absent(const char *kind, const char *key);
void await_field(const char *kind, const char *key, const char *path, const char *value);
/* `state` is like "True/Available". Returns the message. */
const char *await_plugin(const char *name, const char *condition, const char *state);
