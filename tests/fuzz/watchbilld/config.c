/* A config file is accepted, or refused with an error that names it. */
#include "config.h"
#include "fuzz.h"

void fuzz_one(const char *text, size_t size) {
    Roster roster;
    Error err;
    roster_init(&roster, "/nonexistent");
    if (config_parse("input", unterminated(text, size), size, &roster, &err) < 0)
        HOLDS(text_after(err.text, "input"));
}
