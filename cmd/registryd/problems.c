/* A table of the namespaces that have problems, each with a short list. */
#include "problems.h"
#include "base/text.h"
#include <uthash.h>

typedef struct Note {
    ProblemType type;
    const Kind *kind;
    char *name, *message;
    struct Note *next;
} Note;

typedef struct TroubledNamespace {
    char *name;
    Note *notes;
    UT_hash_handle hh;
} TroubledNamespace;

static TroubledNamespace *find_namespace(Problems *problems, const char *name) {
    TroubledNamespace *found;
    HASH_FIND_STR(problems->namespaces, name, found);
    return found;
}

static TroubledNamespace *add_namespace(Problems *problems, const char *name) {
    TroubledNamespace *added = heap_alloc(sizeof *added);
    added->name = heap_strdup(name);
    HASH_ADD_STR(problems->namespaces, name, added);
    return added;
}

static void remove_note(Note **link) {
    Note *note = *link;
    *link = note->next;
    free(note->name);
    free(note->message);
    free(note);
}

static void remove_namespace(Problems *problems, TroubledNamespace *troubled) {
    while (troubled->notes)
        remove_note(&troubled->notes);
    HASH_DEL(problems->namespaces, troubled);
    free(troubled->name);
    free(troubled);
}

/* The link that points at the object's note, or the NULL that ends the list. */
static Note **find_link(TroubledNamespace *troubled, const Kind *kind, const char *name) {
    Note **link = &troubled->notes;
    while (*link && !((*link)->kind == kind && text_equal((*link)->name, name)))
        link = &(*link)->next;
    return link;
}

bool problems_note(Problems *problems, const char *namespace, Problem problem) {
    LOCK(&problems->lock);
    TroubledNamespace *troubled = find_namespace(problems, namespace);
    if (!troubled)
        troubled = add_namespace(problems, namespace);
    Note **link = find_link(troubled, problem.kind, problem.name);
    if (!*link) {
        *link = heap_alloc(sizeof **link);
        **link = (Note){.kind = problem.kind, .name = heap_strdup(problem.name)};
    } else if ((*link)->type == problem.type && text_equal((*link)->message, problem.message)) {
        return false;
    }
    (*link)->type = problem.type;
    heap_replace(&(*link)->message, problem.message);
    return true;
}

bool problems_clear(Problems *problems, const char *namespace, const Kind *kind, const char *name) {
    LOCK(&problems->lock);
    TroubledNamespace *troubled = find_namespace(problems, namespace);
    Note **link = troubled ? find_link(troubled, kind, name) : NULL;
    if (!link || !*link)
        return false;
    remove_note(link);
    if (!troubled->notes)
        remove_namespace(problems, troubled);
    return true;
}

void problems_forget_shards(Problems *problems, ShardSet lost, unsigned shards) {
    LOCK(&problems->lock);
    TroubledNamespace *troubled, *next;
    HASH_ITER(hh, problems->namespaces, troubled, next) {
        if (lost & shard_bit(shard_of(troubled->name, shards)))
            remove_namespace(problems, troubled);
    }
}

ProblemList problems_in(Problems *problems, const char *namespace) {
    LOCK(&problems->lock);
    ProblemList list = {0};
    const TroubledNamespace *troubled = find_namespace(problems, namespace);
    for (const Note *note = troubled ? troubled->notes : NULL; note; note = note->next)
        VEC_PUSH(&list, (Problem){note->type, note->kind, arena_strdup(note->name), arena_strdup(note->message)});
    return list;
}

size_t problems_count_namespaces(Problems *problems) {
    LOCK(&problems->lock);
    return HASH_COUNT(problems->namespaces);
}

const Problem *problem_find(const ProblemList *list, const Kind *kind, const char *name) {
    VEC_EACH(problem, list) {
        if (problem->kind == kind && text_equal(problem->name, name))
            return problem;
    }
    return NULL;
}
