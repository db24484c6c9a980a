#include "prometheus.h"

#include "support/internal/fetch.h"
#include <ctype.h>

/* The address that follows `announcement` in the process's log. */
static const char *announced_address(Process *process, const char *announcement) {
    const char *address = text_after(strstr(process_await(process, announcement), announcement), announcement);
    return arena_copy(address, strspn(address, "0123456789.:"));
}

/* NULL until it is ready. */
static cJSON *get_data(const char *url, const char *path) {
    const char *body = NULL;
    int status = fetch((Fetch){.url = arena_printf("%s/api/v1/%s", url, path)}, &body);
    cr_assert_neq(status, 400, "%s: %s", path, body);
    return status == 200 ? json_member(json_from((JsonText){body, strlen(body)}), "data") : NULL;
}

cJSON *prometheus_query(const char *url, const char *expression) {
    cJSON *series = cJSON_CreateArray();
    JSON_EACH(sample, json_member(get_data(url, arena_printf("query?query=%s", url_escape(expression))), "result"))
        cJSON_AddItemToArray(series, json_copy(json_member(sample, "metric")));
    return series;
}

const char *prometheus_start(const Processes *targets) {
    Strings addresses = {0};
    VEC_EACH(target, targets)
        VEC_PUSH(&addresses, announced_address(*target, "serving health and metrics on "));
    const cJSON *config =
        json_make("{'global': {'scrape_interval': '2s', 'evaluation_interval': '1s'}, 'rule_files': [%s],"
                  " 'scrape_configs': [{'job_name': 'watchbill', 'static_configs': [{'targets': %p}]}]}",
                  SOURCE_DIR "/manifests/monitoring/rules.yaml", json_new_strings(&addresses));
    Process *server = process_start("prometheus",
                                    ARGS("--config.file", test_file("prometheus.yaml", "%s", json_print(config)),
                                         "--storage.tsdb.path", test_path("tsdb"), "--web.listen-address=127.0.0.1:0"),
                                    NULL);
    const char *url = arena_printf("http://%s", announced_address(server, "msg=\"Listening on\" address="));
    EVENTUALLY(cJSON_GetArraySize(prometheus_query(url, "up == 1")) == (int)targets->count, "not all were scraped: %s",
               json_print(get_data(url, "targets")));
    return url;
}

/* Reads a query as Prometheus prints it. There, a name is a metric's unless it is an operator, stands in a list of
 * labels, or is followed by a parenthesis. */
static void add_selectors(Strings *selectors, const char *query) {
    Strings operators = strings_split("and or unless bool offset", ' ');
    Strings groupings = strings_split("by without on ignoring group_left group_right", ' ');
    for (const char *at = query; *at;) {
        size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz0123456789_:");
        if (!islower((unsigned char)*at)) {
            at += *at == '"' ? strcspn(at + 1, "\"") + 2 : MAX(length, 1);
            continue;
        }
        const char *name = arena_copy(at, length), *next = at + length;
        if (strings_contain(&groupings, name)) {
            at = strchrnul(next, ')');
            continue;
        }
        const char *end = *next == '{' ? next + strcspn(next, "}") + 1 : next;
        if (*next != '(' && !text_after(next, " by ") && !text_after(next, " without ") &&
            !strings_contain(&operators, name))
            strings_add_once(selectors, arena_copy(at, (size_t)(end - at)));
        at = end;
    }
}

Strings prometheus_selectors(const char *url) {
    Strings selectors = {0};
    JSON_EACH(group, json_member(get_data(url, "rules"), "groups"))
        JSON_EACH(rule, json_member(group, "rules"))
            add_selectors(&selectors, text_or(json_string(rule, "query"), ""));
    return selectors;
}
