/* onecloudd's own flags. */
#pragma once

#include "base/vec.h"

typedef struct Settings {
    bool sync_user, stop_services, clear_component, debug;
    bool disable_init_crd, disable_node_selector, disable_sync_ingress, etcd_keep_failed_pods;
    bool random_node_ports, service_types, prometheus_annotations;
    int mysql_check_minutes;
    uint64_t verify_interval;
    Strings connect_to;
} Settings;
