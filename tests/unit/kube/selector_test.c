/* Label selectors in both forms. */
#include "kube/selector.h"
#include "samples.h"

PLAIN_SUITE(selector);

Test(selector, is_parsed_formatted_and_matched) {
    static const char labels[] = "{\"app\": \"web\", \"empty\": \"\", \"n\": \"5\", \"example.com/a\": \"b\"}";
    static const struct {
        const char *text, *formatted;
        bool matches;
    } rows[] = {
        {" ", "", true},
        {"app == web", "app=web", true},
        {"App=web", "App=web", false},
        {"app!=web", "app!=web", false},
        {"other!=web", "other!=web", true},
        {"empty=", "empty=", true},
        {"other=", "other=", false},
        {"n in (7, 5,5) , app", "app,n in (5,7)", true},
        {"other notin (a)", "other notin (a)", true},
        {"empty in ()", "empty in ()", true},
        {"!other,example.com/a=b", "example.com/a=b,!other", true},
        {"!empty", "!empty", false},
        {"n>4,n<6", "n<6,n>4", true},
        {"n>5", "n>5", false},
        {"app>1", "app>1", false},
    };
    JsonText text = {labels, strlen(labels)};
    ARRAY_EACH(row, rows) {
        Selector selector;
        cr_assert_eq(selector_parse(row->text, &selector, NULL), 0, "%s", row->text);
        EXPECT_TEXT(selector_format(&selector), row->formatted);
        cr_expect_eq(selector_matches(&selector, json_from(text)), row->matches, "%s", row->text);
        cr_expect_eq(selector_matches_text(&selector, text), row->matches, "%s", row->text);
    }
}

Test(selector, a_malformed_query_is_refused) {
    static const char *const rows[][2] = {
        {"a,", "a label key at the end"}, {"a in b", "expected '('"}, {"a in (b", "',' or ')'"}, {"a b", "an operator"},
        {"!a=b", "an operator"},          {"a>x", "whole number"},    {"a=-b", "label value"},   {"a/b/c", "label key"},
    };
    ARRAY_EACH(row, rows) {
        Error err;
        expect_refusal(selector_parse((*row)[0], &(Selector){0}, &err), &err, (*row)[1]);
    }
}

Test(selector, a_label_selector_becomes_its_query) {
    Selector selector;
    const cJSON *tree = sample_tree("{matchLabels: {b: x}, matchExpressions: [{key: c, operator: DoesNotExist},"
                                    " {key: a, operator: NotIn, values: [q, p]}]}");
    cr_assert_eq(selector_from_json(tree, &selector, NULL), 0);
    EXPECT_TEXT(selector_format(&selector), "a notin (p,q),b=x,!c");
    cr_assert_eq(selector_from_json(NULL, &selector, NULL), 0);
    cr_expect(selector_matches(&selector, NULL));
}

Test(selector, a_malformed_label_selector_never_selects_everything) {
    static const char *const rows[][2] = {
        {"app=web", "a map matchLabels"},
        {"{matchLabels: [a]}", "a map matchLabels"},
        {"{matchLabels: {a: 1}}", "in quotes"},
        {"{matchLabels: {a: 'b,c'}}", "label value"},
        {"{matchExpressions: [{key: a, operator: in}]}", "matchExpressions[0]: \"in\" is not an operator"},
        {"{matchExpressions: [{key: a, operator: In}]}", "at least one"},
        {"{matchExpressions: [{key: a, operator: In, values: [b, 1]}]}", "list of strings"},
        {"{matchExpressions: [{key: a, operator: Exists, values: [b]}]}", "no values"},
    };
    ARRAY_EACH(row, rows) {
        Error err;
        expect_refusal(selector_from_json(sample_tree((*row)[0]), &(Selector){0}, &err), &err, (*row)[1]);
    }
}
