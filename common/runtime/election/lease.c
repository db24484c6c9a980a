/* Names, reads and edits Lease objects. */
#include "runtime/election/lease.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/text.h"
#include <inttypes.h>
#include <stdio.h>

bool lease_id_equal(LeaseId a, LeaseId b) {
    return a.shards == b.shards && a.shard == b.shard && a.member == b.member;
}

char *lease_name(const char *daemon, LeaseId id) {
    if (id.member)
        return arena_printf("watchbill-%s-member-%u-%016" PRIx64, daemon, id.shards, id.member);
    if (id.shards > 1)
        return arena_printf("watchbill-%s-%u-of-%u", daemon, id.shard, id.shards);
    return arena_printf("watchbill-%s", daemon);
}

/* Reads `separator` and a number, and moves on. Gives 0 if the text does not go on so. */
static uint64_t take_number(const char **text, const char *separator, int base) {
    const char *digits = text_after(*text, separator);
    if (!digits)
        return 0;
    char *end = NULL;
    uint64_t number = strtoull(digits, &end, base);
    *text = end;
    return number;
}

/* The numbers are read loosely; a name counts only if they spell it again. */
bool lease_name_parse(const char *daemon, const char *name, LeaseId *out) {
    const char *rest = text_after(text_after(name, "watchbill-"), daemon);
    if (!rest)
        return false;
    LeaseId id = {.shards = 1};
    if (text_after(rest, "-member-")) {
        id.shards = (unsigned)take_number(&rest, "-member-", 10);
        id.member = take_number(&rest, "-", 16);
    } else if (*rest) {
        id.shard = (unsigned)take_number(&rest, "-", 10);
        id.shards = (unsigned)take_number(&rest, "-of-", 10);
    }
    *out = id;
    return id.shard < id.shards && text_equal(name, lease_name(daemon, id));
}

static const char *string_at(JsonText object, const char *key) {
    return text_or(scan_string(scan_member(object, key)), "");
}

bool lease_read(const char *daemon, JsonText object, uint64_t default_duration, Lease *out) {
    JsonText metadata = scan_member(object, "metadata");
    *out = (Lease){0};
    if (!lease_name_parse(daemon, string_at(metadata, "name"), &out->id))
        return false;
    JsonText spec = scan_member(object, "spec");
    snprintf(out->holder, sizeof out->holder, "%s", string_at(spec, "holderIdentity"));
    snprintf(out->acquired, sizeof out->acquired, "%s", string_at(spec, "acquireTime"));
    int64_t seconds = scan_int(scan_member(spec, "leaseDurationSeconds"), 0);
    out->duration = seconds > 0 && seconds <= INT32_MAX ? (uint64_t)seconds * SECOND : default_duration;
    out->renewal = hash_text(arena_printf("%s %s %s %s %" PRId64, string_at(metadata, "uid"), out->holder,
                                          out->acquired, string_at(spec, "renewTime"), seconds));
    out->version = strtoull(string_at(metadata, "resourceVersion"), NULL, 10);
    return true;
}

void lease_label(cJSON *object, const char *daemon, LeaseId id) {
    json_merge(json_ensure_object(object, "metadata.labels"),
               json_make("{%s: %s, %s: %s, %s: %s, %s: %s}", LEASE_LABEL_DAEMON, daemon, LEASE_LABEL_ROLE,
                         id.member ? "member" : "shard", LEASE_LABEL_SHARDS, arena_printf("%u", id.shards),
                         LEASE_LABEL_SHARD, id.member ? NULL : arena_printf("%u", id.shard)));
}

void lease_acquire(cJSON *object, const char *identity, uint64_t duration, uint64_t wall_usec) {
    int64_t transitions = json_int(object, "spec.leaseTransitions", 0);
    bool exists = json_string(object, "metadata.uid") != NULL;
    if (exists && transitions < INT32_MAX && !text_equal(json_string(object, "spec.holderIdentity"), identity))
        transitions++;
    json_set(object, "spec.leaseTransitions", json_new_int(transitions));
    json_set_string(object, "spec.holderIdentity", identity);
    json_set_string(object, "spec.acquireTime", time_format_micro(wall_usec));
    lease_renew(object, duration, wall_usec);
}

/* The duration is rounded up, so that others never wait less than we count on. */
void lease_renew(cJSON *object, uint64_t duration, uint64_t wall_usec) {
    json_set(object, "spec.leaseDurationSeconds", json_new_int((int64_t)((duration + SECOND - 1) / SECOND)));
    json_set_string(object, "spec.renewTime", time_format_micro(wall_usec));
}

/* The server refuses a duration of 0. */
void lease_release(cJSON *object, uint64_t wall_usec) {
    json_set_string(object, "spec.holderIdentity", "");
    lease_renew(object, SECOND, wall_usec);
}
