/* The home namespace as cloudsyncd sees it. Unlike the other daemons it works on through a termination, which it
 * carries out, and stands by only once the namespace goes. */
#pragma once

#include "containership/home.h"

typedef enum HomeState { HOME_ABSENT, HOME_ACTIVE, HOME_TERMINATING } HomeState;

extern const WatchSpec watch_home;

HomeState home_state(View *view);

Gate home_end_gate(void);
/* Whether that gate has seen the record of a termination. Any thread may ask. */
bool home_is_terminating(void);
