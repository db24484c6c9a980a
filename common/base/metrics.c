/* Prometheus metrics. One lock guards them all: an update is a hash look-up and an addition, and allocates only for a
 * series that is new. Labels are escaped when they are rendered. No call needs an arena. */
#include "base/metrics.h"

#include "base/arena.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "base/vec.h"
#include <dirent.h>
#include <math.h>
#include <sys/resource.h>
#include <uthash.h>

static const double bucket_bounds[] = {0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25,    0.5,
                                       1,     2.5,   5,    10,    30,   60,  INFINITY};

typedef struct Series {
    UT_hash_handle hh;
    char *labels;       /* the values, each ended by a NUL */
    double value;       /* of a histogram, the sum */
    uint64_t buckets[]; /* of a histogram only; not cumulative */
} Series;

/* Metrics that have one name share a family. */
typedef struct MetricFamily {
    const Metric *metric;
    Series *series;
    struct MetricFamily *next; /* by name */
} MetricFamily;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static MetricFamily *families;
static Buf lookup_key;
static uint64_t start_wall_usec;

static __attribute__((constructor)) void note_start_time(void) {
    start_wall_usec = clock_wall_usec();
}

static MetricFamily *family_of(Metric *metric) {
    if (metric->family)
        return metric->family;
    MetricFamily **link = &families;
    while (*link && strcmp((*link)->metric->name, metric->name) < 0)
        link = &(*link)->next;
    if (!*link || !text_equal((*link)->metric->name, metric->name)) {
        MetricFamily *family = heap_alloc(sizeof *family);
        *family = (MetricFamily){.metric = metric, .next = *link};
        *link = family;
    }
    metric->family = *link;
    return metric->family;
}

static size_t label_count(const Metric *metric) {
    size_t count = 0;
    while (count < METRIC_LABEL_LIMIT && metric->labels[count])
        count++;
    return count;
}

/* Leaves the series' key in `lookup_key`. */
static Series *find_series(const MetricFamily *family, const char *const *labels) {
    lookup_key.size = 0;
    for (size_t i = 0; i < label_count(family->metric); i++) {
        const char *value = text_or(labels ? labels[i] : NULL, "");
        buf_append(&lookup_key, value, strlen(value) + 1);
    }
    const char *key = buf_text(&lookup_key);
    Series *series;
    HASH_FIND(hh, family->series, key, lookup_key.size, series);
    return series;
}

static Series *ensure_series(Metric *metric, const char *const *labels) {
    MetricFamily *family = family_of(metric);
    Series *series = find_series(family, labels);
    if (series)
        return series;
    size_t buckets_size = family->metric->type == METRIC_HISTOGRAM ? COUNT(bucket_bounds) * sizeof(uint64_t) : 0;
    series = heap_alloc(sizeof *series + buckets_size + lookup_key.size);
    series->labels = memcpy((char *)series->buckets + buckets_size, buf_text(&lookup_key), lookup_key.size);
    HASH_ADD_KEYPTR(hh, family->series, series->labels, lookup_key.size, series);
    return series;
}

void metric_add(Metric *metric, const char *const *labels, double amount) {
    LOCK(&lock);
    ensure_series(metric, labels)->value += amount;
}

void metric_set(Metric *metric, const char *const *labels, double value) {
    LOCK(&lock);
    ensure_series(metric, labels)->value = value;
}

void metric_observe(Metric *metric, const char *const *labels, double seconds) {
    size_t bucket = 0;
    while (seconds > bucket_bounds[bucket])
        bucket++;
    LOCK(&lock);
    Series *series = ensure_series(metric, labels);
    series->value += seconds;
    if (metric->family->metric->type == METRIC_HISTOGRAM)
        series->buckets[bucket]++;
}

static void forget_family(MetricFamily *family) {
    Series *series = family->series;
    HASH_CLEAR(hh, family->series);
    for (Series *next; series; series = next) {
        next = series->hh.next;
        free(series);
    }
}

void metric_forget(Metric *metric, const char *const *labels) {
    LOCK(&lock);
    MetricFamily *family = family_of(metric);
    if (!labels) {
        forget_family(family);
        return;
    }
    Series *series = family->series ? find_series(family, labels) : NULL;
    if (series) {
        HASH_DEL(family->series, series);
        free(series);
    }
}

static const char *format_number(double number) {
    if (!isfinite(number))
        return isnan(number) ? "NaN" : number > 0 ? "+Inf" : "-Inf";
    return arena_printf("%.15g", number);
}

