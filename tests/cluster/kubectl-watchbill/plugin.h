/* Runs the plugin as users do: through the real kubectl, which finds it on the PATH. */
#pragma once

#include "support/harness.h"

/* PATH with the plugin on it, and the administrator's KUBECONFIG. */
const char *const *plugin_environment(void);
/* `line` is split at spaces. */
Process *plugin_start(const char *line);
/* Waits for this exit status, and for output that holds `text`. Returns the output. */
const char *plugin_expect_end(Process *plugin, int status, const char *text);
#define plugin_expect(line, status, text) plugin_expect_end(plugin_start(line), (status), (text))
cJSON *plugin_json(const char *line);

/* Installs the CRD too. `spec` is further members, in YAML's flow style. */
void tapp_create(const char *namespace, const char *name, int replicas, const char *spec);
