/* Reading and writing YAML. The expected types are those that kubectl 1.34 gives. */
#include "base/yaml.h"
#include "samples.h"

typedef struct Reading {
    const char *yaml, *documents;
} Reading;

static cJSON *read_bytes(const char *text, size_t size) {
    cJSON *documents;
    Error err = {0};
    cr_assert_eq(yaml_parse_all("f", text, size, &documents, &err), 0, "%s: %s", text, err.text);
    return documents;
}

static cJSON *read_text(const char *text) {
    return read_bytes(exact_bytes(text, strlen(text)).start, strlen(text));
}

static void expect_refusal(const char *text, const char *start) {
    cJSON *document;
    Error err = {0};
    cr_expect_lt(yaml_parse("f", text, strlen(text), &document, &err), 0, "%s", start);
    cr_expect(text_after(err.text, start), "got <%s>, want <%s>", err.text, start);
    cr_expect_null(strstr(err.text, "secret"));
}

Test(yaml_parse, types_scalars_and_keys_as_kubectl_does) {
    ARENA_SCOPE(arena);
    static const Reading rows[] = {
        {"[y, Yes, ON, true, n, No, OFF, False, yEs, es]",
         "[[true,true,true,true,false,false,false,false,'yEs','es']]"},
        {"{a: , b: ~, c: Null, d: nULL, e: ''}", "[{'a':null,'b':null,'c':null,'d':'nULL','e':''}]"},
        {"[0644, 0o10, 0x1F, -0b11, 1_000, +5, 08, 0, -0]", "[[420,8,31,-3,1000,5,8,0,0]]"},
        {"[1e3, .5, 1.10, 1., -.5, 9223372036854775807]", "[[1000,0.5,1.1,1,-0.5,9223372036854775807]]"},
        {"[1:30, 2001-01-01, 100m, 1.2.3, _1, ._5, 0x, 1e999]",
         "[['1:30','2001-01-01','100m','1.2.3','_1','._5','0x','1e999']]"},
        {"['2', \"no\", !!str 2, ! 2, !mine 2, !!int '2', !!float 2, !!bool 'y']", "[['2','no','2','2','2',2,2,true]]"},
        {"[!!binary aABp, \"a\\0b\"]", "[['h\\u0000i','a\\u0000b']]"},
        {"{on: 1, 0x10: 2, 1.50: 3, 1e7: 4, 'on': 5}", "[{'true':1,'16':2,'1.5':3,'1e+07':4,'on':5}]"},
        {"{a: 1, b: 2, a: 3}", "[{'b':2,'a':3}]"},
    };
    ARRAY_EACH(row, rows)
        expect_json(read_text(row->yaml), row->documents, row->yaml);
}

Test(yaml_parse, expands_aliases_and_merges_in_order) {
    ARENA_SCOPE(arena);
    static const Reading rows[] = {
        {"[&a 1, *a, &a [&a 2, *a], *a, {*a : 1}]", "[[1,1,[2,2],2,{'2':1}]]"},
        {"{a: 1, <<: [{a: 2, b: 2}, {b: 3, c: 3}], c: 4}", "[{'a':2,'b':2,'c':4}]"},
        {"[{<<: &m {a: [1], b: 1}, b: 2}, *m, {'<<': 1}]", "[[{'a':[1],'b':2},{'a':[1],'b':1},{'<<':1}]]"},
    };
    ARRAY_EACH(row, rows)
        expect_json(read_text(row->yaml), row->documents, row->yaml);
    const cJSON *tree = json_first(read_text("a: &x {k: {v: 1}}\nb: *x\nc: {<<: *x}"));
    json_set_string(json_get(tree, "a"), "k.v", "changed");
    cr_expect(json_int(tree, "b.k.v", 0) == 1 && json_int(tree, "c.k.v", 0) == 1);
}

Test(yaml_parse, reads_files_as_people_save_them) {
    ARENA_SCOPE(arena);
    static const Reading rows[] = {
        {"", "[]"},
        {"# only a comment\n", "[]"},
        {"---\na: 1\n---\n# empty\n---\nb: 2\n...\n", "[{'a':1},{'b':2}]"},
        {UTF8_BOM "a: |\r\n  x\r\n  y\r\n---\r\n" UTF8_BOM "b: 2\r\n", "[{'a':'x\\ny\\n'},{'b':2}]"},
        {UTF8_BOM "{\r\n\t\"a\": \"\\ud83d\\ude00\"}\n{\"b\": 2}", "[{'a':'😀'},{'b':2}]"},
        {"{\"a\": 1} # not JSON\n---\n{\"b\": 2}", "[{'a':1},{'b':2}]"},
    };
    ARRAY_EACH(row, rows)
        expect_json(read_text(row->yaml), row->documents, row->yaml);
    expect_json(read_bytes("\xFF\xFEk\0:\0 \0\xE9\0\r\0\n\0", 14), "[{'k':'é'}]", "UTF-16, little-endian");
    expect_json(read_bytes("\xFE\xFF\0k\0:\0 \0\xE9", 10), "[{'k':'é'}]", "UTF-16, big-endian");
}

