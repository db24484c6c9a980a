/* Our YAML reader gives the same JSON as kubectl, on every file of the project and of the outside data. */
#include "base/file.h"
#include "base/text.h"
#include "base/yaml.h"
#include "support/harness.h"
#include "support/paths.h"

CLUSTER_SUITE(yaml_like_kubectl);

static bool all_are_single_objects(const cJSON *documents) {
    JSON_EACH(document, documents)
        if (!json_string(document, "kind") || !json_string(document, "apiVersion") || json_get(document, "items"))
            return false;
    return true;
}

/* kubectl reads only objects, and unpacks lists. So each other document becomes a field of one. */
static const char *wrap(const char *text) {
    static const char head[] = "apiVersion: example.test/v1\nkind: Wrapper\ndocument:\n";
    AUTO(buf_release) Buf wrapped = {0};
    buf_printf(&wrapped, "%s", head);
    Strings lines = strings_split(text, '\n');
    VEC_EACH(line, &lines) {
        if (text_after(*line, "---"))
            buf_printf(&wrapped, "---\n%s", head);
        else
            buf_printf(&wrapped, "  %s\n", *line);
    }
    return test_file("wrapped.yaml", "%s", buf_text(&wrapped));
}

static cJSON *read_documents(const char *path) {
    cJSON *documents;
    Error err;
    cr_assert_eq(yaml_read_file(path, &documents, &err), 0, "%s", err.text);
    return documents;
}

static void compare(const char *path) {
    const char *input = path;
    if (!all_are_single_objects(read_documents(path))) {
        char *text;
        cr_assert_eq(file_read(path, YAML_SIZE_LIMIT, &text, NULL, NULL), 0);
        input = wrap(text);
    }
    const char *theirs =
        kubectl("patch", "--local", "--type=merge", "--patch={}", "--output=json", "--filename", input);
    JSON_EACH(ours, read_documents(input)) {
        size_t size = scan_value_size(theirs, strlen(theirs));
        cJSON *object = json_from((JsonText){theirs, size});
        cr_assert(json_equal(ours, object), "%s:%u: kubectl reads %s", path, yaml_line(ours),
                  json_print(object ? json_diff(ours, object) : cJSON_CreateNull()));
        theirs += size;
    }
    cr_assert_str_empty(text_trim(theirs), "%s: kubectl reads more documents", path);
}

static void compare_all(const char *folder) {
    const char *found = process_output(
        process_start("find", ARGS(folder, "-type", "f", "(", "-name", "*.yaml", "-o", "-name", "*.json", ")"), NULL));
    Strings paths = strings_split(text_trim(found), '\n');
    cr_assert_gt(paths.count, 0, "%s holds no manifest", folder);
    VEC_EACH(path, &paths)
        compare(*path);
}

Test(yaml_like_kubectl, on_our_manifests) {
    compare_all(SOURCE_DIR "/manifests");
}

Test(yaml_like_kubectl, on_the_outside_data) {
    compare_all(shared_path("data"));
}
