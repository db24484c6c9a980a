#include "home.h"
#include <stdatomic.h>

static atomic_bool terminating;

static bool record_home(JsonText object, void *record, UNUSED RecordBuilder *builder) {
    *(bool *)record = scan_present(scan_member(scan_path(object, "metadata.annotations"), TERMINATING_ANNOTATION));
    return true;
}

const WatchSpec watch_home = {
    .kind = &kind_namespace,
    .field_selector = "metadata.name=" HOME_NAMESPACE,
    .metadata_only = true,
    .record_size = sizeof(bool),
    .make_record = record_home,
};

HomeState home_state(View *view) {
    const Entry *home = view_get(view, &watch_home, NULL, HOME_NAMESPACE);
    if (!home || home->deleted)
        return HOME_ABSENT;
    return *(const bool *)home->record ? HOME_TERMINATING : HOME_ACTIVE;
}

static const char *object_to_end(const Gate *gate, const cJSON *home) {
    const char *objection = home_gate().objection(gate, home);
    if (home)
        terminating = object_annotation(home, TERMINATING_ANNOTATION) != NULL;
    return home && !json_get(home, "metadata.deletionTimestamp") ? NULL : objection;
}

Gate home_end_gate(void) {
    Gate gate = home_gate();
    gate.objection = object_to_end;
    return gate;
}

bool home_is_terminating(void) {
    return terminating;
}
