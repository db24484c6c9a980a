/* The gate on the home namespace. */
#include "containership/home.h"

const char *home_objection(const cJSON *home, bool seen_before) {
    if (!home)
        return seen_before ? "namespace " HOME_NAMESPACE " was deleted; create it to start again" : NULL;
    if (json_get(home, "metadata.deletionTimestamp"))
        return "namespace " HOME_NAMESPACE " is being deleted";
    if (object_annotation(home, TERMINATING_ANNOTATION))
        return "Containership is being terminated: namespace " HOME_NAMESPACE
               " has the annotation " TERMINATING_ANNOTATION;
    return NULL;
}

static const char *object_to_home(UNUSED const Gate *gate, const cJSON *home) {
    static bool seen; /* only the I/O thread comes here */
    if (home)
        seen = true;
    return home_objection(home, seen);
}

Gate home_gate(void) {
    return (Gate){.kind = &kind_namespace, .name = HOME_NAMESPACE, .metadata_only = true, .objection = object_to_home};
}
