/* Stands in for the garbage collector, which takes longer to start than a run lasts. */
#pragma once

#include "faults/harness/world.h"

/* Deletes the objects whose owners are all of `kinds` and gone, and says whether there were any. */
bool collect_garbage(const World *world, const char *const *kinds);
