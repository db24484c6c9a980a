#include "kube/request.h"

#include "kube/limit.h"
#include "support/fixture.h"

PLAIN_SUITE(request);

Test(request, names_and_selectors_stay_text_in_the_url) {
    KubeRequest role = {.kind = &kind_role, .namespace = "n", .name = "system:a?b#c"};
    cr_expect_str_eq(kube_request_render(&role, "x").url,
                     "/apis/rbac.authorization.k8s.io/v1/namespaces/n/roles/system%3Aa%3Fb%23c");
    KubeRequest list = {.kind = &kind_pod, .label_selector = "a in (b),c=d&e", .query = "limit=1"};
    cr_expect_str_eq(kube_request_render(&list, "x").url,
                     "/api/v1/pods?limit=1&labelSelector=a%20in%20%28b%29%2Cc%3Dd%26e");
}

Test(request, a_name_that_would_address_something_else_is_refused) {
    static const char *const names[] = {NULL, "", ".", "..", "a/b"};
    ARRAY_EACH(name, names) {
        cr_expect_eq(kube_request_check(&(KubeRequest){KUBE_DELETE, &kind_secret, "n", *name}, NULL), KUBE_INVALID);
        cr_expect_eq(kube_request_check(&(KubeRequest){KUBE_DELETE, &kind_secret, *name, "s"}, NULL), KUBE_INVALID);
    }
    cr_expect_eq(kube_request_check(&(KubeRequest){KUBE_GET, &kind_secret}, NULL), 0);
}

Test(request, an_error_that_quotes_the_patched_object_is_not_repeated) {
    const char *status = "{\"message\":\"data: hunter2\",\"details\":{\"causes\":[{\"field\":\"patch\"}]}}";
    Error err;
    cr_expect_eq(kube_status_error(422, (JsonText){status, strlen(status)}, &err), KUBE_INVALID);
    cr_expect_null(strstr(err.text, "hunter2"));
}

Test(request, the_rate_limit_allows_a_burst_and_then_a_steady_pace) {
    RateLimit limit = {.per_second = 10, .burst = 3};
    for (int i = 0; i < 3; i++)
        cr_assert_eq(rate_limit_take(&limit, HOUR), 0);
    cr_assert_eq(rate_limit_take(&limit, HOUR), HOUR + 100 * MSEC);
    cr_assert_eq(rate_limit_take(&limit, HOUR + 100 * MSEC), 0);
    cr_assert_eq(rate_limit_take(&limit, HOUR + 100 * MSEC), HOUR + 200 * MSEC);
}
