/* What the tests of cloudsyncd's decisions share. */
#pragma once

#include "base/text.h"
#include "base/yaml.h"
#include "support/fixture.h"
#include "support/objects.h"

static inline JsonText as_text(const cJSON *value) {
    const char *printed = json_print(value);
    return (JsonText){printed, strlen(printed)};
}

/* NULL is no text. */
static inline void expect_holds(const char *text, const char *part) {
    cr_expect(text && strstr(text, part), "<%s> lacks <%s>", text_or(text, ""), part);
}
