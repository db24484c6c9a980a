#include "base/slab.h"
#include "runtime/adopt.h"
#include "runtime/grants.h"
#include "sample.h"

PLAIN_SUITE(entry);

typedef struct Container {
    const char *name, *image;
} Container;

typedef struct PodRecord {
    const char *node, *labels;
    Container *containers;
    size_t count;
} PodRecord;

static bool make_pod(JsonText object, void *record, RecordBuilder *builder) {
    PodRecord *pod = record;
    record_string(builder, &pod->node, scan_string(scan_path(object, "spec.nodeName")));
    record_text(builder, &pod->labels, scan_path(object, "metadata.labels"));
    record_index(builder, pod->node);
    SCAN_EACH(cursor, scan_path(object, "spec.containers"))
        pod->count++;
    Container *container = record_array(builder, &pod->containers, pod->count, sizeof *container);
    SCAN_EACH(cursor, scan_path(object, "spec.containers")) {
        record_string(builder, &container->name, scan_string(scan_member(cursor.value, "name")));
        record_string(builder, &container->image, scan_string(scan_member(cursor.value, "image")));
        container++;
    }
    return !scan_true(scan_member(object, "unwanted"));
}

static const WatchSpec pods = {&kind_pod, .record_size = sizeof(PodRecord), .make_record = make_pod};
static const WatchSpec whole_pods = {&kind_pod};

static cJSON *pod(void) {
    return json_make("{'metadata': {'name': 'web-0', 'namespace': 'shop', 'uid': 'u1', 'resourceVersion': '7',"
                     " 'generation': 2, 'creationTimestamp': '1970-01-01T00:01:00Z', 'labels': {'app': 'web'},"
                     " 'managedFields': [{'manager': 'kubectl'}],"
                     " 'ownerReferences': [{'uid': 'other'}, {'apiVersion': 'apps/v1', 'kind': 'StatefulSet',"
                     " 'name': 'web', 'uid': 'o1', 'controller': true}]},"
                     " 'spec': {'nodeName': 'n1', 'containers': [{'name': 'a', 'image': 'a:1'}, {'name': 'b'}]}}");
}

Test(entry, a_record_outlives_the_memory_it_was_built_in) {
    Stored *stored;
    {
        ARENA_SCOPE(scratch);
        JsonText text = text_of(pod());
        Metadata metadata = metadata_scan(text);
        stored = stored_new(&pods, text, &metadata, 1);
    }
    const Entry *entry = &stored->entry;
    const PodRecord *record = entry->record;
    cr_expect_str_eq(entry->namespace, "shop");
    cr_expect_str_eq(entry->owner.uid, "o1");
    cr_expect_eq(entry->created, 60);
    cr_expect_str_eq(stored->index, "n1");
    cr_expect_str_eq(json_string(record_json(record->labels), "app"), "web");
    cr_assert_eq(record->count, 2);
    cr_expect_str_eq(record->containers[0].image, "a:1");
    cr_expect_str_eq(record->containers[1].name, "b");
    cr_expect_null(record->containers[1].image);
    stored_release(stored);
}

Test(entry, only_a_change_that_the_controller_can_see_changes_the_digest) {
    static const struct {
        const char *path, *value;
        bool changes;
    } rows[] = {
        {"metadata.resourceVersion", "8", false},
        {"status.phase", "Running", false},
        {"spec.nodeName", "n2", true},
        {"metadata.labels.app", "db", true},
        {"metadata.deletionTimestamp", "2020-01-01T00:00:00Z", true},
        {"metadata.ownerReferences", NULL, true},
        {"metadata.generation", NULL, true},
    };
    ARRAY_EACH(row, rows) {
        cJSON *changed = pod();
        json_set_string(changed, row->path, row->value);
        cr_expect_eq(sample(&pods, changed)->digest != sample(&pods, pod())->digest, row->changes, "%s", row->path);
    }
}

Test(entry, a_record_function_can_keep_an_object_out) {
    cJSON *unwanted = pod();
    json_set(unwanted, "unwanted", cJSON_CreateTrue());
    cr_assert_null(sample(&pods, unwanted));
}

Test(entry, text_is_kept_without_managed_fields_and_reads_back_with_its_kind) {
    const Entry *entry = &sample(&whole_pods, pod())->entry;
    cr_expect_null(strstr(entry_text(entry).start, "kubectl"));
    cJSON *expected = pod();
    json_merge(expected, json_make("{'apiVersion': 'v1', 'kind': 'Pod', 'metadata': {'managedFields': null}}"));
    cr_expect(json_equal(entry_json(entry), expected), "%s", json_print(entry_json(entry)));
}

Test(entry, claims_follow_the_rules_of_adoption) {
    static const struct {
        const char *why, *controller;
        bool matches, child_dying, owner_dying;
        Claim want;
    } rows[] = {
        {"ours and matching", "me", true, false, false, CLAIM_KEEP},
        {"ours but relabelled", "me", false, false, false, CLAIM_RELEASE},
        {"a dying owner releases nothing", "me", false, false, true, CLAIM_IGNORE},
        {"an orphan", NULL, true, false, false, CLAIM_ADOPT},
        {"an orphan that does not match", NULL, false, false, false, CLAIM_IGNORE},
        {"a dying orphan", NULL, true, true, false, CLAIM_IGNORE},
        {"a dying owner adopts nothing", NULL, true, false, true, CLAIM_IGNORE},
        {"another's", "you", true, false, false, CLAIM_IGNORE},
    };
    ARRAY_EACH(row, rows) {
        Entry owner = {.uid = "me", .deleted = row->owner_dying};
        Entry child = {.owner.uid = row->controller, .deleted = row->child_dying};
        cr_expect_eq(claim_decide(&owner, &child, row->matches), row->want, "%s", row->why);
    }
}

Test(entry, a_shard_that_is_given_up_frees_its_share_of_the_slabs) {
    enum { SHARDS = 2, COPIES = 1000 };
    if (UNDER_ASAN)
        cr_skip_test("under ASan there are no slabs");
    StoredList shards[SHARDS] = {0};
    cJSON *object = pod();
    for (int i = 0; shards[0].count < COPIES || shards[1].count < COPIES; i++) {
        const char *namespace = arena_printf("shop-%d", i);
        json_set_string(object, "metadata.namespace", namespace);
        JsonText text = text_of(object);
        Metadata metadata = metadata_scan(text);
        VEC_PUSH(&shards[shard_of(namespace, SHARDS)], stored_new(&pods, text, &metadata, SHARDS));
    }
    size_t both = slab_mapped();
    stored_release_all(&shards[1]);
    slab_trim();
    cr_expect_lt(slab_mapped(), both * 2 / 3);
    stored_release_all(&shards[0]);
}

Test(entry, siblings_share_their_owner_and_each_may_outlive_the_other) {
    Stored *stored[3];
    for (size_t i = 0; i < COUNT(stored); i++) {
        cJSON *object = pod();
        json_set_string(object, "spec.nodeName", i < 2 ? "n1" : "n2");
        JsonText text = text_of(object);
        Metadata metadata = metadata_scan(text);
        stored[i] = stored_new(&pods, text, &metadata, 1);
    }
    cr_expect_eq(stored[0]->entry.owner.name, stored[1]->entry.owner.name);
    stored_release(stored[0]);
    for (size_t i = 1; i < COUNT(stored); i++) {
        cr_expect_str_eq(stored[i]->entry.owner.kind, "StatefulSet");
        cr_expect_str_eq(stored[i]->index, i < 2 ? "n1" : "n2");
        stored_release(stored[i]);
    }
}
