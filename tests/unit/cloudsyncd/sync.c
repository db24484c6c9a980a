/* The sync's decisions. */
#include "samples.h"
#include "sync/plan.h"

PLAIN_SUITE(sync_plan);

#define OURS(name, more) "metadata: {name: " name ", annotations: {watchbill.dev/synced: created" more "}}"

static SyncPlan plan(int kind, const char *specs, const char *objects) {
    Listing listing = {0};
    JSON_EACH(spec, yaml("%s", specs)) {
        Item item;
        const cJSON *culprit;
        if (item_read(&sync_kinds[kind], spec, false, &item, &culprit, NULL) < 0)
            VEC_PUSH(&listing.problems, "bad");
        else
            VEC_PUSH(&listing.items, item);
    }
    listing_finish(&listing);
    JsonNodes present = {0};
    JSON_EACH(object, yaml("%s", objects))
        VEC_PUSH(&present, object);
    return sync_plan(&sync_kinds[kind], &listing, &present, &(JsonNodes){0});
}

Test(sync_plan, a_patch_holds_only_what_the_source_owns_and_has_changed) {
    static const struct {
        const char *why;
        int kind;
        const char *specs, *objects, *patch;
    } rows[] = {
        {"empty equals absent", SYNC_USERS, "[{id: a}]",
         "[{" OURS("a", "") ", spec: {id: a, name: '', ssh_keys: []}}]"},
        {"no field carries over", SYNC_USERS, "[{id: a}]", "[{" OURS("a", "") ", spec: {id: a, name: A}}]",
         "{spec: {name: null}}"},
        {"an operator's field stays", SYNC_PLUGINS, "[{id: a}]", "[{" OURS("a", "") ", spec: {id: a, suspend: true}}]"},
        {"the source's own goes", SYNC_PLUGINS, "[{id: a}]",
         "[{" OURS("a", ", watchbill.dev/synced-fields: suspend") ", spec: {id: a, suspend: true}}]",
         "{metadata: {annotations: {watchbill.dev/synced-fields: null}}, spec: {suspend: null}}"},
        {"credentials that the source lacks stay", SYNC_REGISTRIES, "[{id: a}]",
         "[{" OURS("a", "") ", spec: {id: a, credentials: {username: u}, authToken: {token: t}}}]"},
        {"adoption notes the installed version", SYNC_PLUGINS, "[{id: a, version: '2'}]",
         "[{metadata: {name: a}, spec: {id: a, version: '1'}}]",
         "{spec: {version: '2'}, metadata: {annotations: {watchbill.dev/synced: adopted, watchbill.dev/adopted-version:"
         " '1', containership.io/plugin-history: '[{\"id\":\"a\",\"version\":\"1\"}]'}}}"},
    };
    ARRAY_EACH(row, rows) {
        SyncPlan planned = plan(row->kind, row->specs, row->objects);
        const cJSON *patch = planned.writes.count > 0 ? planned.writes.items->body : NULL;
        cr_expect(json_equal(patch, row->patch ? yaml("%s", row->patch) : NULL), "%s: %s", row->why,
                  patch ? json_print(patch) : "no patch");
    }
}

Test(sync_plan, only_its_own_are_deleted_and_only_after_a_whole_listing) {
    const char *objects =
        "[{" OURS("ours", "") "}, {metadata: {name: theirs}}, {" OURS("held", "") ", spec: {suspend: true}}]";
    SyncPlan whole = plan(SYNC_PLUGINS, "[{id: new}]", objects),
             partial = plan(SYNC_PLUGINS, "[{id: new}, 7]", objects);
    cr_assert(whole.deletions.count == 1 && whole.foreign.count == 1);
    cr_expect_str_eq(whole.deletions.items->name, "ours");
    cr_expect(partial.deletions.count == 0 && partial.writes.count == 1);
}

Test(sync_plan, a_copy_of_a_credentials_secret_is_not_deleted) {
    cJSON *both[] = {yaml("{metadata: {name: watchbill-credentials-a}}"), yaml("{metadata: {name: backup}}")};
    SyncPlan planned = sync_plan(&sync_kinds[SYNC_REGISTRIES], &(Listing){0}, &(JsonNodes){0}, &(JsonNodes){both, 2});
    cr_assert_eq(planned.secrets.count, 1);
    cr_expect_str_eq(planned.secrets.items->name, "watchbill-credentials-a");
}

Test(sync_plan, deletions_wait_until_the_polls_have_agreed_for_long_enough) {
    SyncSteps none = {0}, one = {&(SyncStep){.name = "a"}, 1}, other = {&(SyncStep){.name = "b"}, 1};
    Agreement agreement = {0};
    cr_expect_eq(agreement_note(&agreement, &one, 100, 1000), 100);
    cr_expect_eq(agreement_note(&agreement, &one, 100, 1099), 1);
    agreement_note(&agreement, &none, 100, 1100);
    cr_expect_eq(agreement_note(&agreement, &one, 100, 1200), 100, "a poll that disagreed starts it again");
    cr_expect_eq(agreement_note(&agreement, &other, 100, 1300), 100);
    cr_expect_eq(agreement_note(&agreement, &other, 100, 1400), 0);
}

Test(sync_plan, the_history_stays_within_its_limits_and_keeps_the_last_version) {
    const char *history = "unreadable";
    cr_expect_str_eq(history_previous_version(history), "");
    for (int i = 0; i < 2000; i++)
        history = history_append(history, json_make("{'version': %s}", arena_printf("%d", i)));
    cr_expect_eq(cJSON_GetArraySize(yaml("%s", history)), HISTORY_ENTRY_LIMIT);
    cr_expect_str_eq(history_previous_version(history), "1999");
    static const size_t sizes[] = {7000, 7000, 7000, 100000};
    ARRAY_EACH(size, sizes) {
        const char *description = hex_encode(arena_alloc(*size), *size);
        history = history_append(history, json_make("{'version': 'large', 'description': %s}", description));
        cr_expect_leq(strlen(history), HISTORY_SIZE_LIMIT);
        cr_expect_str_eq(history_previous_version(history), "large");
    }
}
