/* The lab's one Node, lent to an upgrade. */
#pragma once

#include "support/lab.h"
#include "support/upgraded/scene.h"

#define NODE_UPGRADE "on-h1"

/* Labels h1 as managed. When the test ends, also by failing, h1 is as it was and NODE_UPGRADE is gone. */
void borrow_node(void);
