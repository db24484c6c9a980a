/* Reading, changing and comparing trees. */
#include "samples.h"

Test(json_get, treats_null_and_the_wrong_type_as_absent) {
    ARENA_SCOPE(arena);
    const cJSON *tree = sample_tree("{'a':{'s':'x','n':0,'f':1.5,'b':false,'z':null,'big':1e30},'a.s':'dot','l':['p',1,"
                                    "'q'],'o':[{'k':'1'},{'k':'2'}]}");
    expect_text(json_string(tree, "a.s"), "x", "a path");
    expect_text(json_member_string(tree, "a.s"), "dot", "a key with a dot");
    cr_expect(!json_get(tree, "A") && !json_get(tree, "a.z") && !json_get(tree, "a.s.x") && !json_get(NULL, "a") &&
              !json_string(tree, "a.n"));
    cr_expect_eq(json_int(tree, "a.n", 7), 0);
    cr_expect(json_int(tree, "a.f", 7) == 7 && json_int(tree, "a.s", 7) == 7 && json_int(tree, "a.big", 7) == 7);
    cr_expect(!json_bool(tree, "a.b", true) && json_bool(tree, "a.n", true));
    Strings strings = json_strings(tree, "l");
    expect_json(json_new_strings(&strings), "['p','q']", "strings");
    expect_json(json_find(json_get(tree, "o"), "k", "2"), "{'k':'2'}", "found");
    cr_expect_null(json_find(json_get(tree, "o"), "missing", ""));
}

Test(json_set, replaces_in_place_makes_paths_and_removes) {
    ARENA_SCOPE(arena);
    cJSON *tree = sample_tree("{'a':null,'b':{'c':'old'},'d':1}");
    const cJSON *old = json_get(tree, "b");
    json_set_string(tree, "a.x.y", "new");
    json_set(tree, "b", json_new_int(2));
    json_set(tree, "d", json_new_int(3));
    json_set(tree, "no.such.path", NULL);
    cJSON_AddItemToArray(json_ensure_array(tree, "D"), json_new_int(4));
    json_set_member(json_ensure_object(tree, "a.x"), "p.q", json_new_int(5));
    expect_json(tree, "{'a':{'x':{'y':'new','p.q':5}},'b':2,'d':3,'D':[4]}", "set");
    expect_json(old, "{'c':'old'}", "what was replaced");
    json_set_string(tree, "a", NULL);
    json_set_member(tree, "D", NULL);
    json_set_string(tree, "e", "");
    expect_json(tree, "{'b':2,'d':3,'e':''}", "removed");
}

Test(json_compare, tells_equal_from_contained) {
    ARENA_SCOPE(arena);
    static const struct {
        const char *whole, *part;
        bool equal, contains;
    } rows[] = {
        {"{'a':1,'b':[2]}", "{'b':[2.0],'a':1}", true, true},
        {"{'a':1,'b':2}", "{'a':1}", false, true},
        {"{'a':1}", "{'A':1}", false, false},
        {"{'a':1}", "{'a':null,'b':{},'c':[]}", false, true},
        {"{'a':1}", "{'a':{}}", false, false},
        {"[{'a':1,'b':2}]", "[{'a':1}]", false, true},
        {"[1,2]", "[1]", false, false},
        {"[1,2]", "[2,1]", false, false},
        {"9007199254740993", "9007199254740992", false, false},
        {"1000000000000000000", "1e18", true, true},
        {"'x\\u0000a'", "'x\\u0000b'", false, false},
        {"true", "false", false, false},
        {"1", "'1'", false, false},
    };
    ARRAY_EACH(row, rows) {
        const cJSON *whole = sample_tree(row->whole), *part = sample_tree(row->part);
        cr_expect(json_equal(whole, part) == row->equal && json_equal(part, whole) == row->equal, "%s, %s", row->whole,
                  row->part);
        cr_expect_eq(json_contains(whole, part), row->contains, "%s, %s", row->whole, row->part);
    }
    cr_expect(json_equal(NULL, NULL));
}

Test(json_compare, finishes_on_deep_objects) {
    ARENA_SCOPE(arena);
    const cJSON *tree = sample_tree(arena_printf("%s1%s", repeated("{'a':", 500), repeated("}", 500)));
    cr_expect(json_equal(tree, json_copy(tree)));
    cr_expect_null(json_diff(tree, json_copy(tree)));
}

Test(json_diff, gives_the_merge_patch_between_two_objects) {
    ARENA_SCOPE(arena);
    static const struct {
        const char *from, *to, *patch;
    } rows[] = {
        {"{'a':1,'b':2}", "{'b':2,'a':1}", NULL},
        {"{'a':1,'b':2}", "{'b':3,'c':4}", "{'b':3,'c':4,'a':null}"},
        {"{'a':{'x.y':1,'z':2}}", "{'a':{'z':2}}", "{'a':{'x.y':null}}"},
        {"{'a':[1,2]}", "{'a':[1]}", "{'a':[1]}"},
        {"{'a':1}", "{'a':{'b':{}}}", "{'a':{'b':{}}}"},
    };
    ARRAY_EACH(row, rows) {
        cJSON *from = sample_tree(row->from);
        const cJSON *to = sample_tree(row->to), *patch = json_diff(from, to);
        expect_json(patch, row->patch, row->to);
        json_merge(from, patch);
        cr_expect(json_equal(from, to), "%s", row->to);
    }
}

Test(json_merge, drops_nulls_inside_a_new_object) {
    ARENA_SCOPE(arena);
    cJSON *target = cJSON_CreateObject();
    json_merge(target, sample_tree("{'a':{'b':null,'c':[null]}}"));
    expect_json(target, "{'a':{'c':[null]}}", "merged");
}

Test(json_pointer, escapes_tildes_and_slashes) {
    ARENA_SCOPE(arena);
    expect_text(json_pointer_escape("a/~1"), "a~1~01", "escaped");
}
