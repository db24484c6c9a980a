/* Containership's kinds, and its mark of ownership. */
#include "containership/names.h"

const Kind kind_registry = {"containership.io/v3", "Registry", "registries", true};
const Kind kind_plugin = {"containership.io/v3", "Plugin", "plugins", true};
const Kind kind_user = {"containership.io/v3", "User", "users", true};
const Kind kind_cluster_upgrade = {"provision.containership.io/v3", "ClusterUpgrade", "clusterupgrades", true};

bool containership_manages(JsonText object) {
    return scan_is(scan_member(scan_path(object, "metadata.labels"), MANAGED_LABEL), "true");
}
