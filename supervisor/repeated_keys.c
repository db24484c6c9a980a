/* Reads libyaml's nodes, which still have every key as it was written. */
#include "repeated_keys.h"

#include "base/text.h"
#include "base/vec.h"
#include <yaml.h>

typedef struct Key {
    const char *text;
    size_t line;
} Key;

static int compare_keys(const void *a, const void *b) {
    const Key *first = a, *second = b;
    int order = strcmp(first->text, second->text);
    return order != 0 ? order : (first->line > second->line) - (first->line < second->line);
}

static int check_mapping(const char *source, yaml_document_t *document, const yaml_node_t *mapping, Error *err) {
    VEC(Key) keys = {0};
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start; pair < mapping->data.mapping.pairs.top;
         pair++) {
        const yaml_node_t *key = yaml_document_get_node(document, pair->key);
        if (key->type == YAML_SCALAR_NODE && !text_equal((const char *)key->data.scalar.value, "<<"))
            VEC_PUSH(&keys, (Key){(const char *)key->data.scalar.value, key->start_mark.line + 1});
    }
    VEC_SORT(&keys, compare_keys);
    for (size_t i = 1; i < keys.count; i++)
        if (text_equal(keys.items[i - 1].text, keys.items[i].text))
            return error_set(err, -EINVAL, "%s:%zu: %s: line %zu has this key too, and would be ignored; join the two",
                             source, keys.items[i].line, keys.items[i].text, keys.items[i - 1].line);
    return 0;
}

int refuse_repeated_keys(const char *source, const char *text, size_t size, Error *err) {
    AUTO(yaml_parser_delete) yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        return error_set(err, -ENOMEM, "%s: %m", source);
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    int r = 0;
    yaml_document_t document;
    for (bool more = true; more && r == 0 && yaml_parser_load(&parser, &document); yaml_document_delete(&document)) {
        more = yaml_document_get_root_node(&document) != NULL;
        for (const yaml_node_t *node = document.nodes.start; r == 0 && node < document.nodes.top; node++)
            if (node->type == YAML_MAPPING_NODE)
                r = check_mapping(source, &document, node, err);
    }
    return r;
}
