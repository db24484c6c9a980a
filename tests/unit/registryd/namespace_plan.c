/* The writes that a namespace needs. */
#include "namespace_plan.h"
#include "samples.h"

PLAIN_SUITE(namespace_plan);

typedef enum CopyState { ABSENT, CURRENT, STALE, UNLABELLED, OTHER_TYPE, FROZEN, DELETING, FOREIGN } CopyState;

/* A namespace, and the Registry "pull". Lists are joined by commas. */
typedef struct Case {
    const char *why;
    const char *spec; /* NULL: the Registry does not exist */
    CopyState copy;
    const char *entries, *added; /* of the shared account; NULL entries: it does not exist */
    const char *steps;
    Coverage coverage;
    const char *name, *skips;
    const char *default_entries, *default_added, *default_skips;
    bool account_is_users;
} Case;

static Account account(const char *name, const char *entries, const char *added) {
    return (Account){name, .pull_secrets = strings_split(entries, ','), .added = strings_split(added, ',')};
}

static NamespaceView view_of(const Case *row) {
    NamespaceView view = {.name = text_or(row->name, "team"),
                          .labels = text_of(mapping("tier: web")),
                          .skips = strings_split(row->skips, ',')};
    CopyRecord record = {
        .digest = row->copy == STALE || row->copy == FROZEN ? 1 : sample_registry("pull", LOGIN).secret.digest,
        .format = row->copy == OTHER_TYPE || row->copy == DELETING ? FORMAT_DOCKERCFG : FORMAT_DOCKERCONFIGJSON,
        .labelled = row->copy != UNLABELLED,
        .immutable = row->copy == FROZEN,
    };
    if (row->copy == FOREIGN)
        VEC_PUSH(&view.taken, "pull");
    else if (row->copy != ABSENT)
        VEC_PUSH(&view.copies, (Copy){"pull", .deleting = row->copy == DELETING, .record = record});
    if (row->entries) {
        VEC_PUSH(&view.accounts, account("containership", row->entries, row->added));
        view.accounts.items[0].managed = !row->account_is_users;
    }
    Account other = account("default", row->default_entries, row->default_added);
    other.skips = strings_split(row->default_skips, ',');
    VEC_PUSH(&view.accounts, other);
    return view;
}

/* Such as "+pull ~default[mine,pull/pull]": an account's entries, and those recorded as ours. */
static const char *describe(const Steps *steps) {
    Strings words = {0};
    VEC_EACH(step, steps) {
        const char *lists =
            step->type < STEP_CREATE_ACCOUNT
                ? ""
                : arena_printf("[%s/%s]", strings_join(&step->pull_secrets, ","), strings_join(&step->added, ","));
        VEC_PUSH(&words, arena_printf("%c%s%s", "+~-=+~"[step->type], step -> name, lists));
    }
    return strings_join(&words, " ");
}

static void check(const Case *rows, size_t count) {
    for (const Case *row = rows; row < rows + count; row++) {
        NamespaceView view = view_of(row);
        Registries registries = {0};
        if (row->spec)
            VEC_PUSH(&registries, sample_registry("pull", row->spec));
        Steps steps = namespace_plan(&view, &registries);
        cr_expect_str_eq(describe(&steps), row->steps, "%s: %s", row->why, describe(&steps));

        ProblemList problems = {0};
        if (row->copy == FOREIGN)
            VEC_PUSH(&problems, (Problem){PROBLEM_NAME_TAKEN, &kind_secret, "pull", "taken"});
        if (row->spec)
            cr_expect_eq(namespace_coverage(&view, registries.items, &problems, &(Problem){0}), row->coverage, "%s",
                         row->why);
    }
}

Test(namespace_plan, keeps_the_copy_and_the_shared_account) {
    static const Case rows[] = {
        {"a new namespace takes two writes", LOGIN, ABSENT, NULL, NULL, "+pull +containership[pull/pull]",
         COVERAGE_PENDING},
        {"no Registry", NULL, ABSENT, NULL, NULL, "+containership[/]"},
        {"settled", LOGIN, CURRENT, "pull", "pull", "", COVERAGE_DONE},
        {"as the original left it", LOGIN, CURRENT, "pull", NULL, "", COVERAGE_DONE},
        {"other data", LOGIN, STALE, "pull", "pull", "~pull", COVERAGE_PENDING},
        {"labels lost", LOGIN, UNLABELLED, "pull", "pull", "~pull", COVERAGE_PENDING},
        {"a new template", LOGIN ", secretTemplate: {labels: {a: b}}", CURRENT, "pull", "pull", "~pull",
         COVERAGE_PENDING},
        {"the type cannot be patched", LOGIN, OTHER_TYPE, "pull", NULL, "=pull", COVERAGE_PENDING},
        {"nor can immutable data", LOGIN, FROZEN, "pull", "pull", "=pull", COVERAGE_PENDING},
        {"a finalizer holds the old one", LOGIN, DELETING, "pull", "pull", "", COVERAGE_BLOCKED},
        {"somebody else's Secret", LOGIN, FOREIGN, "pull", "pull", "~containership[/]", COVERAGE_BLOCKED},
        {"and their entry for it", LOGIN, FOREIGN, "pull", NULL, "", COVERAGE_BLOCKED},
    };
    check(rows, COUNT(rows));
}

