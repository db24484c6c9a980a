/* Writes trees as YAML through libyaml's emitter, which quotes what the syntax demands. This file adds the quotes that
 * keep a string from reading back as another type, for kubectl and for other readers of YAML 1.1. */
#include "base/yaml.h"

#include "base/text.h"
#include "base/yaml_scalar.h"
#include <ctype.h>
#include <yaml.h>

static int append_output(void *out, unsigned char *bytes, size_t size) {
    buf_append(out, bytes, size);
    return 1;
}

/* The events are in order and their text is valid, so only a lack of memory can fail. */
static void emit(yaml_emitter_t *emitter, yaml_event_t *event, int initialized) {
    if (!initialized || !yaml_emitter_emit(emitter, event))
        abort();
}

static void emit_scalar(yaml_emitter_t *emitter, const char *bytes, size_t size, yaml_scalar_style_t style) {
    yaml_event_t event;
    emit(emitter, &event,
         yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)bytes, (int)size, true, true, style));
}

static bool looks_like_a_date_or_base_60(const char *text) {
    return isdigit((unsigned char)text[*text == '-' || *text == '+']) && strpbrk(text, "-:") &&
           !text[strspn(text, "0123456789+-:._ TtZ")];
}

static yaml_scalar_style_t style_for(const char *text) {
    /* Outside double quotes, a reader would fold these line breaks or turn them into \n. */
    if (strchr(text, '\r') || strstr(text, "\xC2\x85") || strstr(text, "\u2028") || strstr(text, "\u2029"))
        return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    if (strchr(text, '\n'))
        return YAML_LITERAL_SCALAR_STYLE;
    bool misread = !cJSON_IsString(yaml_plain_value(text)) || text_equal(text, "<<") || text_equal(text, "=") ||
                   looks_like_a_date_or_base_60(text);
    return misread ? YAML_DOUBLE_QUOTED_SCALAR_STYLE : YAML_PLAIN_SCALAR_STYLE;
}

static void emit_string(yaml_emitter_t *emitter, const char *text) {
    AUTO(buf_release) Buf bytes = {0};
    const char *rest = text;
    for (const char *nul; (nul = strstr(rest, JSON_NUL)); rest = nul + strlen(JSON_NUL)) {
        buf_puts(&bytes, text_cut(arena_copy(rest, (size_t)(nul - rest)), SIZE_MAX));
        buf_append(&bytes, "", 1);
    }
    buf_puts(&bytes, text_cut(rest, SIZE_MAX));
    emit_scalar(emitter, bytes.data, bytes.size, style_for(text));
}

static void emit_value(yaml_emitter_t *emitter, const cJSON *value) {
    yaml_event_t event;
    if (cJSON_IsObject(value)) {
        emit(emitter, &event, yaml_mapping_start_event_initialize(&event, NULL, NULL, true, YAML_BLOCK_MAPPING_STYLE));
        JsonNodes members = json_sorted_members(value);
        VEC_EACH(member, &members) {
            emit_string(emitter, (*member)->string);
            emit_value(emitter, *member);
        }
        emit(emitter, &event, yaml_mapping_end_event_initialize(&event));
    } else if (cJSON_IsArray(value)) {
        emit(emitter, &event,
             yaml_sequence_start_event_initialize(&event, NULL, NULL, true, YAML_BLOCK_SEQUENCE_STYLE));
        JSON_EACH(element, value)
            emit_value(emitter, element);
        emit(emitter, &event, yaml_sequence_end_event_initialize(&event));
    } else if (cJSON_IsString(value)) {
        emit_string(emitter, value->valuestring);
    } else {
        const char *text = json_print(value);
        emit_scalar(emitter, text, strlen(text), YAML_PLAIN_SCALAR_STYLE);
    }
}

char *yaml_print(const cJSON *value) {
    AUTO(buf_release) Buf out = {0};
    AUTO(yaml_emitter_delete) yaml_emitter_t emitter;
    if (!yaml_emitter_initialize(&emitter))
        abort();
    yaml_emitter_set_output(&emitter, append_output, &out);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    yaml_event_t event;
    emit(&emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING));
    emit(&emitter, &event, yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true));
    emit_value(&emitter, value);
    emit(&emitter, &event, yaml_document_end_event_initialize(&event, true));
    /* Ending the document flushes it. Ending the stream would only add "..." after some block scalars. */
    return arena_copy(out.data, out.size);
}
