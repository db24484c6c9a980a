#include "wear.h"

#include "base/file.h"
#include "base/text.h"
#include <dirent.h>

typedef struct Span {
    const Reading *first;
    size_t count;
} Span;

static const struct {
    const char *name;
    long slack, slack_percent;
} measures[WEAR_MEASURES] = {{"KiB", 256, 10}, {"descriptors", 2, 0}, {"threads", 2, 0}};

static long status_value(pid_t pid, const char *label) {
    char *status;
    const char *line = NULL;
    if (file_read(arena_printf("/proc/%d/status", (int)pid), 1 << 16, &status, NULL, NULL) >= 0)
        line = strstr(status, label);
    if (!line)
        test_fail("process %d has ended", (int)pid);
    return strtol(line + strlen(label), NULL, 10);
}

static long count_descriptors(pid_t pid) {
    DIR *folder = opendir(arena_printf("/proc/%d/fd", (int)pid));
    if (!folder)
        test_fail("cannot list the descriptors of process %d: %s", (int)pid, strerror(errno));
    long count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

void wear_read(Wear *wear, pid_t pid) {
    VEC_PUSH(&wear->readings,
             (Reading){pid, {status_value(pid, "RssAnon:"), count_descriptors(pid), status_value(pid, "Threads:")}});
}

static Span longest_life(const Wear *wear) {
    Span longest = {0}, life = {0};
    VEC_EACH(reading, &wear->readings) {
        if (!life.first || life.first->pid != reading->pid)
            life = (Span){reading};
        if (++life.count > longest.count)
            longest = life;
    }
    return longest;
}

static int compare_values(const void *a, const void *b) {
    long left = *(const long *)a, right = *(const long *)b;
    return (left > right) - (left < right);
}

static long median(Span span, int measure) {
    long *values = arena_alloc(span.count * sizeof *values);
    for (size_t i = 0; i < span.count; i++)
        values[i] = span.first[i].values[measure];
    qsort(values, span.count, sizeof *values, compare_values);
    return values[span.count / 2];
}

bool wear_is_flat(const Wear *wear, const char **figures) {
    Span life = longest_life(wear);
    size_t third = life.count / 3;
    bool flat = third > 0;
    *figures = arena_printf("%-10s %zu rounds in one process%s", wear->program, life.count, flat ? "" : " are too few");
    for (int i = 0; third > 0 && i < WEAR_MEASURES; i++) {
        long before = median((Span){life.first + life.count - 2 * third, third}, i),
             after = median((Span){life.first + life.count - third, third}, i);
        *figures = arena_printf("%s, %ld to %ld %s", *figures, before, after, measures[i].name);
        flat &= after <= before + measures[i].slack + before * measures[i].slack_percent / 100;
    }
    return flat;
}
