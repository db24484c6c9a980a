#include "workload/corefile.h"

#include "base/buf.h"
#include "base/text.h"

#define SPACE " \t"

typedef struct Parser {
    Directives *levels[COREFILE_DEPTH_LIMIT + 1];
    size_t depth;
} Parser;

/* The end of the word at `start`, or NULL if a quote stays open. Only a quoted part may hold a line break. */
static const char *word_end(const char *start) {
    bool quoted = false;
    const char *c = start;
    for (; *c && (quoted || !strchr(SPACE "\n#", *c)); c++) {
        if (quoted && *c == '\\' && c[1])
            c++;
        else if (*c == '"' && (quoted || c == start))
            quoted = !quoted;
    }
    return quoted ? NULL : c;
}

/* Returns the end of the line, or NULL. */
static const char *split_line(const char *start, Directive *line) {
    const char *at = start + strspn(start, SPACE), *last = at;
    line->indent = arena_copy(start, (size_t)(at - start));
    while (*at && !strchr("\n#", *at)) {
        last = word_end(at);
        if (!last)
            return NULL;
        VEC_PUSH(&line->words, arena_copy(at, (size_t)(last - at)));
        at = last + strspn(last, SPACE);
    }
    const char *end = strchrnul(at, '\n');
    line->comment = *at == '#' ? arena_copy(last, (size_t)(end - last)) : NULL;
    line->source = arena_copy(start, (size_t)(end - start));
    return end;
}

static Directive *begin_directive(const Parser *parser, const Directive *line) {
    Directive *directive = arena_alloc(sizeof *directive);
    directive->indent = line->indent;
    VEC_PUSH(parser->levels[parser->depth], directive);
    return directive;
}

/* A brace on a line of its own opens the block of the line before. */
static Directive *block_owner(const Parser *parser) {
    const Directives *level = parser->levels[parser->depth];
    for (size_t i = level->count; i-- > 0;)
        if (level->items[i]->words.count > 0)
            return level->items[i]->has_block ? NULL : level->items[i];
    return NULL;
}

static int take_line(Parser *parser, const Directive *line, Error *err) {
    Directive *current = NULL, *first = NULL;
    size_t pieces = 0;
    VEC_EACH(word, &line->words) {
        if (text_equal(*word, "}")) {
            if (parser->depth == 0)
                return error_set(err, -EINVAL, "a } closes no block");
            const Directives *outer = parser->levels[--parser->depth];
            VEC_EACH(owner, outer)
                if (&(*owner)->block == parser->levels[parser->depth + 1] && line->words.count == 1) {
                    (*owner)->closing = line->source;
                    return 0;
                }
            current = NULL;
            pieces += 2;
        } else if (text_equal(*word, "{")) {
            Directive *owner = current ? current : block_owner(parser);
            if (!owner || parser->depth == COREFILE_DEPTH_LIMIT)
                return error_set(err, -EINVAL, "a { follows no name, or is nested more than %d deep",
                                 COREFILE_DEPTH_LIMIT);
            pieces += current ? 0 : 2;
            owner->has_block = true;
            owner->source = NULL;
            parser->levels[++parser->depth] = &owner->block;
            current = NULL;
        } else {
            if (!current) {
                current = begin_directive(parser, line);
                first = first ? first : current;
                pieces++;
            }
            VEC_PUSH(&current->words, *word);
        }
    }
    if (!first && (line->comment || line->words.count == 0))
        first = begin_directive(parser, line);
    if (first) {
        first->comment = line->comment;
        first->source = pieces <= 1 ? line->source : NULL;
    }
    return 0;
}

int corefile_parse(const char *text, Corefile *out, Error *err) {
    if (strlen(text) > COREFILE_SIZE_LIMIT)
        return error_set(err, -EFBIG, "the Corefile is longer than %d bytes", COREFILE_SIZE_LIMIT);
    *out = (Corefile){.bom = text_after(text, UTF8_BOM) != NULL,
                      .crlf = strstr(text, "\r\n") != NULL,
                      .unfinished_line = *text && !text_ends_with(text, "\n")};
    Parser parser = {.levels = {&out->blocks}};
    const char *at = text_replace(out->bom ? text + strlen(UTF8_BOM) : text, "\r\n", "\n");
    for (unsigned number = 1; *at; number++) {
        Directive line = {0};
        const char *end = split_line(at, &line);
        if (!end)
            return error_set(err, -EINVAL, "Corefile line %u: a quote is not closed", number);
        if (strchr(line.source, '\r'))
            return error_set(err, -EINVAL, "Corefile line %u: a carriage return is not at its end; remove it", number);
        if (take_line(&parser, &line, err) < 0)
            return error_wrap(err, -EINVAL, "Corefile line %u", number);
        at = *end ? end + 1 : end;
    }
    return parser.depth == 0 ? 0 : error_set(err, -EINVAL, "the Corefile ends inside a block");
}

static void print_block(Buf *out, const Directives *block) {
    VEC_EACH(each, block) {
        const Directive *line = *each;
        if (line->source)
            buf_printf(out, "%s\n", line->source);
        else
            buf_printf(out, "%s%s%s%s\n", line->indent, strings_join(&line->words, " "), line->has_block ? " {" : "",
                       text_or(line->comment, ""));
        if (!line->has_block)
            continue;
        print_block(out, &line->block);
        buf_printf(out, "%s\n", line->closing ? line->closing : arena_printf("%s}", line->indent));
    }
}

const char *corefile_print(const Corefile *corefile) {
    AUTO(buf_release) Buf out = {0};
    buf_puts(&out, corefile->bom ? UTF8_BOM : "");
    print_block(&out, &corefile->blocks);
    const char *text = arena_copy(buf_text(&out), out.size - (corefile->unfinished_line && corefile->blocks.count > 0));
    return corefile->crlf ? text_replace(text, "\n", "\r\n") : text;
}
