#include "kube/split.h"

#include "base/vec.h"
#include "support/fixture.h"

PLAIN_SUITE(split);

static int keep(void *pieces, JsonText piece, UNUSED Error *err) {
    VEC_PUSH((Strings *)pieces, arena_copy(piece.start, piece.size));
    return 0;
}

/* The items and then the metadata, joined by |; NULL if the list is refused. */
static const char *split_in_chunks(const char *text, size_t chunk) {
    AUTO(split_list_release) ListSplitter splitter = {0};
    Strings pieces = {0};
    for (size_t at = 0, size = strlen(text); at < size; at += chunk)
        if (split_list(&splitter, text + at, MIN(chunk, size - at), keep, &pieces, NULL) < 0)
            return NULL;
    VEC_PUSH(&pieces, buf_text(&splitter.metadata));
    return split_list_end(&splitter, NULL) < 0 ? NULL : strings_join(&pieces, "|");
}

Test(split, a_list_reads_alike_wherever_its_chunks_end) {
    static const struct {
        const char *why, *text, *want;
    } rows[] = {
        {"a built-in kind", "{\"kind\":\"L\",\"metadata\":{\"a\":1},\"items\":[{\"x\":1},{\"y\":\"}]\\\"\"}]}\n",
         "{\"x\":1}|{\"y\":\"}]\\\"\"}|{\"a\":1}"},
        {"items first", "{ \"items\" : [ {\"items\":[]} ] , \"n\": 12, \"metadata\": {} }", "{\"items\":[]}|{}"},
        {"null items", "{\"metadata\":{},\"items\":null}", "{}"},
        {"cut short", "{\"metadata\":{},\"items\":[{\"x\":1}", NULL},
        {"a Status, which must not read as an empty list", "{\"kind\":\"Status\",\"metadata\":{}}", NULL},
        {"a proxy's page", "<html></html>", NULL},
        {"text after the end", "{\"items\":[]}{}", NULL},
    };
    ARRAY_EACH(row, rows)
        for (size_t chunk = 1; chunk <= strlen(row->text); chunk++) {
            const char *got = split_in_chunks(row->text, chunk);
            if (got && row->want ? strcmp(got, row->want) != 0 : got != row->want)
                cr_assert_fail("%s, in chunks of %zu: %s", row->why, chunk, got ? got : "refused");
        }
}

Test(split, lines_read_alike_wherever_their_chunks_end) {
    const char *text = "{\"a\":1}\n\n{\"b\":2}\n{\"half";
    for (size_t chunk = 1, size = strlen(text); chunk <= size; chunk++) {
        AUTO(buf_release) Buf rest = {0};
        Strings lines = {0};
        for (size_t at = 0; at < size; at += chunk)
            split_lines(&rest, text + at, MIN(chunk, size - at), keep, &lines, NULL);
        cr_assert_str_eq(strings_join(&lines, "|"), "{\"a\":1}|{\"b\":2}");
    }
}

Test(split, an_endless_line_is_refused) {
    AUTO(buf_release) Buf rest = {0};
    char *megabyte = memset(arena_alloc(1 << 20), 'x', 1 << 20);
    int r = 0;
    for (int i = 0; r == 0 && i <= SPLIT_OBJECT_LIMIT >> 20; i++)
        r = split_lines(&rest, megabyte, 1 << 20, keep, NULL, NULL);
    cr_assert_eq(r, -EFBIG);
}
