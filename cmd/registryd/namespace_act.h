/* Turns the steps of a namespace's plan into requests, and their failures into problems. */
#pragma once

#include "controllers.h"
#include "namespace_plan.h"

const Kind *step_kind(const Step *step);

/* Adds the steps as one batch. A step that `known` says was refused is only tried as a server-side dry run, until the
 * server would accept it. So a lasting refusal costs no write, and its end is seen within seconds. */
void namespace_act(Pass *pass, const Steps *steps, const ProblemList *known);

/* Notes a problem of the pass's namespace, reports it if it is news, and has the key look again. */
void namespace_note_problem(Pass *pass, Problem problem);
void namespace_clear_problem(Pass *pass, const Kind *kind, const char *name);
