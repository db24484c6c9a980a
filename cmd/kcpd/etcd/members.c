#include "etcd/members.h"

#include "base/text.h"
#include <inttypes.h>

enum { MEMBER_LIMIT = 256 };

/* Ids are 64 bits without a sign, in a string. Anything else reads as 0, which is no id. */
static uint64_t read_id(const cJSON *object, const char *path) {
    const char *text = text_or(json_string(object, path), "0");
    errno = 0;
    uint64_t id = strtoull(text, NULL, 10);
    return errno == 0 && strspn(text, "0123456789") == strlen(text) ? id : 0;
}

int report_read_status(Report *report, const cJSON *reply, Error *err) {
    report->cluster_id = read_id(reply, "header.cluster_id");
    report->member_id = read_id(reply, "header.member_id");
    report->leader = read_id(reply, "leader");
    return report->cluster_id && report->member_id ? 0 : error_set(err, -EBADMSG, "its status has no ids");
}

static int compare_members(const void *a, const void *b) {
    const Member *first = a, *second = b;
    int order = strcmp(text_or(first->name, ""), text_or(second->name, ""));
    return order != 0 ? order : (first->id > second->id) - (first->id < second->id);
}

static Member *member_with_id(const Members *members, uint64_t id) {
    VEC_EACH(member, members)
        if (member->id == id)
            return member;
    return NULL;
}

int report_read_members(Report *report, const cJSON *member_reply, const cJSON *alarm_reply, Error *err) {
    Members members = {0};
    JSON_EACH(item, json_member(member_reply, "members")) {
        Member member = {read_id(item, "ID"), text_or(json_string(item, "name"), NULL),
                         json_bool(item, "isLearner", false)};
        if (!member.id || member_with_id(&members, member.id) || members.count == MEMBER_LIMIT)
            return error_set(err, -EBADMSG, "its member list has a bad id, or more than %d members", MEMBER_LIMIT);
        VEC_PUSH(&members, member);
    }
    if (members.count == 0)
        return error_set(err, -EBADMSG, "its member list is empty");
    JSON_EACH(item, json_member(alarm_reply, "alarms")) {
        Member *member = member_with_id(&members, read_id(item, "memberID"));
        const char *alarm = text_or(json_string(item, "alarm"), "NONE");
        if (member && !text_equal(alarm, "NONE"))
            member->alarm = alarm;
    }
    VEC_SORT(&members, compare_members);
    report->members = members;
    return 0;
}

bool members_have_same_ids(const Members *first, const Members *second) {
    VEC_EACH(member, first)
        if (!member_with_id(second, member->id))
            return false;
    return first->count == second->count;
}

const char *member_title(const Member *member) {
    return member->name ? member->name : arena_printf("%" PRIx64, member->id);
}

static bool usable(const Report *report) {
    return !report->failure && report->leader != 0;
}

static bool agree(const Report *first, const Report *second) {
    return first->cluster_id == second->cluster_id && members_have_same_ids(&first->members, &second->members);
}

static size_t support_for(const Reports *reports, const Report *view) {
    size_t count = 0;
    VEC_EACH(report, reports)
        count += usable(report) && agree(report, view);
    return count;
}

static const char *describe_silence(const Reports *reports) {
    Strings causes = {0};
    VEC_EACH(report, reports)
        VEC_PUSH(&causes, arena_printf("%s: %s", report->node, text_or(report->failure, "it has no leader")));
    return arena_printf("no etcd member answers (%s)", text_or(strings_join(&causes, "; "), "there is no Node to ask"));
}

static void judge_member(Member *member, const Reports *reports, const Report *view) {
    const Report *own = NULL;
    VEC_EACH(report, reports)
        if (member->name && text_equal(report->node, member->name))
            own = report;
    member->answers = own && usable(own);
    if (!member->name)
        member->problem = "it has not started";
    else if (member->learner)
        member->problem = "it is a learner";
    else if (member->alarm)
        member->problem = arena_printf("it has the alarm %s", member->alarm);
    else if (!own || !member->answers)
        member->problem = own ? text_or(own->failure, "it has no leader") : "it has no Node to be asked through";
    else if (own->cluster_id != view->cluster_id)
        member->problem = "it reports another cluster id";
    else if (own->member_id != member->id)
        member->problem = "another member answers on its Node";
    else if (!agree(own, view))
        member->problem = "it reports another set of members";
}

Etcd etcd_judge(const Reports *reports) {
    const Report *view = NULL;
    size_t most = 0;
    VEC_EACH(report, reports) {
        size_t support = usable(report) ? support_for(reports, report) : 0;
        if (support > 0 && support >= most) { /* of equals, the last asked knows most */
            view = report;
            most = support;
        }
    }
    if (!view)
        return (Etcd){.doubt = describe_silence(reports)};
    VEC_EACH(report, reports)
        if (usable(report) && !agree(report, view) && support_for(reports, report) == most)
            return (Etcd){.doubt = arena_printf("the etcd members on %s and %s disagree about the cluster",
                                                report->node, view->node)};

    Etcd etcd = {.cluster_id = view->cluster_id, .leader = view->leader};
    VEC_EACH(listed, &view->members) {
        if (etcd_member_named(&etcd, listed->name))
            return (Etcd){.doubt = arena_printf("two etcd members are named %s", listed->name)};
        Member member = *listed;
        judge_member(&member, reports, view);
        VEC_PUSH(&etcd.members, member);
    }
    return etcd;
}

const Member *etcd_member_named(const Etcd *etcd, const char *name) {
    VEC_EACH(member, &etcd->members)
        if (name && text_equal(member->name, name))
            return member;
    return NULL;
}

bool etcd_has_quorum(const Etcd *etcd) {
    size_t voters = 0, healthy = 0;
    VEC_EACH(member, &etcd->members) {
        voters += !member->learner;
        healthy += !member->problem;
    }
    return healthy > voters / 2;
}

static bool is_among(const MemberList *list, const Member *member) {
    VEC_EACH(each, list)
        if ((*each)->id == member->id)
            return true;
    return false;
}

const char *etcd_quorum_risk(const Etcd *etcd, const MemberList *leaving, bool joining) {
    if (etcd->doubt)
        return etcd->doubt;
    size_t voters = 0, healthy = 0;
    Strings unhealthy = {0};
    VEC_EACH(member, &etcd->members) {
        if (is_among(leaving, member))
            continue;
        if (member->learner || !member->name)
            return arena_printf("the etcd member %s has not finished joining", member_title(member));
        voters++;
        healthy += !member->problem;
        if (member->problem)
            VEC_PUSH(&unhealthy, arena_printf("%s: %s", member->name, member->problem));
    }
    if (voters == 0)
        return "it holds the last etcd member";
    /* There is no way from one member to three but through two, so the second must be trusted. */
    healthy += joining && voters == 1;
    voters += joining;
    if (healthy > voters / 2)
        return NULL;
    return arena_printf("etcd would have only %zu healthy members of %zu (%s)", healthy, voters,
                        strings_join(&unhealthy, "; "));
}
