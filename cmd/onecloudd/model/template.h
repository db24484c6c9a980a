/* The engine that turns the data files into objects. It works on trees, and never reads a value as a template, so
 * users' text stays text.
 *
 *   "${a.b}"                      that value, of any type. If it is absent, the member or element is left out
 *   "${a.b!}"                     the same, but it must be there
 *   "x${a.b}y"                    the value as text, and a list with spaces between. It must be there
 *   "x${a.b?}y"                   the same, but it may be empty
 *   "${a|b}"                      the first that is there
 *   {$when: "a !b c=x", ...}      the object, if all terms hold; else it is left out
 *   {$when: C, $then: X, $else: Y}
 *   {$each: a.b, $then: X}        X for each element, which is `item`
 *
 * A list within a list is spliced into it. An empty string or list counts as absent. */
#pragma once

#include "base/json.h"

/* The values that paths start from. An inner scope is asked first. */
typedef struct Scope {
    const cJSON *values;
    const struct Scope *outer;
} Scope;

const cJSON *scope_get(const Scope *scope, const char *path);
const char *scope_string(const Scope *scope, const char *path);
/* Whether a `$when` holds. NULL does. */
bool scope_holds(const Scope *scope, const char *condition);

/* `out` is a new tree, or NULL if all was left out. -ENODATA names the value that is missing. */
int template_expand(const cJSON *template, const Scope *scope, cJSON **out, Error *err);
/* For a template that needs only values which the scope always has. */
cJSON *template_value(const cJSON *template, const Scope *scope);
