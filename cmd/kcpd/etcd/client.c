#include "etcd/client.h"

#include "base/clock.h"
#include "base/text.h"
#include <inttypes.h>

enum { ETCD_PORT = 2379, CERTIFICATE_MARGIN = 24 * 60 * 60 };

int etcd_access_sign(EtcdAccess *access, CertificatePair ca, CertificatePair fallback, Error *err) {
    access->ca = ca.certificate;
    access->client = fallback;
    if (!ca.certificate || (!ca.key && !(fallback.certificate && fallback.key)))
        return error_set(err, -ENOKEY, "there is no etcd CA with a key, and no client certificate");
    /* With etcd's user authentication on, the gateway refuses a certificate that has a common name. */
    CertificateSpec spec = {.organization = "cluster-api.x-k8s.io",
                            .client_auth = true,
                            .algorithm = KEY_ECDSA_P256,
                            .not_before = clock_wall() - CERTIFICATE_MARGIN,
                            .not_after = clock_wall() + CERTIFICATE_MARGIN};
    return ca.key ? certificate_sign(&spec, &ca, &access->client, err) : 0;
}

static int call(Channel *channel, const char *path, const char *body, cJSON **out, Error *err) {
    HttpReply reply;
    int r = channel_post(channel, path, body, &reply, err);
    if (r < 0)
        return r;
    cJSON *parsed = json_from((JsonText){reply.body, reply.size});
    if (out)
        *out = parsed;
    if (reply.status == 200 && cJSON_IsObject(parsed))
        return 0;
    if (reply.status == 404 && !parsed)
        return error_set(err, -ENOSYS, "its JSON gateway is off; start etcd with --enable-grpc-gateway=true");
    const char *message = text_cut(text_or(json_string(parsed, "message"), text_trim(reply.body)), 200);
    if (strstr(message, "user name is empty") || strstr(message, "CommonName of client") ||
        strstr(message, "permission denied"))
        return error_set(err, -EACCES, "etcd's own user authentication is on, which is not supported");
    return error_set(err, -EIO, "%s answered %d: %s", path, reply.status, message);
}

static int open_member(const EtcdAccess *access, SSL_CTX *context, const char *node, Channel *channel, Error *err) {
    channel->deadline = clock_now() + access->timeout;
    return channel_open(channel, context, access->workload, arena_printf("etcd-%s", node), ETCD_PORT, err);
}

static int ask(Channel *channel, Report *report, Error *err) {
    cJSON *status, *alarms, *members;
    int r = call(channel, "/v3/maintenance/status", "{}", &status, err);
    if (r >= 0)
        r = report_read_status(report, status, err);
    if (r < 0)
        return r;
    if (json_bool(status, "isLearner", false))
        return error_set(err, -EAGAIN, "it is a learner");
    if (report->leader == 0)
        return error_set(err, -EAGAIN, "it has no leader");
    /* Reading alarms goes through the log. The answer proves a quorum, and that the list which follows is current, on
     * every version of etcd. */
    r = call(channel, "/v3/maintenance/alarm", "{\"action\":\"GET\"}", &alarms, err);
    if (r >= 0)
        r = call(channel, "/v3/cluster/member/list", "{}", &members, err);
    return r < 0 ? r : report_read_members(report, members, alarms, err);
}

void etcd_survey(const EtcdAccess *access, const Strings *nodes, Reports *reports) {
    CALLER_WAITS();
    Error err;
    AUTO(channel_context_release) SSL_CTX *context = NULL;
    bool usable = channel_context_new(access->ca, &access->client, &context, &err) >= 0;
    VEC_EACH(node, nodes) {
        AUTO(channel_release) Channel channel = {0};
        Report report = {.node = *node};
        if (!usable || open_member(access, context, *node, &channel, &err) < 0 || ask(&channel, &report, &err) < 0)
            report.failure = arena_strdup(err.text);
        VEC_PUSH(reports, report);
    }
}

static int change(const EtcdAccess *access, Channel *channel, const char *path, const char *field, uint64_t id,
                  Error *err) {
    channel->deadline = clock_now() + access->timeout;
    int r = caller_may_write(&channel->deadline, err);
    return r < 0 ? r : call(channel, path, arena_printf("{\"%s\":\"%" PRIu64 "\"}", field, id), NULL, err);
}

static int open_and_ask(const EtcdAccess *access, const char *node, Channel *channel, Report *report, Error *err) {
    AUTO(channel_context_release) SSL_CTX *context = NULL; /* the channel keeps a reference */
    int r = channel_context_new(access->ca, &access->client, &context, err);
    if (r >= 0)
        r = open_member(access, context, node, channel, err);
    if (r >= 0)
        r = ask(channel, report, err);
    return r < 0 ? error_wrap(err, r, "ask the etcd member on %s", node) : 0;
}

int etcd_remove_member(const EtcdAccess *access, const char *node, const Etcd *seen, const Member *member, Error *err) {
    CALLER_WAITS();
    AUTO(channel_release) Channel channel = {0};
    Report now = {0};
    int r = open_and_ask(access, node, &channel, &now, err);
    if (r < 0)
        return r;
    bool listed = false,
         changed = now.cluster_id != seen->cluster_id || !members_have_same_ids(&now.members, &seen->members);
    VEC_EACH(each, &now.members) {
        const Member *before = etcd_member_named(seen, each->name);
        listed |= each->id == member->id;
        changed |=
            each->name && (!before || before->learner != each->learner || !text_equal(before->alarm, each->alarm));
    }
    if (!listed)
        return 0;
    if (changed || now.members.count < 2)
        return error_set(err, -ESTALE, "etcd's members have changed since they were checked");
    return change(access, &channel, "/v3/cluster/member/remove", "ID", member->id, err);
}

int etcd_forward_leadership(const EtcdAccess *access, const Member *leader, const MemberList *successors, Error *err) {
    CALLER_WAITS();
    int r = error_set(err, -ENOENT, "there is no member to take over");
    VEC_EACH(successor, successors) {
        AUTO(channel_release) Channel channel = {0};
        Report now = {0};
        r = open_and_ask(access, leader->name, &channel, &now, err);
        if (r < 0 || now.leader != leader->id)
            return r;
        r = change(access, &channel, "/v3/maintenance/transfer-leadership", "targetID", (*successor)->id, err);
        if (r >= 0 || r == -ECANCELED)
            break;
    }
    return r;
}

int apiserver_certificate_expiry(const KubeConfig *workload, const char *node, int port, uint64_t timeout,
                                 int64_t *expiry, Error *err) {
    CALLER_WAITS();
    AUTO(channel_context_release) SSL_CTX *context = NULL;
    AUTO(channel_release) Channel channel = {.deadline = clock_now() + timeout};
    int r = channel_context_new(NULL, NULL, &context, err);
    if (r >= 0)
        r = channel_open(&channel, context, workload, arena_printf("kube-apiserver-%s", node), port, err);
    if (r < 0)
        return r;
    STACK_OF(X509) *chain = SSL_get_peer_cert_chain(channel.tls);
    for (int i = 0; i < sk_X509_num(chain); i++) {
        CertificateInfo info = certificate_describe(sk_X509_value(chain, i));
        if (text_equal(info.common_name, "kube-apiserver")) {
            *expiry = info.not_after;
            return 0;
        }
    }
    return error_set(err, -ENOENT, "it serves no certificate with the common name kube-apiserver");
}