static const char *escape_lines(const char *text) {
    return text_replace(text_replace(text_cut(text, SIZE_MAX), "\\", "\\\\"), "\n", "\\n");
}

static void render_heading(Buf *out, const Metric *metric) {
    static const char *const types[] = {
        [METRIC_COUNTER] = "counter", [METRIC_GAUGE] = "gauge", [METRIC_HISTOGRAM] = "histogram"};
    buf_printf(out, "# HELP %s %s\n", metric->name, escape_lines(metric->help));
    buf_printf(out, "# TYPE %s %s\n", metric->name, types[metric->type]);
}

static void render_sample(Buf *out, const char *name, const char *suffix, const Strings *labels, double value) {
    const char *braces = labels->count ? arena_printf("{%s}", strings_join(labels, ",")) : "";
    buf_printf(out, "%s%s%s %s\n", name, suffix, braces, format_number(value));
}

static void render_series(Buf *out, const Metric *metric, const Series *series) {
    ARENA_SCOPE(scratch);
    Strings labels = {0};
    const char *value = series->labels;
    for (size_t i = 0; i < label_count(metric); i++, value += strlen(value) + 1)
        VEC_PUSH(&labels,
                 arena_printf("%s=\"%s\"", metric->labels[i], text_replace(escape_lines(value), "\"", "\\\"")));
    if (metric->type != METRIC_HISTOGRAM) {
        render_sample(out, metric->name, "", &labels, series->value);
        return;
    }
    uint64_t count = 0;
    for (size_t i = 0; i < COUNT(bucket_bounds); i++) {
        count += series->buckets[i];
        VEC_PUSH(&labels, arena_printf("le=\"%s\"", format_number(bucket_bounds[i])));
        render_sample(out, metric->name, "_bucket", &labels, (double)count);
        labels.count--;
    }
    render_sample(out, metric->name, "_sum", &labels, series->value);
    render_sample(out, metric->name, "_count", &labels, (double)count);
}

/* These three give NaN when the system does not tell. */
static double cpu_seconds(void) {
    struct rusage usage;
    if (getrusage(RUSAGE_SELF, &usage) < 0)
        return NAN;
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / SECOND;
}

static double resident_bytes(void) {
    char *pages;
    if (file_read("/proc/self/statm", 1024, &pages, NULL, NULL) < 0)
        return NAN;
    return strtod(strchrnul(pages, ' '), NULL) * (double)sysconf(_SC_PAGESIZE);
}

static double open_descriptors(void) {
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return NAN;
    int count = -1; /* one is the folder's own */
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static double start_seconds(void) {
    return (double)start_wall_usec / SECOND;
}

static void render_process(Buf *out) {
    static const struct {
        Metric metric;
        double (*read)(void);
    } rows[] = {
        {{"process_cpu_seconds_total", METRIC_COUNTER, "User and system CPU time, in seconds."}, cpu_seconds},
        {{"process_open_fds", METRIC_GAUGE, "Open file descriptors."}, open_descriptors},
        {{"process_resident_memory_bytes", METRIC_GAUGE, "Resident memory, in bytes."}, resident_bytes},
        {{"process_start_time_seconds", METRIC_GAUGE, "When the process started, in Unix seconds."}, start_seconds},
    };
    ARRAY_EACH(row, rows) {
        double value = row->read();
        if (isnan(value))
            continue;
        render_heading(out, &row->metric);
        render_sample(out, row->metric.name, "", &(Strings){0}, value);
    }
}

static struct Collector {
    void (*collect)(void *context);
    void *context;
} collector;

void metric_forget_if(Metric *metric, bool (*test)(const char *first_label, void *context), void *context) {
    LOCK(&lock);
    MetricFamily *family = family_of(metric);
    Series *series, *next;
    HASH_ITER(hh, family->series, series, next) {
        if (!test(series->labels, context))
            continue;
        HASH_DEL(family->series, series);
        free(series);
    }
}

void metrics_before_render(void (*collect)(void *context), void *context) {
    LOCK(&lock);
    collector = (struct Collector){collect, context};
}

static struct Collector current_collector(void) {
    LOCK(&lock);
    return collector;
}

void metrics_render(Buf *out) {
    ARENA_SCOPE(scratch);
    struct Collector before = current_collector();
    if (before.collect)
        before.collect(before.context);
    render_process(out);
    LOCK(&lock);
    for (const MetricFamily *family = families; family; family = family->next) {
        if (family->series)
            render_heading(out, family->metric);
        for (const Series *series = family->series; series; series = series->hh.next)
            render_series(out, family->metric, series);
    }
}
