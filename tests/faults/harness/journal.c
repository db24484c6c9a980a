/* All watches and lists share one HTTP/2 connection, and the lists of all kinds run at once. */
#include "faults/harness/journal.h"

#include "base/text.h"
#include "support/cluster.h"
#include "support/internal/fetch.h"
#include "support/internal/run.h"
#include "support/objects.h"
#include <stdio.h>

typedef struct Transfer {
    CURL *curl; /* NULL once it has ended */
    Buf body;
} Transfer;

typedef struct Feed {
    const char *kind, *path;
    Transfer watch, list;
    int64_t revision;   /* where the watch resumes */
    int64_t changed_at; /* 0 until it brings a change */
} Feed;

struct Journal {
    Arena arena;
    CURLM *multi;
    struct curl_slist *headers;
    VEC(Feed) feeds;
    World world;
    Changes changes;
    int64_t revision;
};

void trace(const char *format, ...) {
    ARENA_SCOPE(scratch);
    FILE *file = fopen(test_path("trace.log"), "ae");
    if (!file)
        return;
    fprintf(file, "%s %s\n", time_format_micro(clock_wall_usec()), FORMATTED(format));
    fclose(file);
}

static void begin(Journal *journal, Transfer *transfer, const char *path) {
    buf_release(&transfer->body);
    const char *url = arena_printf("%s%s", cluster_server(), path);
    CURL *curl = transfer->curl = fetch_handle("GET", url, cluster_path("pki/ca.crt"), &transfer->body);
    curl_easy_setopt(curl, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_2TLS);
    curl_easy_setopt(curl, CURLOPT_PIPEWAIT, 1L);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, journal->headers);
    curl_easy_setopt(curl, CURLOPT_PRIVATE, transfer);
    curl_multi_add_handle(journal->multi, curl);
}

static void end(Journal *journal, Transfer *transfer) {
    if (!transfer->curl)
        return;
    curl_multi_remove_handle(journal->multi, transfer->curl);
    curl_easy_cleanup(transfer->curl);
    transfer->curl = NULL;
}

static void pump(Journal *journal, uint64_t wait) {
    int count;
    curl_multi_poll(journal->multi, NULL, 0, (int)(wait / MSEC), NULL);
    curl_multi_perform(journal->multi, &count);
    for (const CURLMsg *message; (message = curl_multi_info_read(journal->multi, &count)) != NULL;) {
        char *transfer;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        end(journal, (Transfer *)transfer);
    }
}

static const Change *record(Journal *journal, const Feed *feed, const cJSON *seen, bool deleted) {
    ARENA_USE(&journal->arena);
    cJSON *object = json_copy(seen);
    json_set(object, "metadata.managedFields", NULL);
    Change change = {feed->kind, object_key(object), .after = deleted ? NULL : object,
                     .revision = object_revision(object)};
    change.before = world_get(&journal->world, change.kind, change.key);
    world_apply(&journal->world, &change);
    VEC_PUSH(&journal->changes, change);
    journal->revision = MAX(journal->revision, change.revision);
    return &journal->changes.items[journal->changes.count - 1];
}

static void take_events(Journal *journal, Feed *feed) {
    for (const char *line, *line_end; (line_end = strchr(line = buf_text(&feed->watch.body), '\n')) != NULL;) {
        const cJSON *event = json_from((JsonText){line, (size_t)(line_end - line)});
        const cJSON *object = json_get(event, "object");
        if (text_equal(json_string(event, "reason"), "TooManyRequests")) {
            /* The cache of a new CRD is still filling. The watch begins again where it was. */
            end(journal, &feed->watch);
            buf_release(&feed->watch.body);
            return;
        }
        if (!object_name(object))
            test_fail("the harness's watch of %s broke: %s", feed->path, line);
        const Change *change = record(journal, feed, object, text_equal(json_string(event, "type"), "DELETED"));
        feed->revision = feed->changed_at = change->revision;
        const cJSON *difference = change->before && change->after ? json_diff(change->before, change->after) : NULL;
        trace("%s %s %s %s", json_string(event, "type"), change->kind, change->key,
              difference ? text_cut(json_print(difference), 600) : "");
        buf_consume(&feed->watch.body, (size_t)(line_end + 1 - line));
    }
}

