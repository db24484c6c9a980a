/* The common flags. */
#include "runtime/options.h"
#include "base/text.h"
#include "support/fixture.h"

PLAIN_SUITE(common_options);

static int parse(const char *words, CommonOptions *options, Error *err) {
    Strings argv = strings_split(arena_printf("daemon %s", words), ' ');
    CommandLine line;
    *options = (CommonOptions){0};
    int r = flags_parse(&(FlagSet){common_flags, options}, 1, (int)argv.count, (char **)argv.items, &line, err);
    return r < 0 ? r : common_options_check(options, err);
}

Test(common_options, the_defaults_elect_one_leader_and_a_negative_rate_is_no_limit) {
    CommonOptions options;
    cr_assert_eq(parse("--kube-api-qps=-1 --listen-address=[::1]:0 --namespace=", &options, NULL), 0);
    cr_expect(options.qps == 0 && options.shards == 1 && options.install_crds && options.election.enabled);
    cr_expect(options.election.lease_duration == 15 * SECOND && options.election.renew_deadline == 10 * SECOND);
    cr_expect_str_eq(options.election.namespace, "watchbill-system");
}

Test(common_options, a_bad_value_names_its_flag) {
    static const char *const rows[] = {"--shards=0",
                                       "--shards=65",
                                       "--workers=0",
                                       "--namespace=Team_A",
                                       "--log-format=xml",
                                       "--watch-timeout=0",
                                       "--listen-address=8080",
                                       "--listen-address=:65536",
                                       "--listen-address=::1:80",
                                       "--listen-address=http://a:80",
                                       "--leader-elect-resource-namespace=",
                                       "--leader-elect-resource-namespace=a/b",
                                       "--leader-elect-retry-period=2",
                                       "--leader-elect-lease-duration=10s",
                                       "--leader-elect-retry-period=9s"};
    ARRAY_EACH(row, rows) {
        CommonOptions options;
        Error err = {""};
        cr_expect_eq(parse(*row, &options, &err), -EINVAL, "%s", *row);
        cr_expect(strstr(err.text, arena_copy(*row, strcspn(*row, "="))), "%s: %s", *row, err.text);
    }
}
