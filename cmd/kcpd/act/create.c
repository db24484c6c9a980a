/* Makes a Machine with its infrastructure machine and its KubeadmConfig.
 * The name is first reserved in an annotation of the control plane, under a lock on the version that was read before
 * the Machines were listed. So two leaders cannot both add one, and a successor finishes or removes what is half made.
 * The reservation also holds a hash of what was to be made: parts of another spec are never reused. */
#include "act/act.h"

#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "observe/observe.h"
#include "plan/desired.h"

typedef struct Reservation {
    const char *name, *purpose, *group, *kind;
} Reservation;

typedef struct Creation {
    Session *session;
    Reservation reservation;
} Creation;

static const char *stored_reservation(const World *world) {
    return object_annotation(world->control_plane, ANNOTATION_NEXT_MACHINE);
}

static Reservation read_reservation(const World *world) {
    const char *text = text_or(stored_reservation(world), "{}");
    const cJSON *note = json_from((JsonText){text, strlen(text)});
    return (Reservation){json_string(note, "name"), json_string(note, "for"), json_string(note, "apiGroup"),
                         json_string(note, "kind")};
}

static int patch_control_plane(const Session *session, const cJSON *patch, Error *err) {
    Write write = write_to(session, KUBE_MERGE_PATCH, &kind_control_plane, session->world.control_plane, patch);
    return write_send(session->pass, &write, err);
}

static KubeRequest request_for(const Session *session, const Kind *kind, const char *name) {
    return (KubeRequest){.kind = kind, .namespace = session->pass->namespace, .name = name};
}

/* Ours, and not handed to a Machine. */
static bool is_loose_part(const Session *session, const cJSON *part) {
    return json_find(json_get(part, "metadata.ownerReferences"), "uid", uid_of(session->world.control_plane)) &&
           !object_controller(part);
}

static int discard_part(const Session *session, const Kind *kind, const char *name, Error *err) {
    KubeRequest request = request_for(session, kind, name);
    cJSON *part;
    int r = fetch_optional(session->pass->kube, &request, &part, err);
    if (r < 0 || !is_loose_part(session, part))
        return r;
    request.verb = KUBE_DELETE;
    request.uid = uid_of(part);
    request.version = version_of(part);
    return kube_call(session->pass->kube, &request, NULL, err);
}

static int discard_parts(const Session *session, const Reservation *reservation, Error *err) {
    Kube *kube = session->pass->kube;
    KubeRequest request = request_for(session, &kind_machine, reservation->name);
    if (kube_request_check(&request, NULL) < 0 || !reservation->name)
        return 0;
    cJSON *machine;
    int r = fetch_optional(kube, &request, &machine, err);
    if (r < 0 || machine)
        return r;
    const Kind *kind;
    r = references_find(&session->kcpd->references, kube, reservation->group, reservation->kind, &kind, err);
    if (r >= 0)
        r = discard_part(session, kind, reservation->name, err);
    return r < 0 && r != KUBE_NOT_SERVED && r != KUBE_INVALID
               ? r
               : discard_part(session, &kind_kubeadm_config, reservation->name, err);
}

static int discard(UNUSED Pass *pass, void *params, Error *err) {
    const Creation *creation = params;
    int r = discard_parts(creation->session, &creation->reservation, err);
    return r < 0 ? r : patch_control_plane(creation->session, annotation_patch(ANNOTATION_NEXT_MACHINE, NULL), err);
}

void act_discard_reservation(Session *session) {
    if (!stored_reservation(&session->world))
        return;
    Creation creation = {session, read_reservation(&session->world)};
    pass_add(session->pass, (Action){.name = "end-reservation",
                                     .description = arena_printf("end the reservation of the name %s",
                                                                 text_or(creation.reservation.name, "")),
                                     .params = arena_copy(&creation, sizeof creation),
                                     .run = discard});
}

