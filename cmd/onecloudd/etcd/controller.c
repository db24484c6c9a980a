/* The etcd controller: one pass takes one step for one platform's etcd, and owns `status.etcd` and EtcdReady.
 * It starts once the cluster controller has made etcd's Service and Secrets, and stops the pods once that Service is
 * gone, so it obeys what is held at take-over. */
#include "controllers.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "etcd/pod.h"
#include "etcd/steps.h"
#include "kube/conditions.h"
#include "memory.h"
#include "model/names.h"
#include "model/spec.h"
#include "plan.h"

#define POLL (8 * SECOND)
#define DEFRAGMENT_EVERY (3 * MINUTE)

enum { STUCK_SECONDS = 300, DATABASE_LIMIT = 64 << 20 /* half of the quota */ };

typedef struct Upkeep {
    const Entry *entry;
    EtcdGroup group;
    EtcdView view;
    EtcdStep step;
    HttpRoute route;
    EtcdServer server; /* the member that answered */
    cJSON *claims;
    const char *unreachable;
} Upkeep;

static EtcdPod read_pod(const Upkeep *upkeep, const Entry *entry, int64_t now) {
    const cJSON *pod = entry_json(entry), *ready = json_find(json_get(pod, "status.conditions"), "type", "Ready");
    const char *phase = json_string(pod, "status.phase"), *version = object_annotation(pod, "etcd.version");
    bool is_ready = text_equal(json_string(ready, "status"), "True") && !entry->deleted;
    int64_t since = MAX(entry->created, time_parse(json_string(ready, "lastTransitionTime")));
    return (EtcdPod){entry->name,
                     entry->uid,
                     version,
                     .ready = is_ready,
                     .failed = text_equal(phase, "Failed") || text_equal(phase, "Succeeded"),
                     .terminating = entry->deleted != 0,
                     .stuck = !is_ready && now - since > STUCK_SECONDS,
                     .outdated = !text_equal(version, json_string(upkeep->group.spec, "etcd.version")),
                     .distrustful = upkeep->group.trust &&
                                    !text_equal(object_annotation(pod, TRUST_ANNOTATION), upkeep->group.trust),
                     .tls = json_find(json_get(pod, "spec.volumes"), "name", "member-peer-tls") != NULL};
}

static EtcdServer server_of(Pass *pass, const Upkeep *upkeep, const EtcdPod *pod) {
    return (EtcdServer){pass->http,
                        arena_printf("%s://%s:2379", pod->tls ? "https" : "http", etcd_host(&upkeep->group, pod->name)),
                        upkeep->route};
}

/* A learner does not serve the list. A member that was removed may still serve an old one, so the list that the pass
 * acts on must be the same on all that answer. */
static void read_members(Pass *pass, Upkeep *upkeep) {
    VEC_EACH(pod, &upkeep->view.pods) {
        EtcdServer server = server_of(pass, upkeep, pod);
        EtcdMembers members, *known = &upkeep->view.members;
        Error err;
        if (!pod->ready)
            continue;
        if (etcd_list(&server, &members, &err) < 0) {
            upkeep->unreachable = arena_strdup(err.text);
        } else if (known->count == 0) {
            *known = members;
            upkeep->server = server;
        } else if (known->count != members.count) {
            *known = (EtcdMembers){0};
            upkeep->unreachable = "etcd's members disagree on who they are";
            return;
        }
    }
}

static int read_claims(Pass *pass, Upkeep *upkeep, Error *err) {
    int r = kube_list(pass->kube,
                      &(KubeRequest){.kind = &kind_claim,
                                     .namespace = pass->namespace,
                                     .metadata_only = true,
                                     .label_selector = arena_printf("app=etcd,etcd_cluster=%s", upkeep->group.name)},
                      &upkeep->claims, err);
    JSON_EACH(claim, upkeep->claims)
        if (!json_get(claim, "metadata.deletionTimestamp") &&
            text_equal(json_string(object_controller(claim), "uid"), upkeep->entry->uid))
            VEC_PUSH(&upkeep->view.claims, json_string(claim, "metadata.name"));
    return r;
}

/* Returns ACTION_SKIP while the cluster controller has not got so far. */
static int read_foundation(Pass *pass, Upkeep *upkeep, Error *err) {
    cJSON *service = NULL, *client = NULL, *peer = NULL;
    bool disable = json_bool(upkeep->group.spec, "etcd.disable", false);
    int r = observe_one(pass->kube, &kind_service, pass->namespace, upkeep->group.name, &service, err);
    r = r ?: observe_one(pass->kube, &kind_secret, pass->namespace, "etcd-client", &client, err);
    if (r == 0 && upkeep->group.tls)
        r = observe_one(pass->kube, &kind_secret, pass->namespace, "etcd-peer", &peer, err);
    const Settings *settings = pass->context;
    upkeep->route =
        (HttpRoute){secret_value(client, "etcd-client-ca.crt"), secret_value(client, "etcd-client.crt"),
                    secret_value(client, "etcd-client.key"), .proxy = "", .connect_to = settings->connect_to};
    upkeep->group.trust = object_annotation(peer, TRUST_ANNOTATION);
    upkeep->view.disabled = disable;
    bool prepared = disable ? !service : service && (!upkeep->group.tls || (client && peer));
    return r ?: prepared ? 0 : ACTION_SKIP;
}

