/* Adopting and releasing children, by the rules of Kubernetes' own controllers. */
#pragma once

#include "runtime/pass.h"

typedef enum Claim { CLAIM_IGNORE, CLAIM_KEEP, CLAIM_ADOPT, CLAIM_RELEASE } Claim;

/* Pure. `matches` says whether the owner's selector matches the child. */
Claim claim_decide(const Entry *owner, const Entry *child, bool matches);

/* Asks the server, and fails with KUBE_CONFLICT unless `owner` still lives. The cache may not show yet that it is
 * going, and the garbage collector would take whatever names it. */
int pass_confirm_owner(Pass *pass, const Entry *owner, Error *err);
/* Adds actions that ask the server whether `owner` still lives, and then make it the children's controller.
 * Their other owner references stay. */
void pass_adopt(Pass *pass, const Entry *owner, const Entries *children, bool block_owner_deletion);
/* Adds actions that remove the children's references to `owner`. */
void pass_release(Pass *pass, const Entry *owner, const Entries *children);
