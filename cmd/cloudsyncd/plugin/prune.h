/* Deletes the objects that an inventory marks as dropped, in the reverse order of their stages. */
#pragma once

#include "plugin/work.h"

/* Fails with -EAGAIN unless the source is whole and the Plugins mirror it: what it wants may be in no inventory yet.
 * A termination does not ask. */
int prune_ask_source(const Work *work, Error *err);

/* Adds the deletions that are due. Returns 1 while any is under way or waits, and 0 when none is left. */
int prune_advance(Work *work, Error *err);
