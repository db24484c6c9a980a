/* sampled: the daemon that the runtime's tests run. Beside the controller `crews` (see crew.h) it has `lookout`, which
 * shares the cache of Crews and logs each change from a handler. */
#include "crew.h"

#include "base/log.h"
#include "runtime/daemon.h"

extern const char crew_crd[];

typedef struct Options {
    const char *lookout_name, *required_crd, *idle;
    uint64_t resync;
} Options;

static Options options;

static void wake_labelled_crew(const Change *change) {
    const Member *member = change->entry->record;
    controller_wake(change->controller, change->entry->namespace, member->crew);
}

static void wake_namespace(const Change *change) {
    Entries crews = view_list(change->view, &watch_crews, change->entry->namespace);
    VEC_EACH(crew, &crews)
        controller_wake(change->controller, (*crew)->namespace, (*crew)->name);
}

static void report_change(const Change *change) {
    const char *what = !change->before ? "added" : !change->after ? "deleted" : "changed";
    log_info("lookout: %s %s %s", change->entry->name, what, change->entry->uid);
}

static void wake_horizon(Controller *controller, UNUSED View *view) {
    controller_wake(controller, NULL, "horizon");
}

static int report_key(Pass *pass, UNUSED Error *err) {
    log_info("lookout: key %s in %s", pass->name, pass->namespace ? pass->namespace : "no namespace");
    return 0;
}

static int setup(Runtime *runtime, Error *err) {
    static const Trigger crew_triggers[] = {
        {&watch_crews, wake_self},          {&watch_members, wake_labelled_crew, .owner = &kind_crew},
        {&watch_sets, .owner = &kind_crew}, {&watch_pods, .owner = &kind_crew, .through = &watch_sets},
        {&watch_secrets, wake_namespace},   {0},
    };
    static const Trigger lookout_triggers[] = {{&watch_crews, report_change}, {0}};
    if (options.required_crd)
        runtime_require_crd(runtime, options.required_crd);
    if (options.idle)
        runtime_idle(runtime, options.idle);
    int r = runtime_register(runtime,
                             &(ControllerSpec){"crews", crew_triggers, crew_reconcile, .resync = options.resync}, err);
    if (r < 0)
        return r;
    return runtime_register(runtime,
                            &(ControllerSpec){options.lookout_name, lookout_triggers, report_key, wake_horizon}, err);
}

int main(int argc, char **argv) {
    static const Flag flags[] = {
        {"lookout-name", flag_string, offsetof(Options, lookout_name), "lookout", "The second controller's name"},
        {"require-crd", flag_string, offsetof(Options, required_crd), NULL, "Stand by until this CRD exists"},
        {"idle", flag_string, offsetof(Options, idle), NULL, "Never work, and give this reason"},
        {"resync", flag_duration, offsetof(Options, resync), "0", "How often every Crew gets a pass"},
        {0},
    };
    static const CrdSpec crds[] = {{crew_crd}, {0}};
    static const DaemonSpec spec = {.name = "sampled",
                                    .summary = "Exercises the runtime for its tests.",
                                    .flags = {flags, &options},
                                    .crds = crds,
                                    .original = "default/original",
                                    .setup = setup};
    return daemon_main(&spec, argc, argv);
}
