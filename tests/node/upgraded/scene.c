#include "scene.h"

static void restore_node(UNUSED void *context) {
    if (api_get("ClusterUpgrade", upgrade_key(NODE_UPGRADE)))
        api_delete("ClusterUpgrade", upgrade_key(NODE_UPGRADE));
    api_patch("Node", "h1",
              "{metadata: {labels: {" MANAGED_LABEL ": null}, annotations: {" CORDON_ANNOTATION ": null}},"
              " spec: {unschedulable: null}}");
}

void borrow_node(void) {
    upgrades_install();
    test_at_end(END_SERVERS, restore_node, NULL);
    api_patch("Node", "h1", "{metadata: {labels: {" MANAGED_LABEL ": 'true'}}}");
}
