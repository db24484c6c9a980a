/* A shard goes through these steps: list the Leases, acquire, list again, grant, renew, withdraw, drain, release.
 *
 * Replicas of one shard count exclude each other by conditional writes to the same Lease. Those of different counts
 * (rivals) share no Lease, so the second list does it: of two that acquire at once, at least one sees the other. The
 * larger count then releases, and the smaller keeps its Lease without a grant until that has happened. */
#include "runtime/election/campaign.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include "runtime/election/division.h"

enum { PROMPT_RETRIES = 3 }; /* conflicts in a row that are tried again without a pause */

/* One run of campaign_plan. */
typedef struct Round {
    Campaign *campaign;
    uint64_t now;
    Plan plan;
    const Record *rival; /* the live rival with the smallest count */
    bool needs_survey;
} Round;

void campaign_init(Campaign *campaign, const ElectionOptions *options, const char *identity, unsigned shards) {
    *campaign = (Campaign){options, identity, shards, .member = hash_text(identity) | 1};
    campaign->ledger.deletion_grace = options->retry_period;
}

/* Whether `moment` has come. If not, the plan wakes then. */
static bool has_come(Round *round, uint64_t moment) {
    if (round->now < moment)
        round->plan.wake_at = MIN(round->plan.wake_at, moment);
    return round->now >= moment;
}

static LeaseId lease_of(const Campaign *campaign, unsigned lane_index) {
    if (lane_index == LANE_MEMBER)
        return (LeaseId){campaign->shards, .member = campaign->member};
    return (LeaseId){campaign->shards, lane_index};
}

static const Record *record_of(const Campaign *campaign, unsigned lane_index) {
    return ledger_find(&campaign->ledger, lease_of(campaign, lane_index));
}

static bool names_us(const Campaign *campaign, const Record *record) {
    return record && record->object && text_equal(record->lease.holder, campaign->identity);
}

static bool is_rival(const Campaign *campaign, const Record *record) {
    return !record->lease.id.member && record->lease.id.shards != campaign->shards;
}

static bool held_by_another(Round *round, const Record *record) {
    const Campaign *campaign = round->campaign;
    if (!record || !record->held_until || text_equal(record->lease.holder, campaign->identity))
        return false;
    return !has_come(round, MAX(record->held_until, record->object ? campaign->grace_until : 0));
}

static const Record *find_rival(Round *round) {
    const Record *smallest = NULL;
    VEC_EACH(record, &round->campaign->ledger)
        if (is_rival(round->campaign, record) && !has_come(round, record->held_until) &&
            (!smallest || record->lease.id.shards < smallest->lease.id.shards))
            smallest = record;
    return smallest;
}

static bool must_yield(const Round *round) {
    return round->rival && round->rival->lease.id.shards < round->campaign->shards;
}

/* Whether the last list was sent after we won, and after every rival had expired. */
static bool survey_clears(const Campaign *campaign, const Lane *lane) {
    VEC_EACH(record, &campaign->ledger)
        if (is_rival(campaign, record) && campaign->survey_sent_at < record->held_until)
            return false;
    return campaign->survey_sent_at >= lane->won_at;
}

static void grant(Campaign *campaign, unsigned shard, uint64_t epoch) {
    const ElectionOptions *options = campaign->options;
    uint64_t deadline = campaign->lanes[shard].renewed_at + options->renew_deadline;
    /* A fifth of the remaining time is kept back for clocks that run at different rates. */
    uint64_t expiry = deadline + (options->lease_duration - options->renew_deadline) / 5 * 4;
    campaign->grants.shards[shard] = (Grant){epoch, deadline, expiry};
    campaign->grants_changed = true;
}

