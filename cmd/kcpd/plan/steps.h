/* The planner's steps and the rules that they share. Private to plan/.
 * A step returns true if it has made the plan or must wait; a rule returns what speaks against a move, or NULL. */
#pragma once

#include "plan/plan.h"

typedef struct Objection {
    const char *reason, *message; /* both NULL if there is none */
} Objection;

bool step_remove_stray(const World *world, Plan *plan);
bool step_serve_hook(const World *world, Plan *plan);
bool step_remediate(const World *world, Plan *plan);
/* Plans a joining Machine, if `objection` and rule_can_create allow. */
bool step_join(const World *world, Plan *plan, Objection objection);
/* Plans to move etcd's leadership if `leaving` has it and can be asked to give it up. */
bool step_forward_leadership(const World *world, Plan *plan, const Member *leaving);

/* Both return true. */
bool plan_wait(Plan *plan, Objection objection);
bool plan_move(Plan *plan, Move move, Machine *machine);
void plan_wake_at(const World *world, Plan *plan, int64_t time);
Objection objection(const char *reason, const char *format, ...) PRINTF(2, 3);

/* The members that go with a Machine: its own, or else the unclaimed ones that may be its own. */
MemberList members_leaving_with(const World *world, const Machine *machine);

/* No member runs on a Machine under another name than its Node's, where it would pass for a stray. */
Objection rule_members_named(const World *world);
Objection rule_topology(const World *world);
/* A Machine of the current spec can be made. */
Objection rule_can_create(const World *world);
/* Another Machine runs the control plane's pods. `leaving` may be NULL. */
Objection rule_components(const World *world, const Machine *leaving);
Objection rule_quorum_without(const World *world, const Machine *leaving);
Objection rule_quorum_with_new_member(const World *world);