Test(namespace_plan, removes_what_no_registry_wants) {
    static const Case rows[] = {
        {"the Registry is gone", NULL, CURRENT, "mine,pull", "pull", "-pull ~containership[mine/]"},
        {"an unrecorded entry goes first", NULL, CURRENT, "mine,pull", NULL, "~containership[mine/]"},
        {"and then its copy", NULL, CURRENT, "mine", NULL, "-pull"},
        {"only the entry is left", NULL, ABSENT, "pull", "pull", "~containership[/]"},
        {"only its record is left", NULL, ABSENT, "", "pull", "~containership[/]"},
        {"already going", NULL, DELETING, "", NULL, ""},
        {"selected", LOGIN ", namespaceSelector: {matchLabels: {tier: web}}", ABSENT, "", NULL,
         "+pull ~containership[pull/pull]", COVERAGE_PENDING},
        {"not selected", LOGIN ", namespaceSelector: {matchLabels: {tier: db}}", CURRENT, "", NULL, "-pull",
         COVERAGE_PENDING},
        {"opted out by name", LOGIN, ABSENT, "", NULL, "", COVERAGE_UNWANTED, .skips = "other,pull"},
        {"opted out of all", LOGIN, CURRENT, "", NULL, "-pull", COVERAGE_PENDING, .skips = "*"},
        {"opted out of another", LOGIN, CURRENT, "pull", "pull", "", COVERAGE_DONE, .skips = "pull2"},
        {"its own credentials hold the name", "credentialsSecretRef: {name: pull}", ABSENT, "", NULL, "",
         COVERAGE_UNWANTED, .name = "containership-core"},
        {"a copy that became its credentials stays", "credentialsSecretRef: {name: pull}", CURRENT, "pull", "pull",
         "~containership[/]", COVERAGE_UNWANTED, .name = "containership-core", .skips = "*"},
    };
    check(rows, COUNT(rows));
}

Test(namespace_plan, a_faulty_registry_keeps_what_it_has_and_gets_nothing_new) {
#define BROKEN_SELECTOR LOGIN ", namespaceSelector: {matchLabels: {'a b': c}}"
    static const Case rows[] = {
        {"no credentials", "", STALE, "pull", "pull", "", COVERAGE_PENDING},
        {"no new copy", "", ABSENT, "", NULL, "", COVERAGE_PENDING},
        {"the account returns with its entry", "", CURRENT, NULL, NULL, "+containership[pull/pull]", COVERAGE_PENDING},
        {"a broken selector revokes nothing", BROKEN_SELECTOR, CURRENT, "pull", "pull", "", COVERAGE_PENDING},
        {"and selects nothing", BROKEN_SELECTOR, ABSENT, "", NULL, "", COVERAGE_UNWANTED},
        {"a sound selector still revokes", "namespaceSelector: {matchLabels: {tier: db}}", CURRENT, "", NULL, "-pull",
         COVERAGE_PENDING},
    };
    check(rows, COUNT(rows));
}

Test(namespace_plan, changes_only_its_own_entries_in_accounts) {
#define OPT_IN(names) LOGIN ", serviceAccounts: [" names "]"
    static const Case rows[] = {
        {"a user's entries keep their order", LOGIN, CURRENT, "z,a,z", NULL, "~containership[z,a,z,pull/pull]",
         COVERAGE_PENDING},
        {"ours is not doubled", LOGIN, CURRENT, "pull,a,pull", "pull", "~containership[pull,a/pull]", COVERAGE_DONE},
        {"by name", OPT_IN("default"), CURRENT, "pull", "pull", "~default[pull/pull]", COVERAGE_PENDING},
        {"all", OPT_IN("'*'"), CURRENT, "pull", "pull", "~default[pull/pull]", COVERAGE_PENDING},
        {"one that does not exist is not made", OPT_IN("chart"), CURRENT, "pull", "pull", "", COVERAGE_DONE},
        {"an account opts out", OPT_IN("'*'"), CURRENT, "pull", "pull", "", COVERAGE_DONE, .default_skips = "pull"},
        {"no longer named", LOGIN, CURRENT, "pull", "pull", "~default[a/]", COVERAGE_DONE, .default_entries = "pull,a",
         .default_added = "pull"},
        {"a user's own entry for our Secret", NULL, CURRENT, "", NULL, "-pull", .default_entries = "pull"},
        {"a user's account of the shared name", LOGIN, CURRENT, "", NULL, "", COVERAGE_DONE, .account_is_users = true},
    };
    check(rows, COUNT(rows));
}
