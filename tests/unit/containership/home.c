/* When the home namespace keeps a daemon from working. */
#include "containership/home.h"
#include "support/fixture.h"

PLAIN_SUITE(home);

Test(home, objects_during_and_after_a_termination_but_not_before_the_first_install) {
    const struct {
        const char *why;
        const cJSON *home;
        bool seen_before;
        const char *says;
    } rows[] = {
        {"in use", json_make("{'metadata': {'annotations': {'other': 'x'}}}"), true, NULL},
        {"first install", NULL, false, NULL},
        {"recorded", json_make("{'metadata': {'annotations': {%s: ''}}}", TERMINATING_ANNOTATION), true, "terminated"},
        {"going", json_make("{'metadata': {'deletionTimestamp': '2024-01-02T03:04:05Z'}}"), true, "being deleted"},
        {"gone", NULL, true, "was deleted"},
    };
    ARRAY_EACH(row, rows) {
        const char *objection = home_objection(row->home, row->seen_before);
        cr_expect(row->says ? objection && strstr(objection, row->says) : !objection, "%s", row->why);
    }
}
