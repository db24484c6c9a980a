/* Qualifies Service names, and reads --connect-to as curl does. */
#include "servers/dial.h"

#include "base/text.h"

/* Reads "HOST:PORT", and returns what follows, or NULL. */
static const char *read_address(const char *text, Address *out) {
    bool bracketed = *text == '[';
    size_t size = strcspn(text + bracketed, bracketed ? "]" : ":");
    out->host = arena_copy(text + bracketed, size);
    const char *rest = text_after(text + bracketed + size, bracketed ? "]:" : ":");
    if (!rest)
        return NULL;
    size = strcspn(rest, ":");
    int64_t port = 0;
    if (size > 0 && (!text_to_int(arena_copy(rest, size), &port) || port < 1 || port > UINT16_MAX))
        return NULL;
    out->port = (int)port;
    return rest + size;
}

int redirect_parse(const char *text, Redirect *out, Error *err) {
    const char *rest = read_address(text, &out->from);
    rest = rest && *rest == ':' ? read_address(rest + 1, &out->to) : NULL;
    if (!rest || *rest)
        return error_set(err, -EINVAL, "\"%s\" is not HOST:PORT:ADDRESS:PORT", text_cut(text, 200));
    return 0;
}

const char *qualified_host(const char *host, const char *namespace) {
    if (!namespace || text_empty(host) || strpbrk(host, ".:[") || text_equal(host, "localhost"))
        return host;
    return arena_printf("%s.%s.svc", host, namespace);
}

const char *qualified_url(const char *url, const char *namespace) {
    const char *start = strstr(url, "://");
    if (!start)
        return url;
    start += strlen("://");
    size_t size = strcspn(start, ":/?#");
    return arena_printf("%.*s%s%s", (int)(start - url), url, qualified_host(arena_copy(start, size), namespace),
                        start + size);
}

Address redirected(Address address, const Strings *rules) {
    VEC_EACH(text, rules) {
        Redirect rule;
        if (redirect_parse(*text, &rule, NULL) == 0 &&
            (!*rule.from.host || strcasecmp(rule.from.host, address.host) == 0) &&
            (!rule.from.port || rule.from.port == address.port))
            return (Address){text_or(rule.to.host, address.host), rule.to.port ?: address.port};
    }
    return address;
}
