/* The actions of each move. */
#include "act/act.h"

#include "base/log.h"
#include "base/text.h"
#include "plan/desired.h"

static void patch_control_plane(Session *session, const char *name, const cJSON *patch) {
    pass_add(session->pass, write_action(name, write_to(session, KUBE_MERGE_PATCH, &kind_control_plane,
                                                        session->world.control_plane, patch)));
    pass_requeue(session->pass, 0);
}

static void set_finalizer(Session *session, bool wanted) {
    cJSON *finalizers = cJSON_CreateArray();
    JSON_EACH(finalizer, json_get(session->world.control_plane, "metadata.finalizers"))
        if (!text_equal(json_string(finalizer, ""), CONTROL_PLANE_FINALIZER))
            cJSON_AddItemToArray(finalizers, json_copy(finalizer));
    if (wanted)
        cJSON_AddItemToArray(finalizers, cJSON_CreateString(CONTROL_PLANE_FINALIZER));
    patch_control_plane(session, wanted ? "add-finalizer" : "remove-finalizer",
                        json_make("{'metadata': {'finalizers': %p}}", finalizers));
}

static Write adoption(const Session *session, const Kind *kind, cJSON *object, const cJSON *without_owners) {
    const cJSON *owners =
        owners_with(without_owners ? without_owners : object, &kind_control_plane, session->world.control_plane, true);
    return write_to(session, KUBE_MERGE_PATCH, kind, object,
                    json_make("{'metadata': {'ownerReferences': %p}}", owners));
}

/* The first Machine's config may own the cluster's certificates, which would go with it. */
static int adopt_secrets(Pass *pass, void *params, Error *err) {
    const Session *session = params;
    cJSON *secrets = NULL;
    int r = kube_list(pass->kube,
                      &(KubeRequest){.kind = &kind_secret,
                                     .namespace = pass->namespace,
                                     .metadata_only = true,
                                     .label_selector = arena_printf(LABEL_CLUSTER "=%s", session->world.cluster_name)},
                      &secrets, err);
    JSON_EACH(secret, secrets)
        VEC_EACH(orphan, &session->world.orphans) {
            const cJSON *config = (*orphan)->config;
            cJSON *others = json_copy(secret), *owners = json_get(others, "metadata.ownerReferences");
            cJSON *owner = config ? json_find(owners, "uid", uid_of(config)) : NULL;
            if (r < 0 || !owner || text_equal(name_of(secret), json_string(config, "status.dataSecretName")))
                continue;
            cJSON_DetachItemViaPointer(owners, owner);
            Write write = adoption(session, &kind_secret, secret, others);
            r = write_send(pass, &write, err);
        }
    return r;
}

static void adopt(Session *session) {
    pass_add(session->pass, (Action){.name = "adopt-secrets",
                                     .description = "adopt the Secrets of the Machines' configs",
                                     .params = session,
                                     .run = adopt_secrets});
    VEC_EACH(orphan, &session->world.orphans)
        pass_add(session->pass,
                 write_action("adopt-machine", adoption(session, &kind_machine, (*orphan)->object, NULL)));
}

static void delete_machine(Session *session, const Machine *machine, const char *failure) {
    Action action =
        write_action("delete-machine", write_to(session, KUBE_DELETE, &kind_machine, machine->object, NULL));
    action.event = (ActionEvent){control_plane_ref(session), "SuccessfulDelete", failure};
    pass_add(session->pass, action);
}

static void release_hook(Session *session, const Machine *machine) {
    pass_add(session->pass,
             write_action("release-hook", write_to(session, KUBE_MERGE_PATCH, &kind_machine, machine->object,
                                                   annotation_patch(ANNOTATION_HOOK, NULL))));
}

static int forward_leadership(Pass *pass, void *params, Error *err) {
    const Session *session = params;
    const Plan *plan = &session->plan;
    int r = etcd_forward_leadership(&session->etcd, plan->member, &plan->successors, err);
    if (r < 0)
        return error_wrap(err, r, "move etcd's leadership away from %s", plan->member->name);
    pass_requeue(pass, 0);
    return 0;
}

static int remove_member(Pass *pass, void *params, Error *err) {
    const Session *session = params;
    const Etcd *etcd = &session->world.etcd;
    const Member *leaving = session->plan.member, *through = NULL;
    VEC_EACH(member, &etcd->members)
        if (member->id != leaving->id && !member->problem && (!through || member->id == etcd->leader))
            through = member;
    int r = through ? etcd_remove_member(&session->etcd, through->name, etcd, leaving, err)
                    : error_set(err, -EHOSTUNREACH, "no other member is healthy");
    if (r < 0)
        return error_wrap(err, r, "remove the etcd member %s", member_title(leaving));
    log_info("%s/%s: removed the etcd member %s", pass->namespace, pass->name, member_title(leaving));
    pass_requeue(pass, 0);
    return 0;
}

static void change_etcd(Session *session, const char *name, const char *deed, const char *reason,
                        int (*run)(Pass *, void *, Error *)) {
    pass_add(session->pass, (Action){.name = name,
                                     .description = arena_printf("%s %s", deed, member_title(session->plan.member)),
                                     .params = session,
                                     .run = run,
                                     .event = {control_plane_ref(session), reason, "FailedScaleDown"}});
}

void act_move(Session *session) {
    const Plan *plan = &session->plan;
    switch (plan->move) {
    case MOVE_NONE:
        break;
    case MOVE_ADD_FINALIZER:
    case MOVE_REMOVE_FINALIZER:
        set_finalizer(session, plan->move == MOVE_ADD_FINALIZER);
        break;
    case MOVE_ADOPT:
        adopt(session);
        break;
    case MOVE_CREATE_FIRST:
    case MOVE_CREATE_JOINING:
        act_create_machine(session);
        break;
    case MOVE_REMEDIATE:
        patch_control_plane(session, "note-remediation", annotation_patch(ANNOTATION_REMEDIATING, plan->remediation));
        delete_machine(session, plan->machine, "FailedRemediation");
        break;
    case MOVE_DELETE:
        delete_machine(session, plan->machine, "FailedScaleDown");
        break;
    case MOVE_FORWARD_LEADERSHIP:
        change_etcd(session, "forward-leadership", "move etcd's leadership away from", "EtcdLeadershipForwarded",
                    forward_leadership);
        break;
    case MOVE_REMOVE_MEMBER:
        change_etcd(session, "remove-member", "remove the etcd member", "EtcdMemberRemoved", remove_member);
        break;
    case MOVE_RELEASE_HOOK:
        release_hook(session, plan->machine);
        break;
    case MOVE_DELETE_ALL:
        VEC_EACH(machine, &session->world.machines) {
            if (machine_has_hook(*machine))
                release_hook(session, *machine);
            if (!(*machine)->deleted)
                delete_machine(session, *machine, "FailedDelete");
        }
        break;
    }
}
