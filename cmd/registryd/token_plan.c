/* A token is renewed an hour before it expires, or halfway through its life if that is later. */
#include "token_plan.h"

enum { RENEWAL_MARGIN = 3600 };

TokenPlan token_plan(const Registry *registry, int64_t now) {
    const TokenLife *token = &registry->token;
    if (!registry->aws_key.id)
        return (TokenPlan){TOKEN_NONE};
    if (!token->of_this_key || token->expires == 0)
        return (TokenPlan){TOKEN_MINT};
    int64_t due = token->expires - MIN(RENEWAL_MARGIN, (token->expires - token->issued) / 2);
    return now >= due ? (TokenPlan){TOKEN_MINT} : (TokenPlan){TOKEN_WAIT, due};
}
