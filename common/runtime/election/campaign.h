/* Every decision of one daemon's election. It reads no clock and sends nothing: the caller gives it news and the time,
 * and carries out the moves that it plans. So tests can run many replicas against a simulated server. */
#pragma once

#include "runtime/election/ledger.h"
#include "runtime/grants.h"
#include "runtime/options.h"

/* Requests go in lanes, one at a time in each, so one that hangs delays no other. Lane i is shard i's. */
enum { LANE_MEMBER = SHARD_LIMIT, LANE_SURVEY, LANE_SWEEP, LANE_COUNT };

/* Every write is conditional on the version in the ledger. */
typedef enum Verb {
    VERB_NONE,
    VERB_LIST,
    VERB_READ,
    VERB_ACQUIRE, /* creates the Lease if it does not exist */
    VERB_RENEW,
    VERB_RELEASE,
    VERB_DELETE,
} Verb;

typedef enum Outcome { OUTCOME_DONE, OUTCOME_CONFLICT, OUTCOME_FAILED } Outcome;

typedef struct Lane {
    Verb verb; /* of the request in flight */
    LeaseId target;
    uint64_t sent_at;
    uint64_t not_before;
    unsigned failures;
    bool unsure;         /* a write failed, so the Lease is read before the next */
    uint64_t renewed_at; /* when the last good write was sent; 0 unless we hold the Lease */
    uint64_t won_at;
    /* Of the last grant that was withdrawn. */
    uint64_t withdrawn_serial, writes_end;
    const char *withdrawn_because;
} Lane;

typedef struct Campaign {
    const ElectionOptions *options;
    const char *identity;
    unsigned shards;
    uint64_t member;

    /* The caller keeps these up to date. */
    Ledger ledger;
    Standing standing;
    bool blind;      /* the watch is not following the server */
    bool survey_due; /* set it to have the Leases listed */

    Grants grants;
    Lane lanes[LANE_COUNT];
    uint64_t last_epoch;
    uint64_t survey_sent_at, surveyed_at; /* of the last list that succeeded */
    uint64_t grace_until;                 /* after an outage, others have until then to renew */
    bool grants_changed;
} Campaign;

typedef struct Plan {
    unsigned lanes[LANE_COUNT]; /* those whose request is to be sent now */
    size_t count;
    bool publish; /* the grants have changed */
    uint64_t wake_at;
    const Record *obstacle; /* the Lease that keeps an able daemon from holding any */
} Plan;

/* `options` and `identity` must outlive it. Free it with ledger_release. */
void campaign_init(Campaign *campaign, const ElectionOptions *options, const char *identity, unsigned shards);
/* Call it after any news, and at `wake_at`. */
Plan campaign_plan(Campaign *campaign, uint64_t now);
/* A lane's request has ended. Note the reply in the ledger first. */
void campaign_finish(Campaign *campaign, unsigned lane_index, Outcome outcome, uint64_t now);
/* Ends every pause after a failure. */
void campaign_hurry(Campaign *campaign);
/* Moves every granted shard to a new epoch. */
void campaign_new_epoch(Campaign *campaign);
/* Whether no Lease is, or may be, in our name. */
bool campaign_has_left(const Campaign *campaign);