static int observe(Pass *pass, Upkeep *upkeep, Error *err) {
    int r = read_foundation(pass, upkeep, err) ?: read_claims(pass, upkeep, err);
    if (r != 0)
        return r;
    Entries pods = view_owned(pass->view, &watch_etcd_pods, upkeep->entry);
    entries_sort_by_name(&pods);
    VEC_EACH(pod, &pods)
        VEC_PUSH(&upkeep->view.pods, read_pod(upkeep, *pod, pass->now));
    if (!upkeep->view.disabled)
        read_members(pass, upkeep);
    const cJSON *status = json_get(upkeep->group.cluster, "status.etcd");
    upkeep->view.version_held = status_holds(upkeep->group.cluster, &kind_pod, upkeep->group.name,
                                             json_string(upkeep->group.spec, "etcd.version"));
    upkeep->view.seed = json_string(status, "seed");
    upkeep->view.size =
        etcd_wanted_size((int)json_int(upkeep->group.spec, "etcd.size", 0), observe_nodes(pass->view).masters,
                         (int)json_int(status, "targetSize", json_int(status, "size", 0)));
    return 0;
}

static const char *new_name(const Upkeep *upkeep) {
    return arena_printf("%s-%s", upkeep->group.name, random_text(10, "bcdfghjklmnpqrstvwxz2456789"));
}

static int change_members(UNUSED Pass *pass, void *params, Error *err) {
    const Upkeep *upkeep = params;
    if (upkeep->step.action == ETCD_ADD_LEARNER)
        return etcd_add_learner(&upkeep->server, etcd_peer_url(&upkeep->group, new_name(upkeep)), err);
    return (upkeep->step.action == ETCD_PROMOTE ? etcd_promote : etcd_remove)(&upkeep->server, upkeep->step.member,
                                                                              err);
}

static int shrink_databases(Pass *pass, void *params, Error *err) {
    const Upkeep *upkeep = params;
    int r = 0;
    VEC_EACH(pod, &upkeep->view.pods) {
        EtcdServer server = server_of(pass, upkeep, pod);
        if (r >= 0 && pod->ready)
            r = etcd_shrink(&server, DATABASE_LIMIT, err);
    }
    return MIN(r, 0);
}

static void add_write(Pass *pass, const Upkeep *upkeep, const char *name, KubeRequest request) {
    request.namespace = pass->namespace;
    bool creates = request.verb == KUBE_CREATE, deletes = request.verb == KUBE_DELETE;
    pass_write(pass, name, request)->event = (ActionEvent){entry_ref(upkeep->entry),
                                                           creates   ? "SuccessfulCreate"
                                                           : deletes ? "SuccessfulDelete"
                                                                     : "SuccessfulUpdate",
                                                           creates   ? "FailedCreate"
                                                           : deletes ? "FailedDelete"
                                                                     : "FailedUpdate"};
}

static void add_member_pod(Pass *pass, const Upkeep *upkeep) {
    const char *name = upkeep->step.name;
    bool has_claim = strings_contain(&upkeep->view.claims, name), seed = upkeep->step.action == ETCD_CREATE_SEED;
    const cJSON *claim = has_claim ? NULL : etcd_claim(&upkeep->group, name);
    if (claim)
        add_write(pass, upkeep, "create-etcd-claim", (KubeRequest){KUBE_CREATE, &kind_claim, .body = claim});
    const cJSON *pod =
        etcd_pod(&upkeep->group, name, seed ? &(EtcdMembers){0} : &upkeep->view.members, seed, has_claim || claim);
    add_write(pass, upkeep, "create-etcd-pod", (KubeRequest){KUBE_CREATE, &kind_pod, .body = pod});
}

static void add_step(Pass *pass, Upkeep *upkeep) {
    const EtcdStep *step = &upkeep->step;
    const EtcdPod *pod = etcd_find_pod(&upkeep->view, step->name);
    if (step->action == ETCD_CREATE_SEED || step->action == ETCD_CREATE_POD)
        add_member_pod(pass, upkeep);
    else if (step->action == ETCD_DELETE_POD)
        add_write(pass, upkeep, "delete-etcd-pod",
                  (KubeRequest){KUBE_DELETE, &kind_pod, .name = pod->name, .uid = pod->uid});
    else if (step->action == ETCD_DELETE_CLAIM)
        add_write(
            pass, upkeep, "delete-etcd-claim",
            (KubeRequest){KUBE_DELETE, &kind_claim, .name = step->name,
                          .uid = json_string(json_find(upkeep->claims, "metadata.name", step->name), "metadata.uid")});
    else if (step->action == ETCD_SET_IMAGE)
        add_write(pass, upkeep, "upgrade-etcd-pod",
                  (KubeRequest){KUBE_STRATEGIC_PATCH, &kind_pod, .name = pod->name, .uid = pod->uid,
                                .body = json_make("{'metadata': {'annotations': {'etcd.version': %s}}, 'spec':"
                                                  " {'containers': [{'name': 'etcd', 'image': %s}]}}",
                                                  json_string(upkeep->group.spec, "etcd.version"),
                                                  etcd_image(&upkeep->group))});
    else if (step->action != ETCD_WAIT && step->action != ETCD_NAME_SEED)
        pass_add(pass, (Action){"change-etcd-members", arena_printf("change etcd's members: %s", step->message), upkeep,
                                change_members, .event = {entry_ref(upkeep->entry), "EtcdMembersChanged"}});
}

