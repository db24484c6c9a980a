/* Every change to some kinds, from watches of the harness's own that go straight to the API server.
 * A resourceVersion is etcd's revision, so the changes of all kinds have one order. Replaying them shows each state
 * that the cluster has been in, however short-lived. One thread uses a journal; any may wake it. */
#pragma once

#include "faults/harness/world.h"

typedef struct Journal Journal;
typedef VEC(Change) Changes;

/* `kinds` ends with NULL. What exists already becomes the first changes. It ends with the test. */
Journal *journal_open(const char *const *kinds) ALLOCATES;
/* Takes in what arrives within `wait`, and returns early once something has. */
void journal_follow(Journal *journal, uint64_t wait);
void journal_wake(Journal *journal);
/* Waits until it holds every write that has been made so far. */
void journal_catch_up(Journal *journal);

const World *journal_world(const Journal *journal);
size_t journal_count(const Journal *journal);
/* In the server's order. */
Changes journal_changes(const Journal *journal);
/* The resources, such as "pods", that have changed after a revision. */
Strings journal_changed_since(const Journal *journal, int64_t revision);
/* That of the latest change. */
int64_t journal_revision(const Journal *journal);

/* Adds a line to the run's trace.log, beside one for each change. Any thread may call it. */
void trace(const char *format, ...) PRINTF(1, 2);
