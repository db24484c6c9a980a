#include "audit.h"

#include "base/file.h"
#include "runtime/election/lease.h"
#include "runtime/grants.h"
#include "support/harness.h"
#include "support/lab.h"

/* A shard's Lease, as its last write left it. */
typedef struct Post {
    LeaseId id;
    const char *holder;
} Post;

typedef VEC(Post) Posts;

/* Times have a fixed width, so they compare as text. */
static const char *arrival(const cJSON *write) {
    return json_string(write, "requestReceivedTimestamp");
}

static int by_arrival(const void *a, const void *b) {
    return strcmp(arrival(*(cJSON *const *)a), arrival(*(cJSON *const *)b));
}

JsonNodes audit_writes(uint64_t since_usec) {
    char *text;
    Error err;
    if (file_read(lab_path("h1/var/log/audit.jsonl"), 256 << 20, &text, NULL, &err) < 0)
        test_fail("%s", err.text);
    const char *since = time_format_micro(since_usec);
    Strings lines = strings_split(text, '\n');
    JsonNodes writes = {0};
    VEC_EACH(line, &lines) {
        cJSON *write;
        if (json_parse(*line, strlen(*line), &write, NULL) >= 0 && strcmp(arrival(write), since) >= 0 &&
            !strstr(json_string(write, "requestURI"), "dryRun="))
            VEC_PUSH(&writes, write);
    }
    VEC_SORT(&writes, by_arrival);
    return writes;
}

static bool is_to(const cJSON *write, const char *resource) {
    return text_equal(json_string(write, "objectRef.resource"), resource);
}

static bool succeeded(const cJSON *write) {
    return json_int(write, "responseStatus.code", 0) / 100 == 2;
}

static const char *sender(const cJSON *write) {
    const cJSON *names = json_member(json_get(write, "user.extra"), "authentication.kubernetes.io/pod-name");
    return text_or(json_string(json_first(names), ""), "no pod");
}

static void follow_lease(Posts *posts, const cJSON *write) {
    Post now = {.holder = json_string(write, "requestObject.spec.holderIdentity")};
    if (!lease_name_parse("tappd", json_string(write, "objectRef.name"), &now.id) || now.id.member)
        return;
    VEC_EACH(post, posts) {
        if (lease_id_equal(post->id, now.id)) {
            *post = now;
            return;
        }
    }
    VEC_PUSH(posts, now);
}

/* A holder's identity starts with its pod's name. */
static const char *pods_that_hold(const Posts *posts, const char *namespace) {
    Strings pods = {0};
    VEC_EACH(post, posts)
        if (!text_empty(post->holder) && shard_of(namespace, post->id.shards) == post->id.shard)
            VEC_PUSH(&pods, arena_copy(post->holder, strcspn(post->holder, "_")));
    return strings_join(&pods, " and ");
}

Strings audit_expect_granted(const JsonNodes *writes) {
    Posts posts = {0};
    Strings senders = {0};
    VEC_EACH(each, writes) {
        const cJSON *write = *each;
        if (is_to(write, "leases") && succeeded(write))
            follow_lease(&posts, write);
        if (!is_to(write, "tapps") && !is_to(write, "pods") && !is_to(write, "controllerrevisions"))
            continue;
        const char *holders = pods_that_hold(&posts, json_string(write, "objectRef.namespace"));
        cr_expect(text_equal(holders, sender(write)), "at %s, %s wrote %s, but the Lease was held by \"%s\"",
                  arrival(write), sender(write), json_string(write, "requestURI"), holders);
        strings_add_once(&senders, sender(write));
    }
    return senders;
}

int audit_created_pods(const JsonNodes *writes) {
    int count = 0;
    VEC_EACH(write, writes)
        count += is_to(*write, "pods") && text_equal(json_string(*write, "verb"), "create") && succeeded(*write);
    return count;
}
