/* The format wants each family's lines together, under one HELP and one TYPE, so texts cannot just be joined. */
#include "exposition.h"

#include "base/text.h"

static const char *leading_name(const char *text) {
    return arena_copy(text, strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:"));
}

static Family *family_named(Exposition *exposition, const char *name) {
    VEC_EACH(family, exposition)
        if (text_equal(family->name, name))
            return family;
    VEC_PUSH(exposition, (Family){name});
    return &exposition->items[exposition->count - 1];
}

static bool is_part_of(const char *sample, const char *family) {
    const char *suffix = family ? text_after(sample, family) : NULL;
    return suffix &&
           (!*suffix || text_equal(suffix, "_bucket") || text_equal(suffix, "_sum") || text_equal(suffix, "_count"));
}

/* `labels` is just past the opening brace. Returns the closing one, or NULL. */
static const char *scan_labels(const char *labels, bool *has_daemon) {
    bool quoted = false;
    for (const char *at = labels; *at; at++) {
        if (quoted && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted && *at == '}')
            return at;
        else if (!quoted && (at == labels || at[-1] == ',') && text_after(at, "daemon="))
            *has_daemon = true;
    }
    return NULL;
}

/* NULL if the line is no sample. */
static const char *labelled(const char *line, const char *name, const char *daemon) {
    const char *rest = line + strlen(name);
    if (*rest == ' ')
        return daemon ? arena_printf("%s{daemon=\"%s\"}%s", name, daemon, rest) : line;
    bool has_daemon = false;
    const char *end = *rest == '{' ? scan_labels(rest + 1, &has_daemon) : NULL;
    if (!end || end[1] != ' ')
        return NULL;
    if (!daemon || has_daemon)
        return line;
    return arena_printf("%.*s%sdaemon=\"%s\"%s", (int)(end - line), line, strchr("{,", end[-1]) ? "" : ",", daemon,
                        end);
}

void exposition_add(Exposition *exposition, const char *daemon, const char *text) {
    const char *current = NULL; /* the family of the last TYPE line */
    bool clashes = false;
    Strings lines = strings_split(text, '\n');
    VEC_EACH(line, &lines) {
        const char *help = text_after(*line, "# HELP "), *type = text_after(*line, "# TYPE ");
        const char *name = leading_name(help ?: type ?: *line);
        if (!*name)
            continue;
        if (help) {
            Family *family = family_named(exposition, name);
            family->help = family->help ?: *line;
        } else if (type) {
            Family *family = family_named(exposition, name);
            family->type = family->type ?: *line;
            current = name;
            clashes = !text_equal(family->type, *line);
        } else {
            bool typed = is_part_of(name, current);
            const char *sample = typed && clashes ? NULL : labelled(*line, name, daemon);
            if (sample)
                VEC_PUSH(&family_named(exposition, typed ? current : name)->samples, sample);
        }
    }
}

void exposition_render(const Exposition *exposition, Buf *out) {
    VEC_EACH(family, exposition) {
        if (family->help)
            buf_printf(out, "%s\n", family->help);
        if (family->type)
            buf_printf(out, "%s\n", family->type);
        VEC_EACH(sample, &family->samples)
            buf_printf(out, "%s\n", *sample);
    }
}
