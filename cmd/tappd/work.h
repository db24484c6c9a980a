/* What the actions of one pass share. Instances are independent, so every action runs whatever became of the others,
 * and asks here whether a failure that concerns it came first. */
#pragma once

#include "observe.h"

typedef enum Deed { DEED_CREATE, DEED_CREATE_CLAIM, DEED_UPDATE, DEED_DELETE, DEED_COUNT } Deed;

/* Beyond this many deeds of one kind in a pass, one Event stands for all. */
enum { SINGLE_EVENT_LIMIT = 3 };

typedef struct Tally {
    int count;
    const char *messages[SINGLE_EVENT_LIMIT];
} Tally;

/* Requests that are likely to fail alike go in batches of 1, 2, 4 and so on, and stop after the first that fails. */
typedef struct Ramp {
    unsigned failed_round; /* 0 if none */
} Ramp;

typedef struct Work {
    Pass *pass;
    App *app;
    unsigned batch;
    Problem failure;
    int failure_id; /* the lowest id's failure is reported, so the status does not depend on the order of replies */
    bool stamps_missing;
    Tally tallies[DEED_COUNT];
} Work;

/* Limits the work of one kind in a pass, so that memory stays small and the status moves. */
enum { PASS_LIMIT = 500 };

/* Starts a batch: what is added from now on waits for all that came before. */
void work_next_batch(Work *work);
void work_add(Work *work, Action action);
/* The round of the request at `position`, from 1. */
unsigned ramp_round(size_t position);
bool ramp_allows(const Ramp *ramp, unsigned round);

/* Notes a failure for the status, unless it is a race that the next pass settles. Returns `result`. */
int work_note(Work *work, int id, const char *reason, int result, const Error *err);
/* Counts a success for the Events. */
void work_tally(Work *work, Deed deed, const char *message);
/* The Event for an action's failure. */
ActionEvent work_failure_event(const Work *work, const char *reason, const char *message);

/* Each adds the actions of its part of the plan. */
void act_on_stamps(Work *work);
void act_on_gates(Work *work);
void act_on_deletes(Work *work);
void act_on_creates(Work *work);
void act_on_updates(Work *work);
void act_on_claims(Work *work);
void act_on_history(Work *work);
/* The Events of the tallies, and the status. */
void act_on_status(Work *work);
/* All that is done for a TApp that cannot be read. */
void act_on_invalid(Work *work, const char *why);
