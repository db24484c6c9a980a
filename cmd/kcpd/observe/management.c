#include "observe/observe.h"

#include "base/text.h"
#include "observe/records.h"
#include "plan/secrets.h"

int fetch_optional(Kube *kube, const KubeRequest *request, cJSON **object, Error *err) {
    *object = NULL;
    int r = kube_fetch(kube, request, object, err);
    if (r < 0)
        *object = NULL;
    return r == KUBE_NOT_FOUND ? 0 : r;
}

static int get(const Session *session, const Kind *kind, const char *name, cJSON **object, Error *err) {
    return fetch_optional(session->pass->kube,
                          &(KubeRequest){.kind = kind, .namespace = session->pass->namespace, .name = name}, object,
                          err);
}

static cJSON *cached(const Session *session, const WatchSpec *watch, const char *name) {
    return record_object(view_get(session->pass->view, watch, session->pass->namespace, name));
}

/* An object that the user made may lack the label that its watch selects. */
static int get_cached(const Session *session, const WatchSpec *watch, const char *name, cJSON **object, Error *err) {
    *object = cached(session, watch, name);
    return *object ? 0 : get(session, watch->kind, name, object, err);
}

static int take_machine(void *context, JsonText item, UNUSED Error *err) {
    World *world = context;
    JsonText metadata = scan_member(item, "metadata");
    bool ours = scan_present(scan_member(scan_member(metadata, "labels"), LABEL_CONTROL_PLANE));
    SCAN_EACH(owner, scan_member(metadata, "ownerReferences"))
        ours |= scan_is(scan_member(owner.value, "uid"), uid_of(world->control_plane));
    if (ours)
        world_add_machine(world, json_from(item));
    else
        world->workers++;
    return 0;
}

static int count_pools(Session *session, const char *selector, Error *err) {
    cJSON *pools;
    int r = kube_list(session->pass->kube,
                      &(KubeRequest){.kind = &kind_machine_pool,
                                     .namespace = session->pass->namespace,
                                     .label_selector = selector,
                                     .metadata_only = true},
                      &pools, err);
    if (r >= 0)
        session->world.workers += (size_t)cJSON_GetArraySize(pools);
    return r == KUBE_NOT_SERVED ? 0 : r;
}

static int read_machines(Session *session, Error *err) {
    World *world = &session->world;
    Pass *pass = session->pass;
    if (!session->fresh) {
        Entries entries = view_indexed(pass->view, &machines_watch, cluster_key(pass->namespace, world->cluster_name));
        VEC_EACH(entry, &entries)
            world_add_machine(world, record_object(*entry));
        return 0;
    }
    /* Without the control plane label, so that a Machine that has lost it still counts. */
    const char *selector = arena_printf(LABEL_CLUSTER "=%s", world->cluster_name);
    int r = kube_list_each(
        pass->kube, &(KubeRequest){.kind = &kind_machine, .namespace = pass->namespace, .label_selector = selector},
        take_machine, world, err);
    return r >= 0 && is_deleting(world->control_plane) ? count_pools(session, selector, err) : r;
}

/* Whether an error says something about the object asked for, and not about the server or the way there. */
static bool is_lasting(int result) {
    return result == KUBE_NOT_FOUND || result == KUBE_NOT_SERVED || result == KUBE_FORBIDDEN || result == KUBE_INVALID;
}

static int find_kind(const Session *session, const cJSON *reference, const char *kind, const Kind **out, Error *err) {
    return references_find(&session->kcpd->references, session->pass->kube, json_string(reference, "apiGroup"), kind,
                           out, err);
}

static int read_parts(const Session *session, const Machines *machines, Error *err) {
    VEC_EACH(each, machines) {
        Machine *machine = *each;
        const cJSON *config = json_get(machine->object, "spec.bootstrap.configRef"),
                    *infrastructure = json_get(machine->object, "spec.infrastructureRef");
        int r = 0;
        if (text_equal(json_string(config, "kind"), kind_kubeadm_config.name))
            r = get_cached(session, &configs_watch, json_string(config, "name"), &machine->config, err);
        if (r < 0)
            return r;
        r = find_kind(session, infrastructure, json_string(infrastructure, "kind"), &machine->infrastructure_kind, err);
        if (r >= 0)
            r = get(session, machine->infrastructure_kind, json_string(infrastructure, "name"),
                    &machine->infrastructure, err);
        if (r < 0 && !is_lasting(r))
            return r;
    }
    return 0;
}

static int read_template(Session *session, Error *err) {
    World *world = &session->world;
    const cJSON *reference = world->spec.template_reference;
    const char *kind = text_or(json_string(reference, "kind"), ""), *name = text_or(json_string(reference, "name"), "");
    const char *clone = arena_copy(kind, strlen(kind) - (text_ends_with(kind, "Template") ? strlen("Template") : 0));
    int r = find_kind(session, reference, kind, &world->template_kind, err);
    if (r >= 0)
        r = discovery_kind(session->kcpd->references.discovery, world->template_kind->api_version, clone,
                           &world->infrastructure_kind, err);
    if (r >= 0)
        r = get(session, world->template_kind, name, &world->template, err);
    if (r < 0 && !is_lasting(r))
        return r;
    if (r < 0)
        world->template_problem = arena_printf("The %s %s cannot be read: %s", kind, name, err->text);
    else if (!cJSON_IsObject(json_get(world->template, "spec.template")))
        world->template_problem =
            arena_printf("The %s %s %s", kind, name, world->template ? "has no spec.template" : "does not exist");
    return 0;
}

static int read_secrets(Session *session, Error *err) {
    World *world = &session->world;
    for (SecretRole role = 0; role < SECRET_COUNT; role++) {
        if (role == SECRET_ETCD_CLIENT && world->spec.stacked && secret_value(world->secrets[SECRET_ETCD], "tls.key"))
            continue;
        int r = get_cached(session, &secrets_watch, secret_name(world, role), &world->secrets[role], err);
        if (r < 0)
            return r;
    }
    return 0;
}

static int read_root(const Session *session, const WatchSpec *watch, const char *name, cJSON **object, Error *err) {
    *object = name && !session->fresh ? cached(session, watch, name) : NULL;
    return name && session->fresh ? get(session, watch->kind, name, object, err) : 0;
}

int observe_management(Session *session, Error *err) {
    World *world = &session->world;
    cJSON *control_plane, *cluster;
    /* The control plane comes first: a write locked to its version then also vouches for the Machines read after it. */
    int r = read_root(session, &control_planes_watch, session->pass->name, &control_plane, err);
    if (r < 0 || !control_plane)
        return r;
    r = read_root(session, &clusters_watch, json_string(owner_of_kind(control_plane, &kind_cluster), "name"), &cluster,
                  err);
    if (r < 0)
        return r;
    *world = world_new(control_plane, cluster, session->pass->now);
    if (!world->cluster_name && is_deleting(control_plane))
        world->cluster_name = object_label(control_plane, LABEL_CLUSTER);
    if (!world->cluster_name || world->paused)
        return 0;
    r = read_machines(session, err);
    if (r < 0 || is_deleting(control_plane) || !cluster)
        return r;
    r = read_parts(session, &world->machines, err);
    if (r >= 0)
        r = read_parts(session, &world->orphans, err);
    if (r >= 0)
        r = read_template(session, err);
    return r < 0 ? r : read_secrets(session, err);
}
