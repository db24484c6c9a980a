#include "plugin/content.h"
#include "base/text.h"
#include <utlist.h>

typedef struct Kept {
    char *id, *revision, *text;
    struct Kept *next;
} Kept;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Kept *all;

static const char *recall(const char *id, const char *revision) {
    LOCK(&lock);
    for (const Kept *kept = all; kept; kept = kept->next)
        if (text_equal(kept->id, id) && text_equal(kept->revision, revision))
            return arena_strdup(kept->text);
    return NULL;
}

void content_forget(const char *id) {
    LOCK(&lock);
    for (Kept **link = &all; *link;) {
        Kept *kept = *link;
        if (id && !text_equal(kept->id, id)) {
            link = &kept->next;
            continue;
        }
        *link = kept->next;
        free(kept->id);
        free(kept->revision);
        free(kept->text);
        free(kept);
    }
}

int content_get(const Source *source, Http *http, const char *uid, const ContentRequest *request, cJSON **out,
                Error *err) {
    const char *revision = json_print(json_make("[%s, %s, %s]", uid, request->version, request->content));
    *out = record_json(recall(request->id, revision));
    if (*out)
        return 0;
    int r = source->content(source, http, request, out, err);
    if (r < 0)
        return r;
    content_forget(request->id);
    ARENA_SCOPE(scratch);
    Kept *kept = heap_alloc(sizeof *kept);
    *kept = (Kept){heap_strdup(request->id), heap_strdup(revision), heap_strdup(json_print(*out))};
    LOCK(&lock);
    LL_PREPEND(all, kept);
    return 0;
}
