/* Restarts a component that reads Keystone's catalog only when it starts, once another that it looks for is registered.
 * Nothing else would show that the restart is still due after a crash, so the status notes it before the new component
 * gets any object, and keeps the note until it is done. A component that was taken over restarts nobody. */
#include "work.h"

#include "model/accounts.h"
#include "model/names.h"

#define NOTES "maintained.restartsDue"

static const Component *reader_of(const Work *work, const Component *component) {
    JSON_EACH(entry, json_get(component->row, "register"))
        if (json_get(entry, "readAtStartBy"))
            return model_find(work->plan->model, json_string(entry, "readAtStartBy"));
    return NULL;
}

static bool exists(const Work *work, const Kind *kind, const Component *component) {
    return observed_text(work->plan->observed, kind, component->object).start != NULL;
}

static bool is_noted(const Work *work, const Component *component) {
    return json_member(json_get(work->plan->observed->cluster, "status." NOTES), component->name) != NULL;
}

bool restart_awaits_note(const Work *work, const Component *component) {
    const Component *reader = reader_of(work, component);
    return reader && exists(work, reader->kind, reader) && !exists(work, component->kind, component) &&
           !exists(work, &kind_service, component) && !is_noted(work, component);
}

/* Through the revision of its config file. */
static int restart(Work *work, const Component *reader, const char *cause, Error *err) {
    const char *name = scope_string(&reader->scope, "configMap");
    JsonText map = observed_text(work->plan->observed, &kind_config_map, name);
    if (!map.start || !exists(work, reader->kind, reader))
        return 0;
    const cJSON *patch = json_make("{'metadata': {'annotations': {%s: %s}}}", REVISION_ANNOTATION, digest(cause));
    int r = kube_call(work->pass->kube,
                      &(KubeRequest){KUBE_MERGE_PATCH, &kind_config_map, work->pass->namespace, name, .body = patch,
                                     .version = scan_string(scan_path(map, "metadata.resourceVersion")),
                                     .metadata_only = true},
                      NULL, err);
    work_note_write(work, r);
    return r;
}

void restart_tend(Work *work, const Component *component, bool registered) {
    const Component *reader = reader_of(work, component);
    if (!reader)
        return;
    ARENA_USE(pass_arena(work->pass));
    bool installed = exists(work, component->kind, component), awaited = restart_awaits_note(work, component);
    if (awaited)
        problems_add(&work->problems, "Waiting", "%s is about to be installed", component->name);
    if (awaited || (!installed && !registered))
        site_note(&work->site, NOTES, component->name, cJSON_CreateTrue());
    if (!installed || !registered || !is_noted(work, component))
        return;
    Error err;
    int r = restart(work, reader, component->name, &err);
    if (r == 0)
        site_note(&work->site, NOTES, component->name, NULL);
    else if (r != KUBE_CONFLICT)
        problems_add(&work->problems, "WriteFailed", "%s", redact(err.text, &work->plan->secrets));
}
