/* The next step of etcd's upkeep. */
#include "world.h"

#include "etcd/pod.h"
#include "etcd/steps.h"
#include "model/spec.h"

PLAIN_SUITE(etcd);

/* A word for each name: the name's letter, then m member, l learner, c claim, and for its pod r ready, u unready,
 * s stuck, f failed, o outdated. */
static EtcdView view_of(const char *text, int size) {
    EtcdView view = {.size = size};
    Strings words = strings_split(text, ' ');
    VEC_EACH(word, &words) {
        const char *name = arena_copy(*word, 1), *marks = *word + 1;
        if (strpbrk(marks, "ml"))
            VEC_PUSH(&view.members, (EtcdMember){*name, name, "", strchr(marks, 'l'), strpbrk(marks, "mr")});
        if (strchr(marks, 'c'))
            VEC_PUSH(&view.claims, name);
        if (strpbrk(marks, "rusf"))
            VEC_PUSH(&view.pods, (EtcdPod){name, .ready = strchr(marks, 'r'), .failed = strchr(marks, 'f'),
                                           .stuck = strchr(marks, 's'), .outdated = strchr(marks, 'o')});
    }
    return view;
}

Test(etcd, one_safe_step_is_taken_at_a_time) {
    static const struct {
        const char *why, *view;
        int size;
        EtcdAction action;
        const char *name, *reason;
    } rows[] = {
        {"nothing exists", "", 3, ETCD_NAME_SEED, NULL, "Starting"},
        {"too few", "Amr", 3, ETCD_ADD_LEARNER, NULL, "Growing"},
        {"a learner has no pod", "Amr Bl", 3, ETCD_CREATE_POD, "B", "Repairing"},
        {"a learner runs", "Amr Blr", 3, ETCD_PROMOTE, "B", "Growing"},
        {"all is well", "Amr Bmr Cmr", 3, ETCD_WAIT, NULL, NULL},
        {"too many", "Amr Bmr Cmr Dmr", 3, ETCD_REMOVE_MEMBER, "D", "Shrinking"},
        {"one is briefly down", "Amr Bmr Cmu", 3, ETCD_WAIT, "C", "MemberNotReady"},
        {"two are briefly down", "Amr Bmu Cmu", 3, ETCD_WAIT, "B", "QuorumLost"},
        {"all are down", "Auc Buc Cuc", 3, ETCD_WAIT, "A", "QuorumLost"},
        {"all pods are gone, but not their claims", "Ac Bc Cc", 3, ETCD_CREATE_POD, "A", "QuorumLost"},
        {"a Node has left", "Amr Bmr Cm", 3, ETCD_REMOVE_MEMBER, "C", "Repairing"},
        {"its claim has stayed", "Amrc Bmrc Cmc", 3, ETCD_CREATE_POD, "C", "Repairing"},
        {"most of those in memory are gone", "Amr Bm Cm", 3, ETCD_DELETE_POD, "A", "QuorumLost"},
        {"a new pod stays Pending", "Amr Bmr Cls", 3, ETCD_WAIT, "C", "PodStuck"},
        {"which blocks no repair", "Amr Bmr Cls Dmf", 4, ETCD_REMOVE_MEMBER, "D", "Repairing"},
        {"a pod is no member", "Amr Bu", 1, ETCD_DELETE_POD, "B", "Repairing"},
        {"a claim is no member's", "Amrc Bc", 1, ETCD_DELETE_CLAIM, "B", "Repairing"},
        {"an upgrade", "Amr Bmro Cmro", 3, ETCD_REMOVE_MEMBER, "B", "Upgrading"},
        {"it first restores the size", "Amr Cmro", 3, ETCD_ADD_LEARNER, NULL, "Growing"},
        {"it waits for all", "Amu Bmro Cmro", 3, ETCD_WAIT, "A", "MemberNotReady"},
        {"an upgrade on claims", "Amroc Bmroc Cmroc", 3, ETCD_DELETE_POD, "A", "Upgrading"},
        {"an upgrade of a lone member", "Amro", 1, ETCD_SET_IMAGE, "A", "Upgrading"},
    };
    ARRAY_EACH(row, rows) {
        EtcdView view = view_of(row->view, row->size);
        EtcdStep step = etcd_next_step(&view);
        cr_expect(step.action == row->action && text_equal(step.name, row->name) &&
                      text_equal(step.reason, row->reason),
                  "%s: step %d, %s", row->why, step.action, text_or(step.message, ""));
    }
}

Test(etcd, no_state_without_a_quorum_costs_a_claim_or_starts_afresh) {
    static const char *const states[] = {"c", "cu", "cs", "cf", "cr"};
    for (int i = 0; i < 2 * 4 * 4 * 5; i++) {
        const char *member = i % 2 ? "m" : "";
        EtcdView view = view_of(arena_printf("A%s%s B%s%s C%s%s", member, states[i / 2 % 4], member, states[i / 8 % 4],
                                             member, states[i / 32]),
                                3);
        EtcdAction action = etcd_next_step(&view).action;
        cr_expect(action == ETCD_WAIT || action == ETCD_CREATE_POD || action == ETCD_DELETE_POD, "state %d", i);
    }
}

Test(etcd, a_failed_pod_is_kept_on_request) {
    EtcdView view = view_of("Amr Bf", 1);
    view.keep_failed = true;
    cr_assert_eq(etcd_next_step(&view).action, ETCD_WAIT);
}

Test(etcd, a_held_version_replaces_no_member) {
    EtcdView view = view_of("Amro Bmro Cmro", 3);
    view.version_held = true;
    cr_assert_eq(etcd_next_step(&view).action, ETCD_WAIT);
}

Test(etcd, it_grows_with_the_control_plane_but_does_not_shrink_with_it) {
    cr_expect_eq(etcd_wanted_size(5, 2, 0), 1);
    cr_expect_eq(etcd_wanted_size(0, 3, 1), 3);
    cr_expect_eq(etcd_wanted_size(5, 3, 3), 5);
    cr_expect_eq(etcd_wanted_size(3, 2, 3), 3);
}

Test(etcd, a_new_version_has_an_image_of_the_same_form) {
    EtcdGroup group = {.spec = spec_with_defaults(world_new("{etcd: {version: 3.5.1}}")->cluster)};
    cr_assert_str_eq(etcd_image(&group), "r/etcd:3.5.1");
}

Test(etcd, a_list_of_members_that_is_cut_short_is_refused) {
    static const char list[] = "\x12\x11\x08\x07\x1a\x0bhttp://a.b:\x28\x01";
    EtcdMembers members;
    cr_assert(etcd_members_decode(list, sizeof list - 1, &members));
    cr_assert(members.items[0].id == 7 && members.items[0].learner && text_equal(members.items[0].name, "a"));
    for (size_t size = 0; size < sizeof list - 1; size++)
        cr_expect_not(etcd_members_decode(arena_copy(list, size), size, &members), "%zu", size);
}
