#include "secrets.h"
#include "base/text.h"

enum { TELLTALE_SIZE = 16, SHORTEST_TELLTALE = 6 };

cJSON *secret_data_encode(const cJSON *texts) {
    cJSON *data = json_copy(texts);
    JSON_EACH(member, data)
        if (cJSON_IsString(member))
            member->valuestring = base64_encode(member->valuestring, strlen(member->valuestring));
    return data;
}

static void cut_at(const char *value, Error *err) {
    const char *quote =
        value && strlen(value) >= SHORTEST_TELLTALE ? strstr(err->text, text_cut(value, TELLTALE_SIZE)) : NULL;
    if (quote)
        error_write(err, -EINVAL, "%.*s[redacted]", (int)(quote - err->text), err->text);
}

void secret_redact(const cJSON *data, Error *err) {
    JSON_EACH(member, data) {
        const char *encoded = cJSON_IsString(member) ? member->valuestring : json_print(member);
        cut_at(encoded, err);
        cut_at(base64_decode(encoded, NULL), err);
    }
}
