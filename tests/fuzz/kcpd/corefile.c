/* A Corefile survives a print and a parse, and so does what a migration makes of it. */
#include "workload/corefile.h"
#include "fuzz.h"

void fuzz_one(const char *text, UNUSED size_t size) {
    Corefile corefile, again;
    if (corefile_parse(text, &corefile, NULL) < 0)
        return;
    const char *printed = corefile_print(&corefile), *migrated;
    HOLDS(corefile_parse(printed, &again, NULL) == 0);
    HOLDS(text_equal(corefile_print(&again), printed));

    Version from, to;
    HOLDS(version_parse("1.1.3", &from, NULL) == 0 && version_parse("1.12.1", &to, NULL) == 0);
    if (corefile_migrate(text, &from, &to, true, &migrated, NULL) == 0)
        HOLDS(corefile_parse(migrated, &again, NULL) == 0);
}
