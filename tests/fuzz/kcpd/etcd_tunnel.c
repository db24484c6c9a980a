/* A reply from the etcd tunnel is whole only with its last byte, and no member list in it yields a healthy member
 * that did not answer. */
#include "etcd/members.h"
#include "etcd/reply.h"
#include "fuzz.h"

static void judge(const cJSON *replies) {
    Reports reports = {0};
    JSON_EACH(reply, replies) {
        Report report = {.node = text_or(json_string(reply, "node"), "node")};
        if (report_read_status(&report, reply, NULL) < 0 || report_read_members(&report, reply, reply, NULL) < 0)
            report.failure = "its reply is malformed";
        VEC_PUSH(&reports, report);
    }
    Etcd etcd = etcd_judge(&reports);
    VEC_EACH(member, &etcd.members)
        HOLDS(member->answers || member->problem);
    HOLDS(!etcd.doubt || !etcd_has_quorum(&etcd));
}

void fuzz_one(const char *text, size_t size) {
    HttpReply reply;
    int length = reply_parse(unterminated(text, size), size, false, &reply, NULL);
    if (length > 0)
        HOLDS((size_t)length <= size && reply_parse(text, (size_t)length - 1, false, &reply, NULL) == 0);
    HOLDS(reply_parse(unterminated(text, size), size, true, &reply, NULL) != 0);
    judge(json_from((JsonText){text, size}));
}
