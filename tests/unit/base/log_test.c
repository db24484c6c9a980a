/* Log lines. Standard error is a packet socket here, so one read returns exactly one write. */
#include "base/clock.h"
#include "base/log.h"
#include "samples.h"
#include <sys/socket.h>

static const char awkward[] = "a\nERROR \"b\" \x1B[0m é\xFF";

static const char *first_write(LogFormat format, int verbosity) {
    int ends[2];
    cr_assert_eq(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
    AUTO(fd_release) int saved = dup(STDERR_FILENO);
    dup2(ends[1], STDERR_FILENO);
    log_setup("registryd", format, verbosity);
    log_trace("request");
    log_debug("detail");
    log_info("%s", awkward);
    dup2(saved, STDERR_FILENO);
    char *line = arena_alloc(1000);
    cr_assert_gt(read(ends[0], line, 999), 0);
    close(ends[0]);
    close(ends[1]);
    return line;
}

Test(log, a_text_line_is_one_write_with_control_characters_escaped) {
    ARENA_SCOPE(arena);
    const char *line = first_write(LOG_TEXT, 0);
    size_t stamp_size = strlen("2026-01-02T03:04:05.123Z");
    cr_expect_gt(time_parse(arena_copy(line, stamp_size)), 0);
    expect_text(line + stamp_size, " INFO  registryd: a\\nERROR \"b\" \\x1b[0m é\\xff\n", "line");
}

Test(log, a_json_line_holds_the_message_as_text) {
    ARENA_SCOPE(arena);
    const char *line = first_write(LOG_JSON, 0);
    cr_expect_eq(strcspn(line, "\n"), strlen(line) - 1);
    const cJSON *entry = json_from((JsonText){line, strlen(line)});
    cr_expect_gt(time_parse(json_string(entry, "ts")), 0);
    cr_expect(
        json_contains(entry, json_make("{'level': 'info', 'program': 'registryd', 'msg': %s}", text_cut(awkward, 99))),
        "%s", line);
}

Test(log, verbosity_adds_finer_levels) {
    ARENA_SCOPE(arena);
    cr_expect(text_ends_with(first_write(LOG_TEXT, 3), " DEBUG registryd: detail\n"));
    cr_expect(text_ends_with(first_write(LOG_TEXT, 4), " TRACE registryd: request\n"));
}
