/* Carries out one daemon's campaign: sends the requests that it plans, gives it the replies, and passes grants and
 * standings between the threads. It decides nothing. */
#include "base/clock.h"
#include "base/hash.h"
#include "base/metrics.h"
#include "runtime/election/internal.h"
#include <inttypes.h>
#include <utlist.h>

static Metric master_status = {
    "leader_election_master_status", METRIC_GAUGE, "1 while this process leads under the Lease, else 0.", {"name"}};

/* What crosses between the elector's thread and home's. */
typedef struct Delivery {
    Election *election;
    Grants grants;
} Delivery;

typedef struct Report {
    Election *election;
    Standing standing;
} Report;

void election_wake(Election *election) {
    loop_timer_set(election->timer, clock_now());
}

/* Returns whether it is one of our Leases. */
static bool note_object(Election *election, JsonText object, bool deleted, Heard heard) {
    Campaign *campaign = &election->campaign;
    Lease lease;
    if (!lease_read(election->daemon, object, campaign->options->lease_duration, &lease))
        return false;
    if (deleted)
        ledger_note_deleted(&campaign->ledger, lease.id, lease.version, heard);
    else
        ledger_note(&campaign->ledger, &lease, object, heard);
    election_wake(election);
    return true;
}

void election_note_event(Election *election, JsonText object, bool deleted) {
    note_object(election, object, deleted, (Heard){.now = clock_now()});
}

static Outcome note_reply(Election *election, const Lane *lane, int result, const KubeReply *reply, Heard heard) {
    Ledger *ledger = &election->campaign.ledger;
    if ((result >= 0 && lane->verb == VERB_DELETE) || (result == KUBE_NOT_FOUND && lane->verb == VERB_READ)) {
        ledger_note_deleted(ledger, lane->target, 0, heard);
    } else if (result == KUBE_NOT_FOUND && lane->verb == VERB_ACQUIRE) {
        elector_create_namespace(election->elector);
        return OUTCOME_FAILED;
    } else if (result == KUBE_CONFLICT || result == KUBE_EXISTS || result == KUBE_NOT_FOUND) {
        return OUTCOME_CONFLICT;
    } else if (result < 0) {
        return OUTCOME_FAILED;
    } else if (lane->verb == VERB_LIST) {
        JsonText items = scan_member(reply->body, "items");
        if (!items.start)
            return OUTCOME_FAILED;
        SCAN_EACH(item, items)
            note_object(election, item.value, false, heard);
        ledger_note_list_end(ledger, heard);
    } else if (!note_object(election, reply->body, false, heard)) {
        return OUTCOME_FAILED;
    }
    return OUTCOME_DONE;
}

static void on_reply(void *context, int result, const KubeReply *reply, const Error *err) {
    Errand *errand = context;
    Election *election = errand->election;
    Elector *elector = election->elector;
    unsigned index = (unsigned)(errand - election->errands);
    const Lane *lane = &election->campaign.lanes[index];
    Heard heard = {lane->sent_at, clock_now()};
    errand->call = NULL;
    Outcome outcome = note_reply(election, lane, result, reply, heard);
    if (outcome == OUTCOME_FAILED && result >= 0)
        elector_complain(elector, -EBADMSG,
                         &(Error){"a reply holds no Lease, so something else answers for the server"});
    else if (outcome == OUTCOME_FAILED && result != KUBE_NOT_FOUND)
        elector_complain(elector, result, err);
    if (outcome == OUTCOME_DONE && elector->watch)
        watch_retry(elector->watch, true);
    campaign_finish(&election->campaign, index, outcome, heard.now);
    election_wake(election);
}

static void prepare_write(const Election *election, const Lane *lane, KubeRequest *request) {
    const Campaign *campaign = &election->campaign;
    const Record *record = ledger_find(&campaign->ledger, lane->target);
    cJSON *stored = record && record->object ? json_from((JsonText){record->object, strlen(record->object)}) : NULL;
    request->uid = json_string(stored, "metadata.uid");
    request->version = json_string(stored, "metadata.resourceVersion");
    if (lane->verb == VERB_DELETE) {
        request->verb = KUBE_DELETE;
        return;
    }
    cJSON *object = object_new(&kind_lease, request->namespace, request->name);
    if (stored)
        json_merge(object, stored);
    json_set(object, "metadata.managedFields", NULL); /* the server keeps them */
    lease_label(object, election->daemon, lane->target);
    if (lane->verb == VERB_ACQUIRE)
        lease_acquire(object, campaign->identity, campaign->options->lease_duration, clock_wall_usec());
    else if (lane->verb == VERB_RENEW)
        lease_renew(object, campaign->options->lease_duration, clock_wall_usec());
    else
        lease_release(object, clock_wall_usec());
    request->verb = stored ? KUBE_UPDATE : KUBE_CREATE;
    request->body = object;
}

static void send_request(Election *election, unsigned index) {
    const Lane *lane = &election->campaign.lanes[index];
    KubeRequest request = {KUBE_GET, &kind_lease, election->campaign.options->namespace, .no_retry = true,
                           .timeout = elector_timeout(election->elector)};
    if (lane->verb != VERB_LIST)
        request.name = lease_name(election->daemon, lane->target);
    if (lane->verb != VERB_LIST && lane->verb != VERB_READ)
        prepare_write(election, lane, &request);
    Errand *errand = &election->errands[index];
    errand->election = election;
    errand->call = kube_start(election->elector->kube, &request, &(KubeHandler){.done = on_reply, .context = errand});
}

