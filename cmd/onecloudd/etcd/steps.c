/* The rules of etcd's upkeep, in the order in which they apply. */
#include "etcd/steps.h"

#include "base/text.h"

enum { SMALLEST_GROUP = 3, LARGEST_GROUP = 9 };

int etcd_wanted_size(int asked, int masters, int current) {
    int size = MIN(MAX(asked, SMALLEST_GROUP), LARGEST_GROUP);
    return masters >= SMALLEST_GROUP ? size : MAX(1, MIN(size, current));
}

const EtcdPod *etcd_find_pod(const EtcdView *view, const char *name) {
    VEC_EACH(pod, &view->pods)
        if (text_equal(pod->name, name))
            return pod;
    return NULL;
}

static const EtcdMember *find_member(const EtcdView *view, const char *name) {
    VEC_EACH(member, &view->members)
        if (text_equal(member->name, name))
            return member;
    return NULL;
}

static EtcdStep on_pod(EtcdAction action, const char *name, const char *reason, const char *what) {
    return (EtcdStep){action, name, 0, reason, arena_printf("%s %s", name, what)};
}

static EtcdStep on_member(EtcdAction action, const EtcdMember *member, const char *reason, const char *what) {
    EtcdStep step = on_pod(action, member->name, reason, what);
    step.member = member->id;
    return step;
}

static bool may_delete(const EtcdView *view, const EtcdPod *pod) {
    return !pod->terminating && !(pod->failed && view->keep_failed);
}

typedef struct Tally {
    int voters, ready, alive;
} Tally;

static Tally count_voters(const EtcdView *view) {
    Tally tally = {0};
    VEC_EACH(member, &view->members) {
        const EtcdPod *pod = etcd_find_pod(view, member->name);
        if (member->learner)
            continue;
        tally.voters++;
        tally.ready += pod && pod->ready;
        tally.alive += (pod && !pod->failed) || strings_contain(&view->claims, member->name);
    }
    return tally;
}

/* Brings members back on their claims. If too many kept their data in memory and are gone, the rest can never agree
 * again, and make way for a new cluster. */
static EtcdStep without_quorum(const EtcdView *view) {
    Tally tally = count_voters(view);
    bool lost = tally.voters > 0 && tally.alive <= tally.voters / 2 && view->claims.count == 0, any_alive = false;
    VEC_EACH(pod, &view->pods) {
        if ((pod->failed || lost) && may_delete(view, pod))
            return on_pod(ETCD_DELETE_POD, pod->name, "QuorumLost", "cannot rejoin");
        any_alive |= !pod->failed;
    }
    if (view->seed && !etcd_find_pod(view, view->seed))
        return on_pod(ETCD_CREATE_SEED, view->seed, "Starting", "is starting a new cluster");
    VEC_EACH(claim, &view->claims)
        if (!etcd_find_pod(view, *claim))
            return on_pod(ETCD_CREATE_POD, *claim, "QuorumLost", "is coming back on its claim");
    if (!any_alive && view->claims.count == 0)
        return (EtcdStep){ETCD_NAME_SEED, .reason = "Starting", .message = "a new cluster is starting"};
    VEC_EACH(pod, &view->pods)
        if (!pod->ready && !pod->failed)
            return on_pod(ETCD_WAIT, pod->name,
                          pod->stuck   ? "PodStuck"
                          : view->seed ? "Starting"
                                       : "QuorumLost",
                          "is not ready; describe the pod");
    return (EtcdStep){ETCD_WAIT, .reason = "QuorumLost", .message = "too few members answer"};
}

static EtcdStep repair(const EtcdView *view) {
    VEC_EACH(pod, &view->pods)
        if (!find_member(view, pod->name) && may_delete(view, pod))
            return on_pod(ETCD_DELETE_POD, pod->name, "Repairing", "is no member");
    VEC_EACH(claim, &view->claims)
        if (!find_member(view, *claim) && !etcd_find_pod(view, *claim))
            return on_pod(ETCD_DELETE_CLAIM, *claim, "Repairing", "is no member");
    VEC_EACH(member, &view->members) {
        const EtcdPod *pod = etcd_find_pod(view, member->name);
        if (!pod && ((member->learner && !member->started) || strings_contain(&view->claims, member->name)))
            return on_member(ETCD_CREATE_POD, member, "Repairing", "needs its pod");
        if (!pod || pod->failed || (pod->stuck && !member->learner))
            return on_member(ETCD_REMOVE_MEMBER, member, "Repairing", "is dead");
    }
    VEC_EACH(member, &view->members)
        if (member->learner && etcd_find_pod(view, member->name)->ready)
            return on_member(ETCD_PROMOTE, member, "Growing", "is catching up");
    return (EtcdStep){0};
}

/* One member at a time, and only while all are well. */
static EtcdStep renew(const EtcdView *view) {
    VEC_EACH(member, &view->members) {
        const EtcdPod *pod = etcd_find_pod(view, member->name);
        bool outdated = pod->outdated && !view->version_held;
        if (!outdated && !pod->distrustful)
            continue;
        if (strings_contain(&view->claims, pod->name))
            return on_pod(ETCD_DELETE_POD, pod->name, "Upgrading", "restarts on its claim");
        if (view->members.count > 1)
            return on_member(ETCD_REMOVE_MEMBER, member, "Upgrading", "is being replaced");
        /* A new image restarts the container, and keeps the pod's memory volume. */
        return on_pod(outdated ? ETCD_SET_IMAGE : ETCD_DELETE_POD, pod->name, "Upgrading", "restarts");
    }
    return (EtcdStep){0};
}

static EtcdStep with_quorum(const EtcdView *view) {
    EtcdStep step = repair(view);
    if (step.reason)
        return step;
    VEC_EACH(member, &view->members) {
        const EtcdPod *pod = etcd_find_pod(view, member->name);
        if (member->learner && (int)view->members.count > view->size)
            return on_member(ETCD_REMOVE_MEMBER, member, "Shrinking", "is not needed");
        if (member->learner && (pod->outdated || pod->distrustful))
            return on_member(ETCD_REMOVE_MEMBER, member, "Upgrading", "is being replaced");
        if (!pod->ready)
            step = on_pod(ETCD_WAIT, pod->name, pod->stuck ? "PodStuck" : "MemberNotReady",
                          "is not ready; describe the pod");
        else if (pod->tls != view->tls)
            return on_pod(ETCD_WAIT, pod->name, "TLSChanged",
                          "differs from spec.etcd.enableTls; set that back, or delete all of etcd's pods and claims");
    }
    if (step.reason)
        return step;
    if ((int)view->members.count < view->size)
        return (EtcdStep){ETCD_ADD_LEARNER, .reason = "Growing", .message = "a member is being added"};
    if ((int)view->members.count > view->size)
        return on_member(ETCD_REMOVE_MEMBER, &view->members.items[view->members.count - 1], "Shrinking",
                         "is not needed");
    return renew(view);
}

EtcdStep etcd_next_step(const EtcdView *view) {
    if (view->disabled) {
        VEC_EACH(pod, &view->pods)
            if (!pod->terminating)
                return on_pod(ETCD_DELETE_POD, pod->name, "Disabled", "is being stopped");
        return (EtcdStep){ETCD_WAIT, .reason = "Disabled", .message = "spec.etcd.disable is set"};
    }
    Tally tally = count_voters(view);
    return tally.ready > tally.voters / 2 ? with_quorum(view) : without_quorum(view);
}
