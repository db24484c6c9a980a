/* The add-ons that kubeserver installs: MinIO, and the monitor stack. The status keeps a digest of what each was last
 * sent, so that one is updated only when that changes. */
#include "phases/phases.h"

#include "base/hash.h"
#include "base/text.h"
#include "model/data.h"
#include "model/spec.h"
#include "plan.h"
#include "servers/dial.h"
#include "status.h"
#include <openssl/evp.h>

#define MONITOR_NAMESPACE "onecloud-monitoring"
#define MINIO_NAMESPACE "onecloud-minio"

enum { DISTRIBUTED_MASTERS = 3, DISTRIBUTED_REPLICAS = 4 };

static const Things clusters = {"k8s", "kubecluster"};

static int read_state(Site *site, cJSON **cluster, cJSON **states, Error *err) {
    int r = things_find(site, clusters, "system-default", cluster, err);
    if (r == 0 && !*cluster)
        return error_set(err, -ENOENT, "kubeserver has not imported the cluster system-default yet");
    return r
               ?: rest_call(site, clusters.service, "GET",
                            arena_printf("/kubeclusters/%s/components-status", url_escape(thing_id(*cluster))), NULL,
                            states, err);
}

static int ensure_addon(Site *site, const char *type, const cJSON *body, Error *err) {
    cJSON *cluster = NULL, *states = NULL;
    int r = read_state(site, &cluster, &states, err);
    if (r < 0)
        return r;
    const cJSON *state = json_member(json_get(states, clusters.noun), type);
    if (text_ends_with(json_string(state, "status"), "_fail")) {
        r = things_send(site, clusters, "POST", cluster, "disable-component", json_make("{'type': %s}", type), err);
        return r
                   ?: error_set(err, -EIO, "the add-on %s is in the state %s, and will be installed again", type,
                                text_cut(json_string(state, "status"), 60));
    }
    /* One that we find enabled, and never sent anything, is taken over as it is. */
    const char *goal = digest(json_print_sorted(body));
    const char *sent = json_member_string(json_get(site->status, "maintained.addons"), type);
    if (!json_bool(state, "enabled", false))
        r = things_send(site, clusters, "POST", cluster, "sync", json_make("{}"), err)
                ?: things_send(site, clusters, "POST", cluster, "enable-component", body, err);
    else if (sent && !text_equal(sent, goal))
        r = things_send(site, clusters, "POST", cluster, "update-component", body, err);
    if (r == 0)
        site_note(site, "maintained.addons", type, cJSON_CreateString(goal));
    return r;
}

static int install(Site *site, const char *type, const Scope *scope, Error *err) {
    const cJSON *spec = site->model->input.spec;
    cJSON *body;
    int r = template_expand(json_member(data_get(DATA_PHASES, "addons"), type), scope, &body, err);
    if (r < 0)
        return r;
    json_merge(body,
               json_make("{'type': %s, 'disableResourceManagement': %c, 'imageRepository': {'url': %s}}", type,
                         json_bool(spec, "disableResourceManagement", false), json_string(spec, "imageRepository")));
    if (json_get(body, "monitor.grafana"))
        fill_defaults(json_get(body, "monitor.grafana"), json_get(spec, "monitorStack.grafana"));
    return ensure_addon(site, type, body, err);
}

/* The mode is fixed once chosen, as MinIO cannot change it and keep its data. */
static int choose_mode(Site *site, const char *type, const cJSON *block, cJSON *values, Error *err) {
    const char *chosen = json_member_string(json_get(site->status, "maintained.minioModes"), type);
    bool enough = site->model->input.nodes.ready_masters >= DISTRIBUTED_MASTERS;
    const char *mode = text_or(json_string(block, "mode"), chosen ?: enough ? "distributed" : "standalone");
    bool distributed = text_equal(mode, "distributed");
    if (!distributed && !text_equal(mode, "standalone"))
        return error_set(err, -EINVAL, "MinIO's mode must be standalone or distributed");
    if (distributed && !enough && !text_equal(chosen, mode))
        return error_set(err, -EINVAL, "distributed MinIO needs %d Ready control-plane Nodes", DISTRIBUTED_MASTERS);
    json_set(values, "minio", json_make("{'mode': %s, 'replicas': %d}", mode, distributed ? DISTRIBUTED_REPLICAS : 1));
    site_note(site, "maintained.minioModes", type, cJSON_CreateString(mode));
    return 0;
}

int phase_minio(Site *site, const Component *component, Error *err) {
    const cJSON *block = json_get(site->model->input.spec, "minio");
    cJSON *values = json_make("{}");
    if (!json_bool(block, "enable", false))
        return 0;
    return choose_mode(site, "minio", block, values, err)
               ?: install(site, "minio", &(Scope){values, &component->scope}, err);
}

/* "NAME.NAMESPACE:PORT" of a Service. */
static int service_address(Site *site, const char *namespace, const char *name, const char **address, Error *err) {
    cJSON *service = NULL;
    int r = kube_get(site->kube, &kind_service, namespace, name, &service, err);
    *address = arena_printf("%s.%s:%d", name, namespace,
                            (int)json_int(json_first(json_get(service, "spec.ports")), "port", 0));
    return r;
}