static const char *shard_lease_name(const Election *election, unsigned shard) {
    return lease_name(election->daemon, (LeaseId){election->campaign.shards, shard});
}

static void log_grants(Election *election) {
    const Campaign *campaign = &election->campaign;
    for (unsigned shard = 0; shard < campaign->shards; shard++) {
        uint64_t epoch = campaign->grants.shards[shard].epoch;
        if (epoch == election->logged_epochs[shard])
            continue;
        election->logged_epochs[shard] = epoch;
        const char *name = shard_lease_name(election, shard);
        metric_set(&master_status, LABELS(name), epoch != 0);
        if (epoch)
            log_info("leading under Lease %s/%s as %s, epoch %" PRIu64, campaign->options->namespace, name,
                     campaign->identity, epoch);
        else
            log_info("no longer leading under Lease %s/%s: %s", campaign->options->namespace, name,
                     campaign->lanes[shard].withdrawn_because);
    }
}

static void log_obstacle(Election *election, const Record *obstacle) {
    uint64_t mark = obstacle ? hash_text(obstacle->lease.holder) : 0;
    bool known = mark == election->logged_obstacle;
    election->logged_obstacle = mark;
    if (known || !obstacle)
        return;
    const Lease *lease = &obstacle->lease;
    unsigned shards = election->campaign.shards;
    log_info("standing by: Lease %s/%s is held by %s%s", election->campaign.options->namespace,
             lease_name(election->daemon, lease->id), lease->holder,
             lease->id.shards == shards
                 ? ""
                 : arena_printf(", which runs with --shards=%u, not %u", lease->id.shards, shards));
}

static void deliver(void *context) {
    Delivery *delivery = context;
    const Election *election = delivery->election;
    if (!election->elector->muted)
        election->granted(election->context, &delivery->grants);
    free(delivery);
}

static void publish(Election *election) {
    log_grants(election);
    Delivery *delivery = heap_alloc(sizeof *delivery);
    *delivery = (Delivery){election, election->campaign.grants};
    loop_post(election->elector->home, deliver, delivery);
}

static void step(void *context) {
    Election *election = context;
    Elector *elector = election->elector;
    Campaign *campaign = &election->campaign;
    if (campaign->standing.able)
        elector_watch(elector);
    campaign->blind = !elector->watch || watch_stale_since(elector->watch) != 0;
    Plan plan = campaign_plan(campaign, clock_now());
    loop_timer_set(election->timer, plan.wake_at);
    if (plan.publish)
        publish(election);
    log_obstacle(election, plan.obstacle);
    for (size_t i = 0; i < plan.count; i++)
        send_request(election, plan.lanes[i]);
    elector_check_left(elector);
}

static void open_election(void *context) {
    Election *election = context;
    election->timer = loop_timer_new(election->elector->loop, step, election);
    LL_APPEND(election->elector->elections, election);
    for (unsigned shard = 0; shard < election->campaign.shards; shard++)
        metric_set(&master_status, LABELS(shard_lease_name(election, shard)), 0);
}

Election *election_new(Elector *elector, const char *daemon, unsigned shards, GrantsFn *granted, void *context) {
    Election *election = heap_alloc(sizeof *election);
    *election = (Election){.elector = elector, .daemon = daemon, .granted = granted, .context = context};
    campaign_init(&election->campaign, &elector->options->election, elector->identity, shards);
    loop_post(elector->loop, open_election, election);
    return election;
}

static void take_report(void *context) {
    Report *report = context;
    report->election->campaign.standing = report->standing;
    election_wake(report->election);
    free(report);
}

void election_report(Election *election, const Standing *standing) {
    if (election->elector->muted)
        return;
    Report *report = heap_alloc(sizeof *report);
    *report = (Report){election, *standing};
    loop_post(election->elector->loop, take_report, report);
}

static void begin_epoch(void *context) {
    Election *election = context;
    campaign_new_epoch(&election->campaign);
    election_wake(election);
}

void election_new_epoch(Election *election) {
    if (!election->elector->muted)
        loop_post(election->elector->loop, begin_epoch, election);
}

/* A renewal that hangs must not hold up the release. Should it land after all, one of the two meets a conflict. */
void election_leave(Election *election) {
    Campaign *campaign = &election->campaign;
    campaign->standing = (Standing){.serial = UINT64_MAX};
    for (unsigned index = 0; index < LANE_COUNT; index++) {
        if (campaign->lanes[index].verb != VERB_RENEW)
            continue;
        kube_cancel(election->errands[index].call);
        election->errands[index].call = NULL;
        campaign_finish(campaign, index, OUTCOME_FAILED, clock_now());
    }
    campaign_hurry(campaign);
    election_wake(election);
}

void election_close(Election *election) {
    ARRAY_EACH(errand, election->errands)
        kube_cancel(errand->call);
    loop_timer_free(election->timer);
    ledger_release(&election->campaign.ledger);
}