void journal_follow(Journal *journal, uint64_t wait) {
    ARENA_SCOPE(scratch);
    VEC_EACH(feed, &journal->feeds)
        if (!feed->watch.curl)
            begin(journal, &feed->watch,
                  arena_printf("%s?watch=1&resourceVersion=%lld", feed->path, (long long)feed->revision));
    pump(journal, wait);
    VEC_EACH(feed, &journal->feeds)
        take_events(journal, feed);
}

void journal_wake(Journal *journal) {
    curl_multi_wakeup(journal->multi);
}

/* One list for each feed. A server that is still filling a cache refuses for a moment. */
static Objects list_all(Journal *journal) {
    Objects lists = {0};
    VEC_EACH(feed, &journal->feeds)
        begin(journal, &feed->list, feed->path);
    VEC_EACH(feed, &journal->feeds) {
        for (Waiting waiting = waiting_begin(PATIENCE);; begin(journal, &feed->list, feed->path)) {
            while (feed->list.curl)
                pump(journal, SECOND);
            const cJSON *list = json_from((JsonText){buf_text(&feed->list.body), feed->list.body.size});
            if (object_revision(list) > 0) {
                VEC_PUSH(&lists, list);
                break;
            }
            if (!waiting_pause(&waiting))
                test_fail("cannot list %s: %s", feed->path, buf_text(&feed->list.body));
        }
    }
    return lists;
}

static bool has_reached(const Journal *journal, const Feed *feed, const cJSON *list) {
    ARENA_SCOPE(scratch);
    if (feed->revision >= object_revision(list))
        return true;
    Objects known = world_list(&journal->world, feed->kind);
    JSON_EACH(item, json_get(list, "items"))
        if (object_revision(item) > feed->revision)
            return false;
    return known.count == (size_t)cJSON_GetArraySize(json_get(list, "items"));
}

void journal_catch_up(Journal *journal) {
    ARENA_SCOPE(scratch);
    Objects lists = list_all(journal);
    uint64_t deadline = clock_now() + PATIENCE;
    journal_follow(journal, 0);
    for (size_t i = 0; i < lists.count; i++)
        while (!has_reached(journal, &journal->feeds.items[i], lists.items[i])) {
            if (clock_now() > deadline)
                test_fail("the harness's watch of %s is behind", journal->feeds.items[i].path);
            journal_follow(journal, SECOND);
        }
}

static void close_journal(void *context) {
    Journal *journal = context;
    VEC_EACH(feed, &journal->feeds) {
        end(journal, &feed->watch);
        buf_release(&feed->watch.body);
        buf_release(&feed->list.body);
    }
    curl_multi_cleanup(journal->multi);
    curl_slist_free_all(journal->headers);
    arena_release(&journal->arena);
}

Journal *journal_open(const char *const *kinds) {
    Journal *journal = arena_alloc(sizeof *journal);
    journal->multi = curl_multi_init();
    journal->headers = curl_slist_append(NULL, arena_printf("Authorization: Bearer %s", cluster_token()));
    for (; *kinds; kinds++)
        VEC_PUSH(&journal->feeds, (Feed){arena_copy(*kinds, strcspn(*kinds, ".")), api_path(*kinds, "")});
    test_at_end(END_MEMORY, close_journal, journal);

    Objects lists = list_all(journal);
    for (size_t i = 0; i < lists.count; i++) {
        Feed *feed = &journal->feeds.items[i];
        feed->revision = object_revision(lists.items[i]);
        JSON_EACH(item, json_get(lists.items[i], "items")) {
            json_set_string(item, "apiVersion", json_string(lists.items[i], "apiVersion"));
            json_set_string(item, "kind", feed->kind);
            record(journal, feed, item, false);
        }
    }
    return journal;
}

const World *journal_world(const Journal *journal) {
    return &journal->world;
}

size_t journal_count(const Journal *journal) {
    return journal->changes.count;
}

int64_t journal_revision(const Journal *journal) {
    return journal->revision;
}

static int compare_revisions(const void *a, const void *b) {
    const Change *first = a, *second = b;
    return (first->revision > second->revision) - (first->revision < second->revision);
}

Changes journal_changes(const Journal *journal) {
    Changes changes = {0};
    VEC_EACH(change, &journal->changes)
        VEC_PUSH(&changes, *change);
    VEC_SORT(&changes, compare_revisions);
    return changes;
}

Strings journal_changed_since(const Journal *journal, int64_t revision) {
    Strings resources = {0};
    VEC_EACH(feed, &journal->feeds)
        if (feed->changed_at > revision)
            VEC_PUSH(&resources, basename(feed->path));
    return resources;
}