Test(yaml_parse, names_the_line_of_a_fault_and_quotes_no_value) {
    ARENA_SCOPE(arena);
    static const char *const rows[][2] = {
        {"a: 1\nb: secret: x", "f:2: mapping values are not allowed"},
        {"a:\n\tb: secret", "f:2: found character that cannot start any token; indent with spaces"},
        {"a: 1\nb: secret\xFF", "f:2: invalid leading UTF-8 octet"},
        {"a: 1\nb: *secret", "f:2: an alias names no earlier anchor"},
        {"a: &x 1\n---\nb: *x", "f:3: an alias names no earlier anchor"},
        {"&x [*x]", "f:1: an alias is inside its own anchor"},
        {"a: -.inf", "f:1: JSON has no infinity"},
        {"a: !!int secret", "f:1: the value does not fit its tag !!int"},
        {"a: !!binary '*secret'", "f:1: a !!binary value is not base64"},
        {"a: {{ secret }}", "f:1: a key must be"},
        {"~: 1", "f:1: a key must be"},
        {"<<: secret", "f:1: the value of << must be"},
        {"a: 1\n---\nb: 2", "f:3: a second document"},
    };
    ARRAY_EACH(row, rows)
        expect_refusal((*row)[0], (*row)[1]);
}

Test(yaml_parse, stops_at_its_limits) {
    ARENA_SCOPE(arena);
    const char *deepest = arena_printf("%sx%s", repeated("[", YAML_DEPTH_LIMIT), repeated("]", YAML_DEPTH_LIMIT));
    cr_expect_not_null(json_first(read_text(deepest)));
    expect_refusal(repeated("[", 20000), "f:1: nested more than 200 deep");
    expect_refusal(arena_printf("- &a %.*s\n- [*a]", (int)strlen(deepest) - 2, deepest + 1),
                   "f:2: nested more than 200 deep");
    expect_refusal(
        arena_printf("- &a [%s]\n- &b [%s]\n- [%s]", repeated("x,", 10), repeated("*a,", 100), repeated("*b,", 1000)),
        "f:3: more than 1000000 values");
    expect_refusal(arena_printf("- &a %s\n- [%s]", repeated("x", 100000), repeated("*a,", 200)),
                   "f:2: aliases expand to more than 16 MiB");
    expect_refusal(repeated("# 16 bytes long\n", YAML_SIZE_LIMIT / 16 + 1), "f is larger than the limit of 16 MiB");
}

Test(yaml_line, is_that_of_the_key_in_yaml_and_in_json) {
    ARENA_SCOPE(arena);
    static const char *const texts[] = {"# c\r\nnumber: 7\r\nlist:\r\n- x\r\n- true\r\n",
                                        "{\n\"number\": 7,\n\"list\": [\n\"x\",\ntrue]}"};
    ARRAY_EACH(text, texts) {
        const cJSON *tree = json_first(read_text(*text)), *list = json_get(tree, "list");
        cr_expect_eq(yaml_line(json_get(tree, "number")), 2);
        cr_expect_eq(yaml_line(list), 3);
        cr_expect_eq(yaml_line(cJSON_GetArrayItem(list, 1)), 5);
        cr_expect(json_equal(tree, sample_tree("{'number':7,'list':['x',true]}")));
        cr_expect_null(json_string(tree, "number"));
    }
    cr_expect_eq(yaml_line(json_new_int(7)) + yaml_line(sample_tree("true")) + yaml_line(NULL), 0);
}

Test(yaml_print, writes_blocks_with_sorted_keys) {
    ARENA_SCOPE(arena);
    expect_text(yaml_print(sample_tree("{'b':[1,{'k':'no'}],'a':'x\\ny\\n','c':{},'d':'1:30'}")),
                "a: |\n  x\n  y\nb:\n- 1\n- k: \"no\"\nc: {}\nd: \"1:30\"\n", "printed");
}

Test(yaml_print, reads_back_as_the_same_tree) {
    ARENA_SCOPE(arena);
    const char *const pieces[] = {"",
                                  " ",
                                  "\n",
                                  "\r",
                                  "\t",
                                  "a",
                                  "on",
                                  "~",
                                  "0644",
                                  "1e3",
                                  ".inf",
                                  "<<",
                                  "---",
                                  "- ",
                                  ": ",
                                  " #",
                                  "'",
                                  "\"",
                                  "\\",
                                  "*",
                                  "{",
                                  "|",
                                  "😀",
                                  "\x7F",
                                  "\xC2\x85",
                                  "\u2028",
                                  UTF8_BOM,
                                  JSON_NUL,
                                  repeated("long ", 300)};
    ARRAY_EACH(first, pieces) {
        ARRAY_EACH(second, pieces) {
            ARENA_SCOPE(scratch);
            const char *text = arena_printf("%s%s", *first, *second), *lines = arena_printf("%sx\n%s", *first, *second);
            const cJSON *tree =
                json_make("{%s: [%s, %s, 1e-7, 9007199254740993, null, []], 'z': %s}", text, text, lines, lines);
            const char *printed = yaml_print(tree);
            cr_assert(json_equal(json_first(read_text(printed)), tree), "%s became\n%s", json_print(tree), printed);
        }
    }
}

Test(yaml_parse, a_number_or_boolean_remembers_its_spelling_and_its_line) {
    ARENA_SCOPE(arena);
    const cJSON *list = json_copy(json_first(read_text("- &a 1.10\n- no\n- *a\n- '7'\n")));
    cr_expect_str_eq(json_print(list), "[1.1,false,1.1,\"7\"]");
    cr_expect_str_eq(yaml_spelling(cJSON_GetArrayItem(list, 0)), "1.10");
    cr_expect_str_eq(yaml_spelling(cJSON_GetArrayItem(list, 1)), "no");
    cr_expect_str_eq(yaml_spelling(cJSON_GetArrayItem(list, 2)), "1.10");
    cr_expect_eq(yaml_line(cJSON_GetArrayItem(list, 2)), 3);
    cr_expect_null(yaml_spelling(cJSON_GetArrayItem(list, 3)));
}
