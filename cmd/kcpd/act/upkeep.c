/* What is kept in step beside the move: Secrets, labels, owners, conditions and the status. */
#include "act/act.h"

#include "base/text.h"
#include "plan/desired.h"
#include "plan/secrets.h"
#include "plan/status.h"

typedef struct SecretWork {
    Session *session;
    SecretRole role;
} SecretWork;

typedef struct StatusWork {
    Session *session;
    const char *problem;
} StatusWork;

static void add_always(Session *session, Action action) {
    action.always = true;
    pass_add(session->pass, action);
}

void act_machine_conditions(Session *session) {
    VEC_EACH(machine, &session->world.machines) {
        const cJSON *conditions = status_of_machine(&session->world, &session->plan, *machine);
        if (!conditions)
            continue;
        Write write = write_to(session, KUBE_MERGE_PATCH, &kind_machine, (*machine)->object,
                               json_make("{'status': {'conditions': %p}}", conditions));
        write.request.subresource = "status";
        add_always(session, write_action("write-machine-conditions", write));
    }
}

static int generate_secret(Pass *pass, void *params, Error *err) {
    const SecretWork *work = params;
    cJSON *secret, *stored = work->session->world.secrets[work->role];
    int r = secret_generate(&work->session->world, work->role, &secret, err);
    if (r < 0)
        return r;
    Write write = {pass->kube,
                   {.verb = KUBE_CREATE, .kind = &kind_secret, .namespace = pass->namespace, .body = secret}};
    if (stored)
        write = write_to(work->session, KUBE_MERGE_PATCH, &kind_secret, stored,
                         json_make("{'data': %p}", json_member(secret, "data")));
    r = write_send(pass, &write, err);
    if (r >= 0)
        pass_requeue(pass, 0);
    return r;
}

static void set_owner(Session *session, const char *name, const Kind *kind, cJSON *object, const cJSON *owners) {
    add_always(session, write_action(name, write_to(session, KUBE_MERGE_PATCH, kind, object,
                                                    json_make("{'metadata': {'ownerReferences': %p}}", owners))));
}

static void keep_secrets(Session *session) {
    const World *world = &session->world;
    for (SecretRole role = 0; role < SECRET_COUNT; role++) {
        SecretStep step = secret_step(world, role);
        if (step == SECRET_ADOPT)
            set_owner(session, "adopt-secret", &kind_secret, world->secrets[role],
                      owners_with(world->secrets[role], &kind_control_plane, world->control_plane, true));
        else if (step != SECRET_KEEP)
            add_always(session, (Action){.name = step == SECRET_CREATE ? "create-secret" : "renew-kubeconfig",
                                         .description = arena_printf("%s the Secret %s",
                                                                     step == SECRET_CREATE ? "create" : "renew",
                                                                     secret_name(world, role)),
                                         .params = arena_copy(&(SecretWork){session, role}, sizeof(SecretWork)),
                                         .run = generate_secret});
    }
}

static void sync_object(Session *session, KubeVerb verb, const Kind *kind, cJSON *object, const cJSON *body) {
    if (!body)
        return;
    Write write = write_to(session, verb, kind, object, body);
    write.request.field_manager = kind == &kind_machine ? MANAGER_MAIN : MANAGER_METADATA;
    add_always(session, write_action("sync-machine", write));
}

static void sync_machine(Session *session, const Machine *machine) {
    const World *world = &session->world;
    sync_object(session, machine->deleted ? KUBE_MERGE_PATCH : KUBE_APPLY, &kind_machine, machine->object,
                desired_machine_update(world, machine));
    if (machine->deleted)
        return;
    if (machine->config)
        sync_object(session, KUBE_APPLY, &kind_kubeadm_config, machine->config,
                    desired_metadata(world, &kind_kubeadm_config, machine->config));
    if (machine->infrastructure)
        sync_object(session, KUBE_APPLY, machine->infrastructure_kind, machine->infrastructure,
                    desired_metadata(world, machine->infrastructure_kind, machine->infrastructure));
}

