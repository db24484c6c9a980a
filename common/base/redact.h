/* Keeps credentials out of the words of others: a server, an admission policy or a plugin may quote what it was given.
 * A quote may be shortened or escaped, so a secret is recognised by its start, and all from there on is dropped. */
#pragma once

#include "base/vec.h"

/* `text` up to its first quote of `secret`, as it is or in base64, and then "[redacted]"; or else `text` itself.
 * A secret of under 6 bytes would match ordinary words, and is not looked for. Either may be NULL. */
const char *redact_quote(const char *text, const char *secret);
const char *redact_quotes(const char *text, const Strings *secrets);