static int make_part(const Session *session, const Kind *kind, const cJSON *body, Error *err) {
    Kube *kube = session->pass->kube;
    cJSON *part;
    int r = kube_fetch(kube,
                       &(KubeRequest){.verb = KUBE_CREATE,
                                      .kind = kind,
                                      .namespace = session->pass->namespace,
                                      .body = body,
                                      .field_manager = MANAGER_MAIN},
                       &part, err);
    if (r == KUBE_EXISTS) {
        r = kube_get(kube, kind, session->pass->namespace, name_of(body), &part, err);
        if (r >= 0 && (!is_loose_part(session, part) || is_deleting(part)))
            return error_set(err, KUBE_INVALID, "the name of the %s %s is taken", kind->name, name_of(body));
    }
    const cJSON *metadata = r < 0 ? NULL : desired_metadata(&session->world, kind, part);
    if (!metadata)
        return r;
    KubeRequest request = request_for(session, kind, name_of(body));
    request.verb = KUBE_APPLY;
    request.body = metadata;
    request.uid = uid_of(part);
    request.field_manager = MANAGER_METADATA;
    request.force = true;
    return kube_call(kube, &request, NULL, err);
}

static int make_machine(const Session *session, const char *name, Error *err) {
    const World *world = &session->world;
    int r = make_part(session, world->infrastructure_kind, desired_infrastructure(world, name), err);
    if (r >= 0)
        r = make_part(session, &kind_kubeadm_config,
                      desired_config(world, name, session->plan.move == MOVE_CREATE_FIRST), err);
    if (r < 0)
        return r;
    KubeRequest request = request_for(session, &kind_machine, name);
    request.verb = KUBE_APPLY;
    request.body = desired_machine(world, &session->plan, name);
    request.field_manager = MANAGER_MAIN;
    return kube_call(session->pass->kube, &request, NULL, err);
}

static int create(Pass *pass, void *params, Error *err) {
    const Creation *creation = params;
    const Session *session = creation->session;
    const Reservation *reservation = &creation->reservation;
    const cJSON *note = json_make("{'name': %s, 'for': %s, 'apiGroup': %s, 'kind': %s}", reservation->name,
                                  reservation->purpose, reservation->group, reservation->kind);
    int r = patch_control_plane(session, annotation_patch(ANNOTATION_NEXT_MACHINE, json_print(note)), err);
    if (r < 0)
        return r;
    r = make_machine(session, reservation->name, err);
    if (r == KUBE_INVALID || r == KUBE_FORBIDDEN) /* refused for certain, so no Machine is on its way */
        discard_parts(session, reservation, NULL);
    if (r < 0)
        return r;
    log_info("%s/%s: created the Machine %s", pass->namespace, pass->name, reservation->name);
    cJSON *done = annotation_patch(ANNOTATION_NEXT_MACHINE, NULL);
    json_set_member(json_get(done, "metadata.annotations"), ANNOTATION_REMEDIATING, cJSON_CreateNull());
    return patch_control_plane(session, done, err);
}

static bool name_is_used(const World *world, const char *name) {
    return machines_find(&world->machines, name) || machines_find(&world->orphans, name) ||
           machines_find(&world->strangers, name);
}

void act_create_machine(Session *session) {
    const World *world = &session->world;
    bool first = session->plan.move == MOVE_CREATE_FIRST;
    Reservation stored = read_reservation(world);
    Creation creation = {session,
                         {stored.name, arena_printf("%s-%s", first ? "init" : "join", spec_hash(&world->spec)),
                          json_string(world->spec.template_reference, "apiGroup"), world->infrastructure_kind->name}};
    const char **name = &creation.reservation.name;
    if (!*name || !text_equal(stored.purpose, creation.reservation.purpose) || name_is_used(world, *name)) {
        act_discard_reservation(session);
        do /* the spec was checked, so this cannot fail */
            spec_machine_name(&world->spec, world->name, world->cluster_name,
                              random_text(5, "bcdfghjklmnpqrstvwxz2456789"), name, NULL);
        while (name_is_used(world, *name));
    }
    pass_add(session->pass, (Action){.name = "create-machine",
                                     .description = arena_printf("create a Machine that %s the cluster",
                                                                 first ? "initializes" : "joins"),
                                     .params = arena_copy(&creation, sizeof creation),
                                     .run = create,
                                     .event = {control_plane_ref(session), "SuccessfulCreate",
                                               first ? "FailedInitialization" : "FailedScaleUp"}});
}
