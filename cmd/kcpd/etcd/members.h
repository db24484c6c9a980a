/* What etcd's members said, and what follows from it. Pure.
 * A member counts as healthy only on its own word: it answered, through a quorum, and agrees with the others. */
#pragma once

#include "base/json.h"

typedef struct Member {
    uint64_t id;
    const char *name; /* NULL until it has started */
    bool learner;
    const char *alarm; /* NULL when there is none */

    /* From etcd_judge. */
    bool answers;
    const char *problem; /* NULL when it is healthy */
} Member;

typedef VEC(Member) Members;
typedef VEC(const Member *) MemberList;

/* What the member on one Node said. */
typedef struct Report {
    const char *node;
    const char *failure; /* why it said nothing, or not all */
    uint64_t cluster_id, member_id, leader;
    Members members;
} Report;

typedef VEC(Report) Reports;

typedef struct Etcd {
    const char *doubt; /* why the members are not known; then there are none here */
    uint64_t cluster_id, leader;
    Members members; /* by name */
} Etcd;

/* Read the JSON gateway's replies. Each fails with -EBADMSG. */
int report_read_status(Report *report, const cJSON *reply, Error *err);
int report_read_members(Report *report, const cJSON *member_reply, const cJSON *alarm_reply, Error *err);

/* Takes the view that most reports share. */
Etcd etcd_judge(const Reports *reports);
const Member *etcd_member_named(const Etcd *etcd, const char *name);
bool members_have_same_ids(const Members *first, const Members *second);
/* Its name, or else its id. */
const char *member_title(const Member *member);

bool etcd_has_quorum(const Etcd *etcd);
/* Why etcd might lack a quorum once `leaving` are removed, and a member is `joining`; or NULL if it is safe. */
const char *etcd_quorum_risk(const Etcd *etcd, const MemberList *leaving, bool joining);
