/* The stray controller: tells a Registry outside the home namespace why it is not served.
 * Serving it would let anyone who may write in one namespace put Secrets in all. */
#include "containership/names.h"
#include "controllers.h"
#include "kube/conditions.h"
#include "records.h"

static int reconcile(Pass *pass, UNUSED Error *err) {
    const Entry *entry = view_get(pass->view, &watch_strays, pass->namespace, pass->name);
    if (!entry || entry->deleted)
        return 0;
    const cJSON *current = record_json(((const StrayRecord *)entry->record)->status);
    cJSON *status = json_make("{'observedGeneration': %lld, 'conditions': %p}", (long long)entry->generation,
                              json_get(current, "conditions"));
    Condition ready = {"Ready", TRUTH_FALSE, "WrongNamespace",
                       "only Registries in the namespace " HOME_NAMESPACE " are served; create it there"};
    bool changed = condition_set(status, ready, entry->generation, pass->now);

    pass_write_status(pass, entry, current, status);
    if (changed)
        pass_event(pass, entry_ref(entry), EVENT_WARNING, ready.reason, "%s", ready.message);
    return 0;
}

static const Trigger triggers[] = {{&watch_strays, wake_self}, {0}};

const ControllerSpec stray_controller = {.name = "stray", .triggers = triggers, .reconcile = reconcile};
