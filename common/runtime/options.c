/* The flags that every daemon and the supervisor share, and their checks. */
#include "runtime/options.h"

#include "base/clock.h"
#include "base/text.h"
#include "kube/names.h"
#include "net/server.h"
#include "runtime/grants.h"

static int flag_namespace(const char *text, void *field, Error *err) {
    int r = text_empty(text) ? 0 : name_check_dns_label(text, err);
    return r < 0 ? r : flag_string(text, field, err);
}

static int flag_lease_namespace(const char *text, void *field, Error *err) {
    if (text_empty(text))
        return error_set(err, -EINVAL, "it is empty; name the namespace of the Leases");
    return flag_namespace(text, field, err);
}

static int flag_listen_address(const char *text, void *field, Error *err) {
    int r = text_empty(text) ? 0 : server_check_address(text, err);
    return r < 0 ? r : flag_string(text, field, err);
}

static int flag_log_format(const char *text, void *field, Error *err) {
    if (!text_equal(text, "text") && !text_equal(text, "json"))
        return error_set(err, -EINVAL, "\"%s\" is no log format; write text or json", text);
    *(LogFormat *)field = text_equal(text, "json") ? LOG_JSON : LOG_TEXT;
    return 0;
}

static int flag_shards(const char *text, void *field, Error *err) {
    int64_t shards = 0;
    if (!text_to_int(text, &shards) || shards < 1 || shards > SHARD_LIMIT)
        return error_set(err, -EINVAL, "\"%s\" is no shard count; write a number from 1 to %d", text, SHARD_LIMIT);
    *(int *)field = (int)shards;
    return 0;
}

static int flag_rate(const char *text, void *field, Error *err) {
    double *rate = field;
    int r = flag_number(text, rate, err);
    if (r >= 0 && *rate < 0)
        *rate = 0;
    return r;
}

int flag_period(const char *text, void *field, Error *err) {
    const uint64_t *period = field;
    int r = flag_duration(text, field, err);
    if (r >= 0 && (*period < MSEC || *period > 8760 * HOUR))
        return error_set(err, -EINVAL, "\"%s\" is out of range; write a duration from 1ms to 8760h", text);
    return r;
}

#define AT(field) offsetof(CommonOptions, field)

const Flag common_flags[] = {
    {"kubeconfig", flag_string, AT(kubeconfig), NULL,
     "Cluster credentials; if unset, $KUBECONFIG, then the pod's own, then ~/.kube/config"},
    {"context", flag_string, AT(context), NULL, "The kubeconfig's context; its current one if unset"},
    {"namespace", flag_namespace, AT(namespace), NULL, "Serve only this namespace; all if unset"},
    {"workers", flag_positive, AT(workers), "4", "Reconciles that run at once"},
    {"kube-api-qps", flag_rate, AT(qps), "200", "Requests a second to the API server; 0 or less is no limit"},
    {"kube-api-burst", flag_positive, AT(burst), "400", "Requests that may go at once before the rate applies"},
    {"kube-api-idle-probe", flag_period, AT(idle_probe), "30s", "Silence after which the connection is checked"},
    {"watch-timeout", flag_period, AT(watch_timeout), "5m", "Each watch request lasts between this and twice this"},
    {"cache-sync-timeout", flag_period, AT(sync_timeout), "2m", "How long a cache may take to fill"},
    {"reconcile-timeout", flag_period, AT(pass_timeout), "10m", "A reconcile that takes longer counts as stuck"},
    {"listen-address", flag_listen_address, AT(listen_address), ":8080",
     "Where to serve /healthz, /readyz and /metrics; port 0 picks a free one, and \"\" serves nothing"},
    {"log-format", flag_log_format, AT(log_format), "text", "text or json"},
    {"v", flag_count, AT(verbosity), "0", "Verbosity: 1 adds debug lines, and 4 a line for each request"},
    {"dry-run", flag_bool, AT(dry_run), "false", "Log what would change, write nothing and take no Lease"},
    {"install-crds", flag_bool, AT(install_crds), "true", "Install and update the daemon's CRDs"},
    {"shards", flag_shards, AT(shards), "1", "Divide the namespaces into this many shards, which replicas share"},
    {"leader-elect", flag_bool, AT(election.enabled), "true", "Work only while holding a Lease"},
    {"leader-elect-lease-duration", flag_period, AT(election.lease_duration), "15s",
     "How long others wait for a Lease that is no longer renewed"},
    {"leader-elect-renew-deadline", flag_period, AT(election.renew_deadline), "10s",
     "How long the holder keeps working without a renewal"},
    {"leader-elect-retry-period", flag_period, AT(election.retry_period), "2s", "Time between renewals, and tries"},
    {"leader-elect-resource-namespace", flag_lease_namespace, AT(election.namespace), "watchbill-system",
     "The namespace of the Leases; created if missing and allowed"},
    {0},
};

int common_options_check(const CommonOptions *options, Error *err) {
    const ElectionOptions *election = &options->election;
    if (!election->enabled)
        return 0;
    if (election->lease_duration <= election->renew_deadline)
        return error_set(err, -EINVAL,
                         "--leader-elect-lease-duration (%s) must be longer than --leader-elect-renew-deadline (%s)",
                         duration_format(election->lease_duration), duration_format(election->renew_deadline));
    if (election->renew_deadline * 5 <= election->retry_period * 6)
        return error_set(
            err, -EINVAL,
            "--leader-elect-renew-deadline (%s) must be longer than 1.2 times --leader-elect-retry-period (%s)",
            duration_format(election->renew_deadline), duration_format(election->retry_period));
    return 0;
}
