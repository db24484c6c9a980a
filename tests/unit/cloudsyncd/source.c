/* Reading a folder. */
#include "source/source.h"
#include "base/file.h"
#include "samples.h"
#include "source/files.h"
#include <sys/stat.h>

PLAIN_SUITE(folder);

static int list(int kind, Listing *listing, Error *err) {
    Source source = source_folder(test_path("source"));
    return source.list(&source, NULL, &sync_kinds[kind], listing, err);
}

static Listing list_text(int kind, const char *text) {
    cr_assert_eq(file_make_folder(test_path("source"), 0700, NULL), 0);
    test_file("source/a.yaml", "%s", text);
    Listing listing;
    Error err;
    cr_assert_eq(list(kind, &listing, &err), 0, "%s", err.text);
    return listing;
}

Test(folder, every_ordinary_spelling_gives_the_same_item) {
    static const char *const texts[] = {
        "kind: Registry\nmetadata: {name: r}\nspec: {credentials: {username: no, password: 0123}}\n",
        UTF8_BOM "# mine\r\n---\r\nkind: registry\r\nspec:\r\n  id: r\r\n  email:\r\n  credentials:\r\n"
                 "    username: 'no'\r\n    password: \"0123\"\r\n---\r\nkind: User\r\nspec: {id: u}\r\n...\r\n",
        "[{\"kind\": \"Registry\", \"spec\": {\"id\": \"r\", \"owner\": \"\", \"authToken\": {\"token\": \"t\"},"
        " \"credentials\": {\"password\": \"0123\", \"username\": \"no\"}}}]",
        "apiVersion: v1\nkind: List\nitems:\n- &r {apiVersion: containership.io/v3, kind: Registry, status: {},"
        " metadata: {name: r, uid: x}, spec: {id: r, credentials: {username: no, password: '0123'}}}\n- *r\n",
    };
    ARRAY_EACH(text, texts) {
        Listing listing = list_text(SYNC_REGISTRIES, *text);
        cr_assert(listing.problems.count == 0 && listing.items.count == 1, "%s", strings_join(&listing.problems, "; "));
        cr_expect_str_eq(
            json_print_sorted(json_make("[%p, %p]", listing.items.items->spec, listing.items.items->credentials)),
            "[{\"id\":\"r\"},{\"password\":\"0123\",\"username\":\"no\"}]");
    }
}

Test(folder, what_is_not_understood_is_a_problem_with_its_file_and_line) {
    static const struct {
        int kind;
        const char *text, *problem;
    } rows[] = {
        {SYNC_USERS, "", "a.yaml:1: the file is empty"},
        {SYNC_USERS, "spec: {id: u}\nkind: Usr\n", "a.yaml:2: kind must be"},
        {SYNC_USERS, "just words\n", "a.yaml:1: kind must be"},
        {SYNC_USERS, "kind: User\nid: u\n", "a.yaml:2: this does not belong"},
        {SYNC_USERS, "kind: User\nmetadata: {name: u}\n", "spec is missing"},
        {SYNC_USERS, "kind: User\nspec: {name: U}\n", "a.yaml:2: it has no id"},
        {SYNC_USERS, "kind: User\nspec: {id: U_1}\n", "cannot name an object"},
        {SYNC_USERS, "kind: User\nmetadata: {name: v}\nspec: {id: u}\n", "a.yaml:2: metadata.name and spec.id differ"},
        {SYNC_USERS, "kind: User\nspec:\n  id: u\n  ssh_keys: key\n", "a.yaml:4: ssh_keys: it must be a list"},
        {SYNC_USERS, "kind: User\nspec: {id: u}\n---\nkind: User\nspec: {id: u, name: U}\n", "is also used at"},
        {SYNC_REGISTRIES, "kind: Registry\nspec: {id: r, credentials: {password:hunter2}}\n", "a.yaml:2: "},
        {SYNC_REGISTRIES, "kind: Registry\nspec: {id: r, credentials: {a: hunter2}, credentialsSecretRef: {name: s}}",
         "keep one"},
        {SYNC_PLUGINS, "kind: Plugin\nspec:\n  id: p\n  manifest: []\n",
         "a.yaml:4: a Plugin has no field \"manifest\""},
        {SYNC_PLUGINS, "kind: Plugin\nspec:\n  id: p\n  manifests:\n  - - {kind: Pod}\n", "a.yaml:5: manifests[0]: "},
        {SYNC_PLUGINS, "kind: Plugin\nspec: {id: p, jobs: {pre-apply: []}}\n", "pre_apply and post_apply"},
        {SYNC_PLUGINS, "kind: Plugin\nspec: {id: p, jobs: {pre_apply: [{metadata: {name: j}}]}}\n",
         "activeDeadlineSeconds"},
        {SYNC_PLUGINS, "{\"kind\": \"Plugin\", \"spec\": {\"id\": \"p\", \"version\": 1.10}}", "put it in quotes"},
    };
    ARRAY_EACH(row, rows) {
        Listing listing = list_text(row->kind, row->text);
        const char *problems = strings_join(&listing.problems, "; ");
        expect_holds(problems, row->problem);
        cr_expect(listing.items.count == 0 && !strstr(problems, "hunter2"), "%s", row->text);
    }
}

