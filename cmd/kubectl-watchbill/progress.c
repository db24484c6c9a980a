#include "progress.h"

#include "base/clock.h"
#include "base/text.h"
#include "output.h"
#include <stdio.h>
#include <sys/ioctl.h>

#define ERASE_LINE "\r\033[K"
/* Wide characters can overrun a clipped line, and one that wrapped could not be erased. */
#define WRAP_OFF "\033[?7l"
#define WRAP_ON "\033[?7h"
enum { BAR_WIDTH = 10, DEFAULT_WIDTH = 80 };

const char *verdict_text(const Verdict *verdict) {
    return text_empty(verdict->message) ? verdict->reason : arena_printf("%s: %s", verdict->reason, verdict->message);
}

static const char *draw_bar(const Verdict *verdict) {
    if (verdict->total <= 0)
        return "";
    double share = (double)MIN(MAX(verdict->done, 0), verdict->total) / (double)verdict->total;
    char *bar = arena_printf("[%*s] ", BAR_WIDTH, "");
    memset(bar + 1, '#', (size_t)(share * BAR_WIDTH));
    return bar;
}

const char *progress_line(const char *label, const Verdict *verdict, const char *elapsed, size_t width) {
    return clip(printable(arena_printf("%s %s%s %s", label, draw_bar(verdict), elapsed, verdict_text(verdict))),
                width - 1);
}

static size_t terminal_width(void) {
    struct winsize size = {0};
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : DEFAULT_WIDTH;
}

Progress progress_begin(const char *label) {
    return (Progress){label, isatty(STDOUT_FILENO) && !text_equal(getenv("TERM"), "dumb"), clock_wall()};
}

void progress_show(Progress *progress, const Verdict *verdict) {
    const char *text = verdict_text(verdict);
    if (progress->live) {
        const char *elapsed = age_format(progress->began, clock_wall());
        printf(ERASE_LINE WRAP_OFF "%s" WRAP_ON, progress_line(progress->label, verdict, elapsed, terminal_width()));
        fflush(stdout);
    } else if (!text_equal(text, progress->shown)) {
        say("Waiting for %s: %s", progress->label, text);
    }
    heap_replace(&progress->shown, text);
}

void progress_erase(const Progress *progress) {
    if (progress->live && progress->shown) {
        fputs(ERASE_LINE, stdout);
        fflush(stdout);
    }
}

void progress_end(Progress *progress) {
    progress_erase(progress);
    heap_replace(&progress->shown, NULL);
}
