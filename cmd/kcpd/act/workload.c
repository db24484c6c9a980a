/* Reads the workload cluster's objects that a plan concerns, and adds the writes that workload/ finds for them. */
#include "act/act.h"

#include "base/clock.h"
#include "base/text.h"
#include "model/bootstrap.h"
#include "observe/observe.h"
#include "workload/changes.h"

static void add_edits(Session *session, const Edits *edits) {
    VEC_EACH(edit, edits) {
        Write write = {session->workload, edit->request, edit->object};
        write.request.timeout = session->kcpd->workload_timeout;
        Action action = write_action("write-workload", write);
        action.description = arena_printf("%s in the workload cluster", action.description);
        pass_add(session->pass, action);
    }
}

static int prepare_rollout(Session *session, Edits *edits, Error *err) {
    const Spec *spec = &session->world.spec;
    Edits permissions = wanted_permissions(spec);
    VEC_EACH(permission, &permissions) {
        cJSON *existing;
        int r =
            workload_get(session, permission->request.kind, kube_request_name(&permission->request), &existing, err);
        if (r < 0)
            return r;
        if (!existing)
            VEC_PUSH(edits, *permission);
    }
    int r = 0;
    cJSON *maps[2] = {0};
    for (int age = 0; r >= 0 && age < 2 && kubelet_config_name(spec, 0); age++)
        r = workload_get(session, &kind_config_map, kubelet_config_name(spec, -age), &maps[age], err);
    if (r >= 0)
        r = edit_kubelet_config(spec, maps[0], maps[1], edits, err);
    return r < 0 ? r : edit_kubeadm_config(spec, session->world.workload.kubeadm_config, edits, err);
}

const char *act_prepare_workload(Session *session) {
    const Plan *plan = &session->plan;
    const World *world = &session->world;
    Edits edits = {0};
    Error err;
    if (!session->workload)
        return NULL;
    if (plan->prepare_workload && prepare_rollout(session, &edits, &err) < 0)
        return arena_printf("The workload cluster cannot be prepared for new Machines: %s", err.text);
    if (plan->move == MOVE_RELEASE_HOOK && world->machines.count > 1 &&
        edit_kubeadm_endpoints(world->workload.kubeadm_config, world_node_name(world, plan->machine), &edits, &err) < 0)
        return arena_strdup(err.text);
    add_edits(session, &edits);
    return NULL;
}

static int update_kube_proxy(Session *session, Error *err) {
    if (object_annotation(session->world.control_plane, ANNOTATION_SKIP_KUBE_PROXY))
        return 0;
    cJSON *daemon_set;
    Edits edits = {0};
    int r = workload_get(session, &kind_daemon_set, "kube-proxy", &daemon_set, err);
    if (r >= 0)
        r = edit_kube_proxy(&session->world.spec, daemon_set, &edits, err);
    add_edits(session, &edits);
    return r;
}

static int update_coredns(Session *session, Error *err) {
    const World *world = &session->world;
    if (object_annotation(world->control_plane, ANNOTATION_SKIP_COREDNS) || !world->spec.cluster_configuration)
        return 0;
    CoreDns dns = {.kubeadm_config = world->workload.kubeadm_config};
    Edits edits = {0};
    const char *warning = NULL;
    int r = workload_get(session, &kind_deployment, "coredns", &dns.deployment, err);
    if (r >= 0)
        r = workload_get(session, &kind_config_map, "coredns", &dns.config_map, err);
    if (r >= 0)
        r = edit_coredns(&world->spec, &dns, &edits, &warning, err);
    add_edits(session, &edits);
    if (warning)
        pass_event(session->pass, control_plane_ref(session), EVENT_WARNING, "UnknownCoreDNSVersion", "%s", warning);
    return r;
}

static int record_expiry_dates(Session *session, Error *err) {
    VEC_EACH(each, &session->world.machines) {
        const Machine *machine = *each;
        if (!machine->pods_run || !machine->config || object_annotation(machine->config, ANNOTATION_EXPIRY))
            continue;
        int64_t expiry;
        int r = apiserver_certificate_expiry(&session->kubeconfig, machine->node,
                                             bootstrap_api_port(json_member(machine->config, "spec")),
                                             session->kcpd->workload_timeout, &expiry, err);
        if (r < 0)
            return error_wrap(err, r, "The API server's certificate on %s cannot be read", machine->node);
        pass_add(session->pass, write_action("record-expiry",
                                             write_to(session, KUBE_MERGE_PATCH, &kind_kubeadm_config, machine->config,
                                                      annotation_patch(ANNOTATION_EXPIRY, time_format(expiry)))));
    }
    return 0;
}

const char *act_update_workload(Session *session) {
    static int (*const updates[])(Session *, Error *) = {update_kube_proxy, update_coredns, record_expiry_dates};
    Strings problems = {0};
    ARRAY_EACH(update, updates) {
        Error err;
        if (session->plan.settled && session->workload && (*update)(session, &err) < 0)
            VEC_PUSH(&problems, arena_strdup(err.text));
    }
    return text_or(strings_join(&problems, "; "), NULL);
}