int phase_glance_s3(Site *site, const Component *component, Error *err) {
    if (!json_bool(component->block, "switchToS3", false))
        return 0;
    const char *address;
    cJSON *secret = NULL;
    int r = service_address(site, MINIO_NAMESPACE, "minio", &address, err)
                ?: kube_get(site->kube, &kind_secret, MINIO_NAMESPACE, "minio", &secret, err);
    return r
               ?: service_config_add(site, "glance", "s3_endpoint", NULL,
                                     json_make("{'storage_driver': 's3', 's3_endpoint': %s, 's3_use_ssl': false,"
                                               " 's3_access_key': %s, 's3_secret_key': %s}",
                                               address, secret_value(secret, "accesskey"),
                                               secret_value(secret, "secretkey")),
                                     err);
}

static int describe_stores(Site *site, const cJSON *block, cJSON *values, Error *err) {
    static const struct {
        const char *name, *path;
    } stores[] = {{"stores.loki", "loki.objectStoreConfig"},
                  {"stores.thanos", "thanos.objectStoreConfig"},
                  {"stores.sidecar", "prometheus.thanosSidecar.objectStoreConfig"}};
    const char *address;
    int r = service_address(site, MONITOR_NAMESPACE, "monitor-minio", &address, err);
    ARRAY_EACH(store, stores) {
        const cJSON *own = json_get(block, store->path);
        json_set(values, store->name,
                 json_make("{'bucket': %s, 'endpoint': %s, 'access_key': %s, 'secret_key': %s, 'insecure': true}",
                           json_string(own, "bucket"), text_or(json_string(own, "endpoint"), address),
                           text_or(json_string(own, "accessKey"), json_string(block, "minio.accessKey")),
                           text_or(json_string(own, "secretKey"), json_string(block, "minio.secretKey"))));
    }
    return r;
}

static int note_images(Site *site, const cJSON *minio, Error *err) {
    cJSON *found = json_make("{}");
    const Kind *kinds[] = {&kind_deployment, &kind_stateful_set};
    ARRAY_EACH(kind, kinds) {
        cJSON *workloads = NULL;
        int r = kube_list(site->kube, &(KubeRequest){.kind = *kind, .namespace = MONITOR_NAMESPACE}, &workloads, err);
        if (r < 0)
            return r;
        JSON_EACH(word, data_get(DATA_PHASES, "monitorWorkloads"))
            JSON_EACH(workload, workloads)
                if (!json_member(found, word->string) &&
                    strstr(json_string(workload, "metadata.name"), word->valuestring))
                    json_set_member(found, word->string, json_make("{'imageStatus': %p}", image_status(workload)));
    }
    json_merge(found, json_make("{'minioStatus': {'replicas': %p, 'drivesPerNode': 1}}", json_get(minio, "replicas")));
    JSON_EACH(entry, found)
        site_note(site, "monitorStack", entry->string, entry);
    return 0;
}

/* Loki keeps its chunks below fake/. A bucket that has any rule is left as it is. */
static int expire_old_logs(Site *site, const cJSON *store, Error *err) {
    static const char rule[] =
        "<LifecycleConfiguration><Rule><ID>expire-logs</ID><Status>Enabled</Status><Filter><Prefix>"
        "fake/</Prefix></Filter><Expiration><Days>7</Days></Expiration></Rule></LifecycleConfiguration>";
    HttpRequest request = {.url = arena_printf("http://%s/%s?lifecycle=", json_string(store, "endpoint"),
                                               url_escape(json_string(store, "bucket"))),
                           .user = json_string(store, "access_key"),
                           .password = json_string(store, "secret_key"),
                           .aws_sigv4 = "aws:amz:us-east-1:s3"};
    HttpReply reply;
    VEC_PUSH(&request.headers, arena_printf("x-amz-content-sha256: %s", sha256_hex("", 0)));
    int r = site_call(site, request, &reply, err);
    if (r == 0 && reply.status == 404) {
        unsigned char sum[EVP_MAX_MD_SIZE];
        unsigned size = 0;
        EVP_Digest(rule, strlen(rule), sum, &size, EVP_md5(), NULL);
        request.method = "PUT";
        request.body = rule;
        request.headers.items[0] = arena_printf("x-amz-content-sha256: %s", sha256_hex(rule, strlen(rule)));
        VEC_PUSH(&request.headers, arena_printf("Content-MD5: %s", base64_encode(sum, size)));
        VEC_PUSH(&request.headers, "Content-Type: application/xml");
        r = site_call(site, request, &reply, err);
    }
    if (r == 0 && reply.status != 200)
        r = error_set(err, -EIO, "the store answered %d", reply.status);
    return r < 0 ? error_wrap(err, r, "set the lifecycle of Loki's bucket") : 0;
}

int phase_monitor_stack(Site *site, const Component *component, Error *err) {
    const cJSON *block = component->block;
    /* Grafana runs in another namespace than the platform. */
    cJSON *values = json_make("{'mysqlHost': %s}",
                              qualified_host(json_string(site->model->input.spec, "mysql.host"), site->namespace));
    Scope scope = {values, &component->scope};
    int r = choose_mode(site, "monitorMinio", json_get(block, "minio"), values, err);
    r = r ?: install(site, "monitorMinio", &scope, err);
    r = r ?: describe_stores(site, block, values, err);
    if (r == 0 && !json_bool(block, "prometheus.disable", true))
        r = install(site, "thanos", &scope, err);
    r = r ?: install(site, "monitor", &scope, err);
    r = r ?: note_images(site, json_get(values, "minio"), err);
    if (r == 0 && !json_bool(block, "loki.disable", false))
        r = expire_old_logs(site, json_get(values, "stores.loki"), err);
    return r;
}
