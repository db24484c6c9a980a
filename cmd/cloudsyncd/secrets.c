#include "secrets.h"
#include "base/text.h"

cJSON *secret_data_encode(const cJSON *texts) {
    cJSON *data = json_copy(texts);
    JSON_EACH(member, data)
        if (cJSON_IsString(member))
            member->valuestring = base64_encode(member->valuestring, strlen(member->valuestring));
    return data;
}
