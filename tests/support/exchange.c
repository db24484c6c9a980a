/* Reads recorded requests. */
#include "support/exchange.h"

#include "base/text.h"
#include <fnmatch.h>
#include <strings.h>

const char *exchange_header(const Exchange *exchange, const char *name) {
    size_t length = strlen(name);
    Strings lines = strings_split(exchange->headers, '\n');
    VEC_EACH(line, &lines) {
        if (strncasecmp(*line, name, length) == 0 && (*line)[length] == ':')
            return text_trim(*line + length + 1);
    }
    return NULL;
}

static bool method_matches(const Exchange *exchange, const char *method) {
    bool get = text_equal(exchange->method, "GET");
    if (text_equal(method, "WRITE"))
        return !get && fnmatch("/apis/coordination.k8s.io/*", exchange->path, 0) != 0;
    if (get && (strstr(exchange->query, "watch=1") || strstr(exchange->query, "watch=true")))
        return text_equal(method, "WATCH");
    return text_equal(method, exchange->method);
}

bool exchange_matches(const Exchange *exchange, const char *method, const char *path) {
    return (!method || method_matches(exchange, method)) && (!path || fnmatch(path, exchange->path, 0) == 0);
}

const char *exchanges_describe(Exchanges exchanges) {
    Strings lines = {0};
    VEC_EACH(exchange, &exchanges) {
        VEC_PUSH(&lines, arena_printf("%s %s?%s -> %d %s", exchange->method, exchange->path, exchange->query,
                                      exchange->status, text_cut(exchange->body, 300)));
    }
    return strings_join(&lines, "\n");
}
