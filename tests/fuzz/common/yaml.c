/* What the YAML reader accepts is printed as valid JSON, and that as YAML which reads back the same. */
#include "base/yaml.h"
#include "fuzz.h"

void fuzz_one(const char *text, size_t size) {
    cJSON *documents, *as_json, *again;
    if (yaml_parse_all("input", unterminated(text, size), size, &documents, NULL) < 0)
        return;
    JSON_EACH(document, documents) {
        const char *json = json_print(document);
        HOLDS(json_parse(json, strlen(json), &as_json, NULL) == 0);
        const char *printed = yaml_print(as_json);
        HOLDS(yaml_parse("printed", printed, strlen(printed), &again, NULL) == 0);
        HOLDS(json_equal(as_json, again));
    }
}
