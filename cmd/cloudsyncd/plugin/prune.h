/* Deletes the objects that an inventory marks as dropped, in the reverse order of their stages. */
#pragma once

#include "plugin/work.h"

/* Adds the deletions that are due. Returns 1 while any is under way or waits, and 0 when none is left. */
int prune_advance(Work *work, Error *err);