static void let_go(Campaign *campaign, unsigned shard, const char *because) {
    Lane *lane = &campaign->lanes[shard];
    Grant *granted = &campaign->grants.shards[shard];
    lane->renewed_at = 0;
    if (!granted->epoch)
        return;
    lane->withdrawn_serial = campaign->grants.serial + 1;
    lane->writes_end = granted->expiry;
    lane->withdrawn_because = because;
    *granted = (Grant){0};
    campaign->grants_changed = true;
}

static void let_go_if_lost(Campaign *campaign, unsigned shard, uint64_t now) {
    const Lane *lane = &campaign->lanes[shard];
    if (!lane->renewed_at)
        return;
    const Record *record = record_of(campaign, shard);
    if (now >= lane->renewed_at + campaign->options->renew_deadline)
        let_go(campaign, shard, "it was not renewed in time");
    else if (!names_us(campaign, record))
        let_go(campaign, shard, record && record->object ? "its holder was changed" : "it was deleted");
}

static bool is_drained(Round *round, unsigned shard) {
    const Standing *standing = &round->campaign->standing;
    const Lane *lane = &round->campaign->lanes[shard];
    return (standing->serial >= lane->withdrawn_serial && !(standing->busy & shard_bit(shard))) ||
           has_come(round, lane->writes_end);
}

static bool is_older(const Lease *lease, const Lease *other) {
    int order = strcmp(lease->acquired, other->acquired);
    return order ? order < 0 : lease->id.member < other->id.member;
}

/* Returns whether we are a member ourselves. */
static bool count_members(Round *round, Division *division) {
    const Campaign *campaign = round->campaign;
    const Record *own = record_of(campaign, LANE_MEMBER);
    VEC_EACH(record, &campaign->ledger) {
        const Lease *lease = &record->lease;
        if (!lease->id.member || lease->id.shards != campaign->shards || !record->object || record == own ||
            !held_by_another(round, record))
            continue;
        division->members++;
        division->rank += !own || is_older(lease, &own->lease);
    }
    return campaign->shards == 1 || names_us(campaign, own);
}

static ShardSet choose_shards(Round *round) {
    const Campaign *campaign = round->campaign;
    if (!campaign->standing.able || must_yield(round))
        return 0;
    Division division = {campaign->shards, .members = 1};
    bool may_acquire = count_members(round, &division) && !round->rival;
    for (unsigned shard = 0; shard < campaign->shards; shard++) {
        const Record *record = record_of(campaign, shard);
        if (campaign->lanes[shard].renewed_at)
            division.held |= shard_bit(shard);
        else if (held_by_another(round, record))
            round->plan.obstacle = round->plan.obstacle ?: record;
        else if (may_acquire && (names_us(campaign, record) || campaign->lanes[shard].verb == VERB_ACQUIRE))
            division.begun |= shard_bit(shard);
        else if (may_acquire)
            division.free |= shard_bit(shard);
    }
    return division_choose(&division);
}

static bool lane_is_open(Round *round, unsigned lane_index) {
    const Lane *lane = &round->campaign->lanes[lane_index];
    return lane->verb == VERB_NONE && has_come(round, lane->not_before);
}

static void plan_move(Round *round, unsigned lane_index, Verb verb, LeaseId target) {
    if (verb == VERB_NONE)
        return;
    Lane *lane = &round->campaign->lanes[lane_index];
    lane->verb = verb;
    lane->target = target;
    lane->sent_at = round->now;
    round->plan.lanes[round->plan.count++] = lane_index;
}

/* Renewals come a little early until they fall on whole periods of the clock, where one wake-up serves them all. */
static Verb renew_when_due(Round *round, const Lane *lane) {
    uint64_t period = round->campaign->options->retry_period, early = MIN(lane->renewed_at % period, period / 8);
    return has_come(round, lane->renewed_at + period - early) ? VERB_RENEW : VERB_NONE;
}

