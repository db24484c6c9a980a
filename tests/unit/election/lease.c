/* Lease names, their content, and the order of news about them. */
#include "base/text.h"
#include "base/yaml.h"
#include "runtime/election/ledger.h"
#include "support/fixture.h"

PLAIN_SUITE(lease);
PLAIN_SUITE(ledger);

static JsonText text_of(const cJSON *object) {
    const char *text = json_print(object);
    return (JsonText){text, strlen(text)};
}

Test(lease, names_are_fixed_and_read_back) {
    static const struct {
        LeaseId id;
        const char *name;
    } rows[] = {
        {{.shards = 1}, "watchbill-tappd"},
        {{.shards = 2}, "watchbill-tappd-0-of-2"},
        {{.shards = 64, .shard = 63}, "watchbill-tappd-63-of-64"},
        {{.shards = 12, .member = 0xabc}, "watchbill-tappd-member-12-0000000000000abc"},
    };
    ARRAY_EACH(row, rows) {
        LeaseId id;
        cr_expect_str_eq(lease_name("tappd", row->id), row->name);
        cr_expect(lease_name_parse("tappd", row->name, &id) && lease_id_equal(id, row->id), "%s", row->name);
    }
}

Test(lease, a_name_that_is_merely_similar_is_not_ours) {
    static const char *const names[] = {"",
                                        "tappd",
                                        "watchbill-",
                                        "watchbill-kcpd",
                                        "watchbill-tappd2",
                                        "watchbill-tappd-",
                                        "watchbill-tappd-2-of-2",
                                        "watchbill-tappd-0-of-1",
                                        "watchbill-tappd-01-of-2",
                                        "watchbill-tappd-0-of-2-old",
                                        "watchbill-tappd-member-",
                                        "watchbill-tappd-0-of-4294967298",
                                        "watchbill-tappd-member-2-abc"};
    LeaseId id;
    ARRAY_EACH(name, names)
        cr_expect_not(lease_name_parse("tappd", *name, &id), "%s", *name);
}

Test(lease, acquiring_counts_only_a_change_of_holder_and_keeps_what_is_not_ours) {
    cJSON *object = json_make("{'metadata': {'uid': 'u', 'labels': {'team': 'a'}}, "
                              "'spec': {'holderIdentity': 'old', 'leaseTransitions': 4, 'strategy': 's'}}");
    lease_label(object, "tappd", (LeaseId){.shards = 3, .shard = 2});
    lease_acquire(object, "me", 2500 * MSEC, SECOND);
    lease_acquire(object, "me", 2500 * MSEC, 2 * SECOND);
    cJSON *wanted =
        json_make("{'metadata': {'uid': 'u', 'labels': {'team': 'a', 'watchbill.dev/daemon': 'tappd', "
                  "'watchbill.dev/role': 'shard', 'watchbill.dev/shard': '2', 'watchbill.dev/shards': '3'}}, "
                  "'spec': {'holderIdentity': 'me', 'leaseTransitions': 5, 'strategy': 's', 'leaseDurationSeconds': 3, "
                  "'acquireTime': '1970-01-01T00:00:02.000000Z', 'renewTime': '1970-01-01T00:00:02.000000Z'}}");
    cr_expect(json_equal(object, wanted), "%s", json_print(object));

    lease_release(object, 3 * SECOND);
    cJSON *released = json_make("{'spec': {'holderIdentity': '', 'leaseTransitions': 5, 'leaseDurationSeconds': 1}}");
    cr_expect(json_contains(object, released), "%s", json_print(object));
}

Test(lease, one_that_states_no_duration_gets_ours) {
    Lease lease;
    cJSON *object = json_make("{'metadata': {'name': 'watchbill-tappd'}, 'spec': {'holderIdentity': 'x'}}");
    cr_assert(lease_read("tappd", text_of(object), 7 * SECOND, &lease));
    cr_expect_eq(lease.duration, 7 * SECOND);
}

static const LeaseId only = {.shards = 1};

static const Record *note(Ledger *ledger, int version, const char *holder, const char *renewed, Heard heard) {
    JsonText object = text_of(json_make("{'metadata': {'name': 'watchbill-tappd', 'resourceVersion': %s}, 'spec': "
                                        "{'holderIdentity': %s, 'renewTime': %s, 'leaseDurationSeconds': 15}}",
                                        arena_printf("%d", version), holder, renewed));
    Lease lease;
    cr_assert(lease_read("tappd", object, SECOND, &lease));
    ledger_note(ledger, &lease, object, heard);
    return ledger_find(ledger, only);
}

Test(ledger, expiry_counts_from_the_last_renewal_that_we_saw_whatever_its_date) {
    AUTO(ledger_release) Ledger ledger = {0};
    cr_expect_eq(note(&ledger, 1, "a", "2001", (Heard){.now = 100})->held_until, 100 + 15 * SECOND);
    cr_expect_eq(note(&ledger, 2, "a", "2001", (Heard){.now = 200})->held_until, 100 + 15 * SECOND, "no renewal");
    cr_expect_eq(note(&ledger, 3, "a", "1999", (Heard){.now = 300})->held_until, 300 + 15 * SECOND);
    cr_expect_eq(note(&ledger, 4, "", "1999", (Heard){.now = 400})->held_until, 0, "released");
}

Test(ledger, an_older_version_is_believed_only_from_a_request_sent_since) {
    AUTO(ledger_release) Ledger ledger = {0};
    note(&ledger, 9, "new", "", (Heard){.now = 100});
    cr_expect_str_eq(note(&ledger, 5, "old", "", (Heard){0, 200})->lease.holder, "new", "a lagging watch");
    cr_expect_str_eq(note(&ledger, 5, "old", "", (Heard){50, 200})->lease.holder, "new", "a late reply");
    cr_expect_str_eq(note(&ledger, 5, "old", "", (Heard){150, 200})->lease.holder, "old", "a restored server");
}

Test(ledger, a_list_deletes_only_what_is_older_than_itself) {
    AUTO(ledger_release) Ledger ledger = {.deletion_grace = 10};
    const Record *record = note(&ledger, 9, "a", "", (Heard){.now = 100});
    ledger_note_list_end(&ledger, (Heard){50, 200});
    cr_expect_not_null(record->object);
    ledger_note_list_end(&ledger, (Heard){150, 200});
    cr_expect_null(record->object);
    cr_expect_eq(record->held_until, 210);
    cr_expect_null(note(&ledger, 9, "a", "", (Heard){120, 300})->object, "a late reply revives nothing");
    ledger_prune(&ledger, 201);
    cr_expect_null(ledger_find(&ledger, only));
}
