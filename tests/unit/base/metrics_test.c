/* Metrics and their text format. */
#include "base/metrics.h"
#include "samples.h"

static Metric requests = {"requests_total", METRIC_COUNTER, "Requests.", {"code", "host"}};

static const char *render(void) {
    AUTO(buf_release) Buf out = {0};
    metrics_render(&out);
    return arena_strdup(buf_text(&out));
}

static void expect_lines(const char *lines) {
    const char *text = render();
    cr_expect(strstr(text, lines), "no <%s> in\n%s", lines, text);
}

Test(metrics, keep_a_series_for_each_set_of_labels_and_escape_them) {
    ARENA_SCOPE(arena);
    static Metric twin = {"requests_total", METRIC_COUNTER, "Requests.", {"code", "host"}};
    metric_add(&requests, LABELS("ab", "c"), 1);
    metric_add(&requests, LABELS("a", "bc"), 5);
    metric_add(&twin, LABELS("ab", "c"), 2);
    metric_add(&requests, LABELS("\"\\\n\xFF", NULL), 1);
    expect_lines("# HELP requests_total Requests.\n# TYPE requests_total counter\n"
                 "requests_total{code=\"ab\",host=\"c\"} 3\nrequests_total{code=\"a\",host=\"bc\"} 5\n"
                 "requests_total{code=\"\\\"\\\\\\n\uFFFD\",host=\"\"} 1\n");
}

Test(metrics, histogram_buckets_are_cumulative) {
    ARENA_SCOPE(arena);
    static Metric waits = {"wait_seconds", METRIC_HISTOGRAM, "Waits."};
    metric_observe(&waits, NULL, 0.25);
    metric_observe(&waits, NULL, 100);
    expect_lines("wait_seconds_bucket{le=\"0.1\"} 0\nwait_seconds_bucket{le=\"0.25\"} 1\n");
    expect_lines("wait_seconds_bucket{le=\"60\"} 1\nwait_seconds_bucket{le=\"+Inf\"} 2\nwait_seconds_sum "
                 "100.25\nwait_seconds_count 2\n");
}

Test(metrics, forget_one_series_or_all) {
    ARENA_SCOPE(arena);
    static Metric depth = {"depth", METRIC_GAUGE, "Depth.", {"name"}};
    metric_set(&depth, LABELS("a"), 1);
    metric_set(&depth, LABELS("b"), 9);
    metric_set(&depth, LABELS("b"), 2);
    metric_forget(&depth, LABELS("a"));
    expect_lines("# TYPE depth gauge\ndepth{name=\"b\"} 2\n");
    metric_forget(&depth, NULL);
    cr_expect_null(strstr(render(), "depth"));
}

Test(metrics, describe_the_process) {
    ARENA_SCOPE(arena);
    static const char *const starts[] = {"\nprocess_cpu_seconds_total ", "\nprocess_resident_memory_bytes ",
                                         "\nprocess_open_fds ", "\nprocess_start_time_seconds "};
    ARRAY_EACH(start, starts) {
        const char *line = strstr(render(), *start);
        cr_expect(line && strtod(line + strlen(*start), NULL) > 0, "%s", *start);
    }
}

static void *count_requests(UNUSED void *nothing) {
    for (int i = 0; i < 5000; i++)
        metric_add(&requests, LABELS("200", "a"), 1);
    return NULL;
}

Test(metrics, lose_no_update_between_threads) {
    ARENA_SCOPE(arena);
    pthread_t threads[4];
    ARRAY_EACH(thread, threads)
        cr_assert_eq(pthread_create(thread, NULL, count_requests, NULL), 0);
    render();
    ARRAY_EACH(thread, threads)
        pthread_join(*thread, NULL);
    expect_lines("requests_total{code=\"200\",host=\"a\"} 20000\n");
}
