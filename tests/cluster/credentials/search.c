#include "search.h"

#include "base/file.h"

static Strings telltales;

static void add_telltales(const char *text) {
    VEC_PUSH(&telltales, text);
    for (size_t offset = 0; offset < 3; offset++)
        VEC_PUSH(&telltales, base64_encode(text + offset, (strlen(text) - offset) / 3 * 3));
}

void search_also(const char *text) {
    if (telltales.count == 0)
        add_telltales(MARK);
    if (text)
        add_telltales(text);
}

const char *find_leak(const char *text) {
    search_also(NULL);
    Strings lines = strings_split(text, '\n');
    VEC_EACH(line, &lines)
        VEC_EACH(telltale, &telltales)
            if (strstr(*line, *telltale))
                return *line;
    return NULL;
}

static void search(const char *place, const char *text) {
    const char *leak = find_leak(text);
    cr_expect_null(leak, "a credential is in %s: %s", place, text_cut(leak, 700));
}

void search_log(const Process *process) {
    search("a log", process_log(process));
}

/* "" if the process has gone. */
static const char *read_process_file(long pid, const char *name) {
    char *text;
    size_t size;
    if (file_read(arena_printf("/proc/%ld/%s", pid, name), 1 << 20, &text, &size, NULL) < 0)
        return "";
    for (size_t i = 0; i < size; i++)
        if (!text[i])
            text[i] = ' ';
    return text;
}

void search_arguments(const Process *process) {
    long pid = process_pid(process);
    cr_assert_str_not_empty(read_process_file(pid, "cmdline"), "the process has ended: %s", process_log(process));
    Strings pids =
        strings_split(arena_printf("%ld %s", pid, read_process_file(pid, arena_printf("task/%ld/children", pid))), ' ');
    VEC_EACH(each, &pids)
        search("a process's arguments", read_process_file(strtol(*each, NULL, 10), "cmdline"));
}

void search_daemon(Process *daemon) {
    static const char *const paths[] = {"/metrics", "/healthz", "/readyz?verbose"};
    ARRAY_EACH(path, paths) {
        const char *body;
        cr_assert_neq(daemon_get(daemon, *path, &body), 0, "%s does not answer", *path);
        search(*path, body);
    }
    search_arguments(daemon);
    search_log(daemon);
}

void search_writes(Proxy *proxy) {
    Exchanges requests = proxy_requests(proxy, NULL, NULL);
    int searched = 0;
    VEC_EACH(request, &requests) {
        search("a URL", arena_printf("%s?%s", request->path, request->query));
        const cJSON *body = json_from((JsonText){request->body, request->body_size});
        const cJSON *part = strstr(request->path, "/events") ? body : json_member(body, "status");
        if (part)
            search(request->path, json_print(part));
        searched += part != NULL;
    }
    cr_assert_gt(searched, 0, "no Event or status was written");
}

MockReply echo(const Exchange *request, UNUSED void *unused) {
    static const char *const names[] = {"Authorization", "X-Auth-Token", "X-Amz-Security-Token"};
    const char *quote = "";
    ARRAY_EACH(name, names)
        quote = arena_printf("%s%s ", quote, text_or(exchange_header(request, *name), ""));
    const char *basic = text_after(exchange_header(request, "Authorization"), "Basic ");
    const char *words = arena_printf("echo: %s%s", quote, request->body);
    const cJSON *body =
        json_make("{'kind': 'Status', 'code': 500, 'message': %s, 'error': {'message': %s}}", words, words);
    return (MockReply){500, json_print(body),
                       arena_printf("Warning: 299 - \"echo: %s\"", basic ? base64_decode(basic, NULL) : quote)};
}
