/* A selector, in either form, means the same after a format and a parse. */
#include "kube/selector.h"
#include "fuzz.h"

void fuzz_one(const char *text, size_t size) {
    static const char labels[] = "{\"app\":\"web\",\"tier\":\"\",\"n\":\"7\"}";
    JsonText label_text = {labels, sizeof labels - 1};
    cJSON *tree = json_from((JsonText){text, size});
    Selector selector, again;
    if ((cJSON_IsObject(tree) ? selector_from_json(tree, &selector, NULL) : selector_parse(text, &selector, NULL)) < 0)
        return;
    HOLDS(selector_parse(selector_format(&selector), &again, NULL) == 0);
    HOLDS(again.count == selector.count);
    HOLDS(selector_matches(&selector, json_from(label_text)) == selector_matches_text(&again, label_text));
}