static Verb next_for_shard(Round *round, unsigned shard, bool chosen) {
    const Campaign *campaign = round->campaign;
    const Lane *lane = &campaign->lanes[shard];
    if (lane->unsure)
        return VERB_READ;
    if (lane->renewed_at)
        return renew_when_due(round, lane);
    if (!chosen)
        return names_us(campaign, record_of(campaign, shard)) && is_drained(round, shard) ? VERB_RELEASE : VERB_NONE;
    if (campaign->surveyed_at && round->now < campaign->surveyed_at + campaign->options->retry_period)
        return VERB_ACQUIRE;
    round->needs_survey = true;
    return VERB_NONE;
}

static const char *why_not_chosen(const Round *round) {
    if (!round->campaign->standing.able)
        return "the daemon is stopping or cannot work";
    return must_yield(round) ? "a replica with fewer shards holds a Lease" : "it is another replica's share";
}

static void plan_shard(Round *round, unsigned shard, bool chosen) {
    Campaign *campaign = round->campaign;
    const Lane *lane = &campaign->lanes[shard];
    if (!chosen)
        let_go(campaign, shard, why_not_chosen(round));
    bool held = lane->renewed_at && !has_come(round, lane->renewed_at + campaign->options->renew_deadline);
    if (held && !campaign->grants.shards[shard].epoch && !round->rival) {
        if (survey_clears(campaign, lane))
            grant(campaign, shard, ++campaign->last_epoch);
        else
            round->needs_survey = true;
    }
    if (lane_is_open(round, shard))
        plan_move(round, shard, next_for_shard(round, shard, chosen), lease_of(campaign, shard));
}

/* A replica that a rival keeps out does not join: it would be given a share that it cannot take. */
static Verb next_for_member(Round *round) {
    const Campaign *campaign = round->campaign;
    const Lane *lane = &campaign->lanes[LANE_MEMBER];
    if (lane->unsure)
        return VERB_READ;
    if (names_us(campaign, record_of(campaign, LANE_MEMBER)))
        return campaign->standing.able ? renew_when_due(round, lane) : VERB_DELETE;
    return campaign->standing.able && campaign->surveyed_at && !round->rival ? VERB_ACQUIRE : VERB_NONE;
}

/* The holder of shard 0 clears what dead replicas left, since each new process would wait for it to expire. */
static void plan_sweep(Round *round) {
    const Campaign *campaign = round->campaign;
    if (!campaign->grants.shards[0].epoch || !lane_is_open(round, LANE_SWEEP))
        return;
    VEC_EACH(record, &campaign->ledger) {
        LeaseId id = record->lease.id;
        bool litter = id.member ? id.member != campaign->member : is_rival(campaign, record) && record->held_until;
        if (record->object && litter && !held_by_another(round, record)) {
            plan_move(round, LANE_SWEEP, id.member ? VERB_DELETE : VERB_RELEASE, id);
            return;
        }
    }
}

static void plan_survey(Round *round) {
    Campaign *campaign = round->campaign;
    if (!campaign->standing.able || !lane_is_open(round, LANE_SURVEY))
        return;
    if (round->needs_survey || campaign->survey_due || !campaign->surveyed_at ||
        (campaign->blind && has_come(round, campaign->surveyed_at + campaign->options->retry_period))) {
        campaign->survey_due = false;
        plan_move(round, LANE_SURVEY, VERB_LIST, (LeaseId){0});
    }
}

Plan campaign_plan(Campaign *campaign, uint64_t now) {
    Round round = {campaign, now, {.wake_at = NEVER}};
    ledger_prune(&campaign->ledger, now - MIN(now, campaign->options->lease_duration));
    for (unsigned shard = 0; shard < campaign->shards; shard++)
        let_go_if_lost(campaign, shard, now);
    round.rival = round.plan.obstacle = find_rival(&round);
    ShardSet chosen = choose_shards(&round);
    for (unsigned shard = 0; shard < campaign->shards; shard++)
        plan_shard(&round, shard, chosen & shard_bit(shard));
    if (campaign->shards > 1 && lane_is_open(&round, LANE_MEMBER))
        plan_move(&round, LANE_MEMBER, next_for_member(&round), lease_of(campaign, LANE_MEMBER));
    plan_sweep(&round);
    plan_survey(&round);

    if (chosen || !campaign->standing.able)
        round.plan.obstacle = NULL;
    round.plan.publish = campaign->grants_changed;
    campaign->grants.serial += campaign->grants_changed;
    campaign->grants_changed = false;
    return round.plan;
}

