/* Logging. A line is built on the heap and leaves in one write, so the lines of threads and processes do not mix. */
#include "base/log.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include <stdio.h>
#include <sys/stat.h>
#include <syslog.h>
#include <time.h>

#define SD_JOURNAL_SUPPRESS_LOCATION
#include <systemd/sd-journal.h>

static const struct {
    const char *label, *name;
    int priority;
} levels[] = {
    [LEVEL_ERROR] = {"ERROR", "error", LOG_ERR},   [LEVEL_WARN] = {"WARN", "warn", LOG_WARNING},
    [LEVEL_INFO] = {"INFO", "info", LOG_INFO},     [LEVEL_DEBUG] = {"DEBUG", "debug", LOG_DEBUG},
    [LEVEL_TRACE] = {"TRACE", "trace", LOG_DEBUG},
};

static struct {
    char program[64];
    LogFormat format;
    LogLevel finest;
    bool to_journal;
} settings = {.finest = LEVEL_INFO};

static bool stderr_is_journal(void) {
    struct stat status;
    if (fstat(STDERR_FILENO, &status) < 0)
        return false;
    char identity[48];
    snprintf(identity, sizeof identity, "%ju:%ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
    return text_equal(getenv("JOURNAL_STREAM"), identity);
}

void log_setup(const char *program, LogFormat format, int verbosity) {
    snprintf(settings.program, sizeof settings.program, "%s", text_or(program, ""));
    settings.format = format;
    settings.finest = verbosity >= 4 ? LEVEL_TRACE : verbosity >= 1 ? LEVEL_DEBUG : LEVEL_INFO;
    settings.to_journal = format == LOG_TEXT && stderr_is_journal();
}

bool log_enabled(LogLevel level) {
    return level <= settings.finest;
}

static const char *program_name(void) {
    return text_or(settings.program, program_invocation_short_name);
}

static void append_timestamp(Buf *line) {
    uint64_t now = clock_wall_usec();
    struct tm parts;
    char text[32];
    gmtime_r(&(time_t){(time_t)(now / SECOND)}, &parts);
    buf_append(line, text, strftime(text, sizeof text, "%FT%T", &parts));
    buf_printf(line, ".%03uZ", (unsigned)(now % SECOND / MSEC));
}

static void append_escaped(Buf *line, const char *message) {
    while (*message) {
        unsigned char first = (unsigned char)*message;
        size_t length = utf8_length(message);
        bool control = first < ' ' || first == 0x7F || (first == 0xC2 && (unsigned char)message[1] < 0xA0);
        if (length > 0 && !control) {
            buf_append(line, message, length);
            message += length;
            continue;
        }
        if (first == '\n' || first == '\r' || first == '\t')
            buf_puts(line, first == '\n' ? "\\n" : first == '\r' ? "\\r" : "\\t");
        else
            buf_printf(line, "\\x%02x", first);
        message++;
    }
}

/* libsystemd reports success when the socket is missing, as it is in a container or chroot that shares our stderr. */
static bool send_to_journal(LogLevel level, const char *message) {
    if (access("/run/systemd/journal/socket", W_OK) < 0)
        return false;
    AUTO(buf_release) Buf escaped = {0};
    append_escaped(&escaped, message);
    return sd_journal_send("MESSAGE=%s", buf_text(&escaped), "PRIORITY=%d", levels[level].priority,
                           "SYSLOG_IDENTIFIER=%s", program_name(), NULL) >= 0;
}

static void send_to_stderr(LogLevel level, const char *message) {
    AUTO(buf_release) Buf line = {0};
    if (settings.format == LOG_JSON) {
        buf_puts(&line, "{\"ts\":\"");
        append_timestamp(&line);
        buf_printf(&line, "\",\"level\":\"%s\",\"program\":", levels[level].name);
        json_append_string(&line, program_name());
        buf_puts(&line, ",\"msg\":");
        json_append_string(&line, message);
        buf_puts(&line, "}");
    } else {
        append_timestamp(&line);
        buf_printf(&line, " %-5s %s: ", levels[level].label, program_name());
        append_escaped(&line, message);
    }
    buf_puts(&line, "\n");
    (void)fd_write_all(STDERR_FILENO, line.data, line.size); /* there is nowhere to report a failure */
}

void log_write(LogLevel level, const char *format, ...) {
    if (!log_enabled(level))
        return;
    int saved_errno = errno;
    AUTO(buf_release) Buf message = {0};
    va_list arguments;
    va_start(arguments, format);
    buf_vprintf(&message, format, arguments);
    va_end(arguments);
    if (!settings.to_journal || !send_to_journal(level, buf_text(&message)))
        send_to_stderr(level, buf_text(&message));
    errno = saved_errno;
}
