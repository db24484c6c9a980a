/* Parsing, printing and templates. */
#include "samples.h"
#include <math.h>
#include <signal.h>

Test(json_parse, keeps_values_that_cjson_would_change) {
    ARENA_SCOPE(arena);
    static const char *const rows[] = {"1000000000000000",
                                       "8000000000000001",
                                       "9007199254740993",
                                       "-9223372036854775808",
                                       "123456789012345678901234567890",
                                       "0.1",
                                       "0.30000000000000004",
                                       "1e999",
                                       "'x\\u0000y'",
                                       "{'k\\u0000a':1,'k\\u0000b':2}",
                                       "{'app':1,'App':2}",
                                       "'\\u001f\\n\\'\\\\é'"};
    ARRAY_EACH(row, rows) {
        const cJSON *tree = sample_tree(*row);
        expect_json(json_copy(tree), *row, *row);
        cr_expect(json_equal(tree, json_copy(tree)), "%s", *row);
    }
    cr_expect_eq(json_int(sample_tree("9007199254740993"), "", 0), INT64_C(9007199254740993));
}

Test(json_parse, reads_other_spellings_as_the_api_server_does) {
    ARENA_SCOPE(arena);
    static const char *const rows[][2] = {{"1e15", "1000000000000000"},
                                          {"2.0", "2"},
                                          {"'\\ud83d\\ude00'", "'😀'"},
                                          {"'\\ud83d\\u0041'", "'\uFFFDA'"},
                                          {"{'a':1,'b':2,'a':3}", "{'b':2,'a':3}"},
                                          {UTF8_BOM " [ 1 ,\r\n2 ]\n", "[1,2]"},
                                          {"'a\xFF'", "'a\uFFFD'"}};
    ARRAY_EACH(row, rows)
        expect_json(sample_tree((*row)[0]), (*row)[1], (*row)[0]);
}

Test(json_parse, keeps_the_last_of_repeated_keys_in_a_large_object) {
    ARENA_SCOPE(arena);
    Strings members = {0};
    for (int i = 0; i < 3000; i++)
        VEC_PUSH(&members, arena_printf("'k%d':%d", i % 1000, i));
    const cJSON *tree = sample_tree(arena_printf("{%s}", strings_join(&members, ",")));
    cr_expect_eq(cJSON_GetArraySize(tree), 1000);
    cr_expect_eq(json_int(tree, "k7", 0), 2007);
}

Test(json_parse, refuses_what_is_not_one_value) {
    ARENA_SCOPE(arena);
    static const char *const rows[] = {"",  "{} x", "{}{}", "[1,]", "{'a':1,}", "{a:1}",  "01", "1.",
                                       "-", "1e",   "+1",   "nul",  "'\\x'",    "'a\nb'", "%s", "[%d]"};
    ARRAY_EACH(row, rows)
        cr_expect_null(json_from(sample_text(*row)), "%s", *row);
    cr_expect_null(json_from((JsonText){"{}\0x", 4}));
    cr_expect_null(json_from((JsonText){0}));
}

Test(json_parse, gives_the_place_of_a_fault_and_none_of_the_text) {
    ARENA_SCOPE(arena);
    JsonText text = sample_text("{\n 'token': secret}");
    cJSON *tree;
    Error err = {0};
    cr_expect_eq(json_parse(text.start, text.size, &tree, &err), -EBADMSG);
    cr_expect_str_eq(err.text, "malformed JSON at line 2, column 11");
}

Test(json_parse, stops_at_its_depth_limit) {
    ARENA_SCOPE(arena);
    const char *deepest = arena_printf("%s%s", repeated("[", JSON_DEPTH_LIMIT), repeated("]", JSON_DEPTH_LIMIT));
    expect_json(json_copy(sample_tree(deepest)), deepest, "at the limit");
    cr_expect_null(json_from(sample_text(arena_printf("[%s]", deepest))));
}

Test(json_print, sorts_indents_and_always_gives_json) {
    ARENA_SCOPE(arena);
    const cJSON *tree = sample_tree("{'b':[1,{}],'a':{'z':null,'y':false}}");
    expect_text(json_print_sorted(tree), "{\"a\":{\"y\":false,\"z\":null},\"b\":[1,{}]}", "sorted");
    expect_text(json_print_pretty(json_make("{'b':[1,{}]}")), "{\n  \"b\": [\n    1,\n    {}\n  ]\n}", "pretty");
    expect_json(cJSON_CreateNumber(INFINITY), "null", "infinity");
    expect_text(json_print(NULL), "null", "no tree");
}

Test(json_make, keeps_arguments_as_text) {
    ARENA_SCOPE(arena);
    const char *text = "\"}, 'x': %s \\u0041\n";
    const char *printed = json_print(json_make("{%s: %s}", text, text));
    const cJSON *tree = json_from((JsonText){printed, strlen(printed)});
    expect_text(json_member_string(tree, text), text, "key and value");
    cr_expect_eq(cJSON_GetArraySize(tree), 1);
}

Test(json_make, fills_each_kind_of_placeholder_and_leaves_out_nulls) {
    ARENA_SCOPE(arena);
    const char *volatile none = NULL;
    cJSON *inner = json_make("{\"a\": 'b\\n\"100%%'}");
    const cJSON *tree = json_make("{'gone': %s, %s: 1, 'list': [%d, %s, %lld, %c, %p, %p]}", none, none, -1, none,
                                  (long long)INT64_MAX, true, (void *)inner, NULL);
    json_set_string(inner, "a", "changed after the copy");
    expect_json(tree, "{'list':[-1,9223372036854775807,true,{'a':'b\\n\\'100%'}]}", "filled");
}

Test(json_make, aborts_on_a_malformed_template, .signal = SIGABRT) {
    ARENA_SCOPE(arena);
    close(STDERR_FILENO);
    json_make("{'a': }");
}
