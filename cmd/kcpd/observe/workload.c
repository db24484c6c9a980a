/* Reads the workload cluster's Nodes and static pods, and asks each etcd member. Every call has a deadline. */
#include "observe/observe.h"

#include "base/log.h"
#include "base/text.h"
#include "plan/secrets.h"

int workload_get(const Session *session, const Kind *kind, const char *name, cJSON **object, Error *err) {
    KubeRequest request = {
        .kind = kind, .namespace = WORKLOAD_NAMESPACE, .name = name, .timeout = session->kcpd->workload_timeout};
    return fetch_optional(session->workload, &request, object, err);
}

static int take_node(void *context, JsonText item, UNUSED Error *err) {
    World *world = context;
    Node node = node_read(json_from(item));
    if (!world_node(world, node.name))
        VEC_PUSH(&world->workload.nodes, node);
    return 0;
}

static int take_pod(void *context, JsonText item, UNUSED Error *err) {
    World *world = context;
    ARENA_SCOPE(scratch);
    const char *name = scan_string(scan_path(item, "metadata.name"));
    VEC_EACH(node, &world->workload.nodes)
        for (size_t i = 0; i < POD_COUNT; i++)
            if (text_equal(name, arena_printf("%s-%s", pod_components[i], node->name)))
                node->pods[i] = pod_judge(json_from(item));
    return 0;
}

static int list(Session *session, const Kind *kind, const char *selector, int (*visit)(void *, JsonText, Error *),
                Error *err) {
    KubeRequest request = {.kind = kind,
                           .namespace = WORKLOAD_NAMESPACE,
                           .label_selector = selector,
                           .timeout = session->kcpd->workload_timeout};
    return kube_list_each(session->workload, &request, visit, &session->world, err);
}

static int read_nodes(Session *session, Error *err) {
    World *world = &session->world;
    int r = list(session, &kind_node, LABEL_NODE_ROLE, take_node, err);
    if (r >= 0)
        r = list(session, &kind_node, LABEL_OLD_NODE_ROLE ",!" LABEL_NODE_ROLE, take_node, err);
    VEC_EACH(machine, &world->machines) {
        cJSON *node = NULL;
        if (r >= 0 && (*machine)->node && !world_node(world, (*machine)->node))
            r = workload_get(session, &kind_node, (*machine)->node, &node, err);
        if (node)
            VEC_PUSH(&world->workload.nodes, node_read(node));
    }
    return r;
}

/* kubeadm's label finds them in one request. Any that it misses is asked for by name. */
static int read_pods(Session *session, Error *err) {
    const World *world = &session->world;
    int r = list(session, &kind_pod, "tier=control-plane", take_pod, err);
    VEC_EACH(node, &world->workload.nodes)
        for (size_t i = 0; r >= 0 && i < (world->spec.stacked ? POD_COUNT : CHECK_ETCD_POD); i++) {
            if (!text_equal(node->pods[i].reason, "DoesNotExist"))
                continue;
            cJSON *pod;
            r = workload_get(session, &kind_pod, arena_printf("%s-%s", pod_components[i], node->name), &pod, err);
            node->pods[i] = pod_judge(pod);
        }
    return r;
}

static void survey_etcd(Session *session) {
    World *world = &session->world;
    Reports *reports = &world->workload.reports;
    Error err;
    session->etcd = (EtcdAccess){.workload = &session->kubeconfig, .timeout = session->kcpd->workload_timeout};
    bool signed_in = etcd_access_sign(&session->etcd, secret_pair(world->secrets[SECRET_ETCD]),
                                      secret_pair(world->secrets[SECRET_ETCD_CLIENT]), &err) >= 0;
    Strings nodes = {0};
    VEC_EACH(node, &world->workload.nodes) {
        if (!signed_in)
            VEC_PUSH(reports, (Report){node->name,
                                       arena_printf("the Secret %s: %s", secret_name(world, SECRET_ETCD), err.text)});
        else if (node->unreachable)
            VEC_PUSH(reports, (Report){node->name, "its Node is unreachable"});
        else
            VEC_PUSH(&nodes, node->name);
    }
    if (nodes.count > 0)
        etcd_survey(&session->etcd, &nodes, reports);
}

static int inspect(Session *session, const char *kubeconfig, Error *err) {
    World *world = &session->world;
    const char *source = arena_printf("the Secret %s", secret_name(world, SECRET_KUBECONFIG));
    int r = kubeconfig_parse_untrusted(source, kubeconfig, strlen(kubeconfig), &session->kubeconfig, err);
    if (r >= 0)
        r = pass_connect(session->pass, &session->kubeconfig, &session->workload, err);
    if (r >= 0)
        r = workload_get(session, &kind_config_map, "kubeadm-config", &world->workload.kubeadm_config, err);
    if (r >= 0)
        r = read_nodes(session, err);
    return r < 0 ? r : read_pods(session, err);
}

void observe_workload(Session *session) {
    World *world = &session->world;
    const char *kubeconfig = secret_value(world->secrets[SECRET_KUBECONFIG], "value");
    if (!kubeconfig)
        return;
    Error err;
    int r = inspect(session, kubeconfig, &err);
    if (r < 0) {
        /* A network error's own text differs at each try, and would be written to the status each time. */
        log_debug("%s/%s: %s", world->namespace, world->name, err.text);
        const char *failure = kube_unreachable(r) && r != -EPROTO
                                  ? arena_printf("%s does not answer", session->kubeconfig.server)
                                  : arena_strdup(err.text);
        world->workload = (Workload){.failure = failure};
        session->workload = NULL;
        return;
    }
    world->workload.failure = NULL;
    if (world->spec.stacked)
        survey_etcd(session);
}