static void finish_survey(Campaign *campaign, const Lane *lane, uint64_t now) {
    campaign->survey_sent_at = lane->sent_at;
    campaign->surveyed_at = now;
    /* Holders could not renew while the server was away. Each tries again within one period. */
    if (lane->failures > 0)
        campaign->grace_until = now + campaign->options->retry_period * 3 / 2;
}

static void finish_write(Campaign *campaign, unsigned lane_index, Verb verb, uint64_t now) {
    Lane *lane = &campaign->lanes[lane_index];
    if (lane_index == LANE_MEMBER) {
        lane->renewed_at = lane->sent_at;
    } else if (verb == VERB_ACQUIRE) {
        lane->renewed_at = lane->sent_at;
        lane->won_at = now;
    } else if (verb == VERB_RENEW) {
        let_go_if_lost(campaign, lane_index, now); /* a reply after the deadline revives nothing */
        if (lane->renewed_at)
            lane->renewed_at = lane->sent_at;
        if (campaign->grants.shards[lane_index].epoch)
            grant(campaign, lane_index, campaign->grants.shards[lane_index].epoch);
    }
}

static void finish_failure(Campaign *campaign, unsigned lane_index, Outcome outcome, uint64_t now) {
    Lane *lane = &campaign->lanes[lane_index];
    bool prompt = ++lane->failures <= PROMPT_RETRIES && outcome == OUTCOME_CONFLICT;
    lane->not_before = prompt ? now : lane->sent_at + campaign->options->retry_period;
    if (lane_index == LANE_SWEEP)
        lane->not_before = now + campaign->options->lease_duration;
    else if (lane_index == LANE_SURVEY)
        campaign->survey_due = true;
    else
        lane->unsure = true;
}

static void finish_read(Campaign *campaign, unsigned lane_index, uint64_t now) {
    const Record *record = record_of(campaign, lane_index);
    campaign->lanes[lane_index].unsure = false;
    if (record && record->held_until > now && !text_equal(record->lease.holder, campaign->identity))
        campaign->lanes[lane_index].failures = 0; /* a lost race is no fault */
}

void campaign_finish(Campaign *campaign, unsigned lane_index, Outcome outcome, uint64_t now) {
    Lane *lane = &campaign->lanes[lane_index];
    Verb verb = lane->verb;
    lane->verb = VERB_NONE;
    if (outcome != OUTCOME_DONE) {
        finish_failure(campaign, lane_index, outcome, now);
    } else if (verb == VERB_READ) {
        finish_read(campaign, lane_index, now);
    } else {
        if (verb == VERB_LIST)
            finish_survey(campaign, lane, now);
        else
            finish_write(campaign, lane_index, verb, now);
        lane->failures = 0;
    }
}

void campaign_hurry(Campaign *campaign) {
    ARRAY_EACH(lane, campaign->lanes)
        lane->not_before = 0;
}

void campaign_new_epoch(Campaign *campaign) {
    for (unsigned shard = 0; shard < campaign->shards; shard++)
        if (campaign->grants.shards[shard].epoch)
            grant(campaign, shard, ++campaign->last_epoch);
}

bool campaign_has_left(const Campaign *campaign) {
    for (unsigned i = 0; i <= LANE_MEMBER; i++)
        if (campaign->lanes[i].verb != VERB_NONE || campaign->lanes[i].unsure)
            return false;
    VEC_EACH(record, &campaign->ledger)
        if (names_us(campaign, record))
            return false;
    return true;
}