static cJSON *describe(const Upkeep *upkeep) {
    const EtcdView *view = &upkeep->view;
    const char *version = json_string(upkeep->group.spec, "etcd.version"), *current = version, *seed = view->seed;
    cJSON *members = json_make("{}");
    VEC_EACH(pod, &view->pods) {
        cJSON_AddItemToArray(json_ensure_array(members, pod->ready ? "ready" : "unready"),
                             cJSON_CreateString(pod->name));
        current = pod->outdated ? pod->version : current;
    }
    if (upkeep->step.action == ETCD_NAME_SEED)
        seed = new_name(upkeep);
    else if (view->members.count > 0 || view->disabled)
        seed = NULL;
    const char *phase = view->disabled                                  ? ""
                        : seed                                          ? "Creating"
                        : text_equal(upkeep->step.reason, "QuorumLost") ? "Failed"
                                                                        : "Running";
    return json_make(
        "{'phase': %s, 'reason': %s, 'seed': %s, 'size': %d, 'targetSize': %d, 'serviceName': %s,"
        " 'clientPort': 2379, 'clientNodePort': %p, 'members': %p, 'currentVersion': %s, 'targetVersion': %s}",
        phase, upkeep->step.reason, seed, (int)(view->members.count ?: view->pods.count), view->size,
        arena_printf("%s-client", upkeep->group.name), json_get(upkeep->group.spec, "etcd.clientNodePort"), members,
        current, text_equal(current, version) ? "" : version);
}

static void add_status(Pass *pass, const Upkeep *upkeep) {
    const cJSON *before = json_get(upkeep->group.cluster, "status");
    cJSON *status = json_copy(before);
    json_set(status, "etcd", describe(upkeep));
    const EtcdStep *step = &upkeep->step;
    condition_set(status, (Condition){"EtcdReady", !step->reason, step->reason ?: "Healthy", step->message}, 0,
                  pass->now);
    pass_write_status(pass, upkeep->entry, before, status);
}

static int reconcile(Pass *pass, Error *err) {
    const Settings *settings = pass->context;
    const Entry *entry = view_get(pass->view, &watch_clusters, pass->namespace, pass->name);
    const cJSON *cluster = entry && !entry->deleted ? entry_json(entry) : NULL;
    if (!entry || !json_get(cluster, "status.takeOver")) {
        memory_forget(etcd_controller.name, pass->namespace, pass->name);
        return 0;
    }
    const cJSON *spec = spec_with_defaults(cluster);
    bool tls = json_bool(spec, "etcd.enableTls", false);
    Upkeep *upkeep = arena_alloc(sizeof *upkeep);
    *upkeep = (Upkeep){entry,
                       {cluster, spec, arena_printf("%setcd", cluster_prefix(pass->name)), pass->namespace, .tls = tls,
                        .controller_nodes = !settings->disable_node_selector},
                       {.tls = tls, .keep_failed = settings->etcd_keep_failed_pods}};
    int r = observe(pass, upkeep, err);
    pass_requeue(pass, POLL);
    if (r != 0)
        return MIN(r, 0);

    upkeep->step = etcd_next_step(&upkeep->view);

    if (upkeep->unreachable && upkeep->view.members.count == 0 && upkeep->step.action == ETCD_WAIT)
        upkeep->step = (EtcdStep){.reason = "Unreachable", .message = upkeep->unreachable};
    add_step(pass, upkeep);
    add_status(pass, upkeep);
    Memory *memory = memory_of(etcd_controller.name, pass->namespace, pass->name, entry->uid);
    if (!upkeep->step.reason && clock_now() >= memory->defragment_at && !pass->dry_run) {
        memory->defragment_at = clock_now() + DEFRAGMENT_EVERY;
        pass_add(pass, (Action){"shrink-etcd", "compact and defragment etcd if it is large", upkeep, shrink_databases});
    }
    if (upkeep->step.action != ETCD_WAIT && !pass->dry_run)
        pass_requeue(pass, SECOND);
    return 0;
}

static const Trigger triggers[] = {
    {&watch_clusters, wake_self},
    {&watch_etcd_pods, .owner = &kind_onecloud_cluster},
    {&watch_nodes},
    {0},
};

const ControllerSpec etcd_controller = {
    .name = "etcd", .triggers = triggers, .reconcile = reconcile, .max_backoff = POLL};