Test(folder, a_mounted_config_map_is_read_once_and_a_loop_ends) {
    cr_assert_eq(file_make_folder(test_path("source/..2024"), 0700, NULL), 0);
    test_file("source/..2024/users.YML", "kind: User\nspec: {id: u}\n");
    test_file("source/README.md", "not: [a source");
    cr_assert_eq(symlink("..2024", test_path("source/..data")), 0);
    cr_assert_eq(symlink("..data/users.YML", test_path("source/users.YML")), 0);
    cr_assert_eq(symlink(".", test_path("source/loop")), 0);
    Strings paths;
    cr_assert_eq(files_find(test_path("source"), &paths, NULL), 0);
    cr_expect_str_eq(strings_join(&paths, " "), test_path("source/users.YML"));

    Error err;
    cr_assert_eq(mkfifo(test_path("source/pipe.yaml"), 0600), 0);
    cr_expect_eq(files_find(test_path("source"), &paths, &err), -EINVAL);
    cr_assert_eq(symlink("nowhere", test_path("source/checkout")), 0);
    cr_expect_eq(files_find(test_path("source"), &paths, &err), -ENOENT);
}

Test(folder, input_past_a_limit_is_refused) {
    const char *name = hex_encode(arena_alloc(ITEM_SIZE_LIMIT), ITEM_SIZE_LIMIT);
    Listing listing = list_text(SYNC_USERS, arena_printf("kind: User\nspec: {id: u, name: x%s}\n", name));
    expect_holds(strings_join(&listing.problems, ""), "limit of 256 KiB");
    Error err;
    cr_assert_eq(truncate(test_path("source/a.yaml"), YAML_SIZE_LIMIT + 1), 0);
    cr_assert_eq(list(SYNC_USERS, &listing, &err), 0);
    expect_holds(strings_join(&listing.problems, ""), "a.yaml is larger than the limit");
    cr_assert_eq(truncate(test_path("source/a.yaml"), FOLDER_SIZE_LIMIT + 1), 0);
    cr_expect_eq(list(SYNC_USERS, &listing, &err), -EFBIG);
}

Test(folder, content_is_given_only_for_the_version_that_was_asked_for) {
    Listing listing = list_text(SYNC_PLUGINS, "kind: Plugin\nspec: {id: p, version: 2, manifests: []}\n");
    Source source = source_folder(test_path("source"));
    const char *digest = listing.items.items->content;
    cJSON *content;
    cr_expect_eq(source.content(&source, NULL, &(ContentRequest){"p", "1", "", digest}, &content, NULL), -EAGAIN);
    cr_expect_eq(source.content(&source, NULL, &(ContentRequest){"p", "2", "", "old"}, &content, NULL), -EAGAIN);
    cr_expect_eq(source.content(&source, NULL, &(ContentRequest){"q", "2", "", digest}, &content, NULL), -ENOENT);
    cr_assert_eq(source.content(&source, NULL, &(ContentRequest){"p", "2", "", digest}, &content, NULL), 0);
    cr_expect_str_eq(json_print(content), "{\"manifests\":[]}");
}
