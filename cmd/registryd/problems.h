/* What stands in the way in each namespace. The namespace controller finds it out, and the status controller reports
 * it. It is only a memo: a successor learns the same from its first write. Any thread may call these. */
#pragma once

#include "kube/kind.h"
#include "runtime/grants.h"

typedef enum ProblemType {
    PROBLEM_NAME_IN_USE, /* a Secret that we do not cache has the name; whose it is is not known yet */
    PROBLEM_NAME_TAKEN,  /* and it is somebody else's */
    PROBLEM_REFUSED,     /* the server does not accept the write */
} ProblemType;

typedef struct Problem {
    ProblemType type;
    const Kind *kind; /* with `name`, the object that cannot be written */
    const char *name;
    const char *message;
} Problem;

typedef VEC(Problem) ProblemList;

typedef struct Problems {
    pthread_mutex_t lock;
    struct TroubledNamespace *namespaces;
} Problems;

#define PROBLEMS_INITIALIZER \
    { .lock = PTHREAD_MUTEX_INITIALIZER }

/* Copies `problem` in place of the object's earlier one. Returns whether it is news. */
bool problems_note(Problems *problems, const char *namespace, Problem problem);
/* Returns whether the object had one. */
bool problems_clear(Problems *problems, const char *namespace, const Kind *kind, const char *name);
void problems_forget_shards(Problems *problems, ShardSet lost, unsigned shards);
/* A copy in the current arena. */
ProblemList problems_in(Problems *problems, const char *namespace);
size_t problems_count_namespaces(Problems *problems);

const Problem *problem_find(const ProblemList *list, const Kind *kind, const char *name);
