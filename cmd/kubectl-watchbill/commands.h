/* The commands. Each prints its own results and errors. */
#pragma once

#include "session.h"

Outcome show_status(const Session *session);

Outcome follow_rollout(const Session *session, const Target *target);
Outcome show_history(const Session *session, const Target *target);
Outcome undo_rollout(const Session *session, const Target *target);
Outcome pause_rollout(const Session *session, const Target *target);
Outcome resume_rollout(const Session *session, const Target *target);

/* Prints what could stand in place of the last word, in the form that kubectl expects of a plugin. */
void complete(Strings words);