void act_upkeep(Session *session) {
    const World *world = &session->world;
    const Plan *plan = &session->plan;
    if (plan->move != MOVE_CREATE_FIRST && plan->move != MOVE_CREATE_JOINING) {
        act_discard_reservation(session);
        if (plan->forget_remediation)
            pass_add(session->pass,
                     write_action("forget-remediation",
                                  write_to(session, KUBE_MERGE_PATCH, &kind_control_plane, world->control_plane,
                                           annotation_patch(ANNOTATION_REMEDIATING, NULL))));
    }
    if (world->template && text_ends_with(world->template_kind->name, "Template") &&
        !json_find(json_get(world->template, "metadata.ownerReferences"), "uid", uid_of(world->cluster)))
        set_owner(session, "own-template", world->template_kind, world->template,
                  owners_with(world->template, &kind_cluster, world->cluster, false));
    keep_secrets(session);
    VEC_EACH(machine, &world->machines)
        if (!world->spec.invalid && !(plan->move != MOVE_NONE && *machine == plan->machine))
            sync_machine(session, *machine);
}

static void announce(const Session *session, const cJSON *status) {
    static const char *const unhealthy[] = {"ControlPlaneUnhealthy", "EtcdInDoubt", "QuorumAtRisk",
                                            "WorkloadUnreachable"};
    static const char *const mistakes[] = {"InvalidSpec",          "AdoptionFailed", "ForeignMachines",   "VersionSkew",
                                           "TemplateNotAvailable", "EtcdLost",       "CannotBeRemediated"};
    const cJSON *now = condition_find(status, CONDITION_BLOCKED),
                *before = condition_find(json_member(session->world.control_plane, "status"), CONDITION_BLOCKED);
    const char *reason = json_string(now, "reason"), *message = json_string(now, "message");
    if (text_equal(message, json_string(before, "message")))
        return;
    ARRAY_EACH(each, unhealthy)
        if (text_equal(*each, reason))
            pass_event(session->pass, control_plane_ref(session), EVENT_WARNING, "ControlPlaneUnhealthy", "%s",
                       message);
    ARRAY_EACH(each, mistakes)
        if (text_equal(*each, reason))
            pass_event(session->pass, control_plane_ref(session), EVENT_WARNING, reason, "%s", message);
}

static int write_status(Pass *pass, void *params, Error *err) {
    const StatusWork *work = params;
    const Session *session = work->session;
    cJSON *control_plane = session->world.control_plane;
    if (pass_failure_code(pass) == KUBE_CONFLICT && pass->failures == 0)
        return ACTION_SKIP; /* the next pass knows more, and comes at once */
    const Error *failure = pass_failure_code(pass) == KUBE_CONFLICT ? NULL : pass_failure(pass);
    const cJSON *status =
        status_of_control_plane(&session->world, &session->plan, failure ? failure->text : work->problem);
    const cJSON *patch = json_diff(json_make("{'status': %p}", json_member(control_plane, "status")),
                                   json_make("{'status': %p}", status));
    if (!patch)
        return ACTION_SKIP;
    Write write = write_to(session, KUBE_MERGE_PATCH, &kind_control_plane, control_plane, patch);
    write.request.subresource = "status";
    int r = write_send(pass, &write, err);
    if (r >= 0)
        announce(session, status);
    return r;
}

void act_status(Session *session, const char *problem) {
    const World *world = &session->world;
    if (session->pass->dry_run && json_equal(json_member(world->control_plane, "status"),
                                             status_of_control_plane(world, &session->plan, problem)))
        return;
    add_always(session, (Action){.name = "write-status",
                                 .description = "write the status",
                                 .params = arena_copy(&(StatusWork){session, problem}, sizeof(StatusWork)),
                                 .run = write_status});
}
