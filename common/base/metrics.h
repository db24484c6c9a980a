/* Prometheus metrics. A Metric is a static variable that registers itself on first use. Any thread may call these.
 *   static Metric adds = {"workqueue_adds_total", METRIC_COUNTER, "Keys added.", {"name"}};
 *   metric_add(&adds, LABELS("tapp"), 1); */
#pragma once

#include "base/buf.h"

typedef enum MetricType { METRIC_COUNTER, METRIC_GAUGE, METRIC_HISTOGRAM /* of seconds */ } MetricType;

enum { METRIC_LABEL_LIMIT = 4 };

typedef struct Metric {
    const char *name;
    MetricType type;
    const char *help;
    const char *labels[METRIC_LABEL_LIMIT];
    struct MetricFamily *family; /* private */
} Metric;

/* A value for each of the metric's labels. Pass NULL for a metric that has none. */
#define LABELS(...) ((const char *const[METRIC_LABEL_LIMIT]){__VA_ARGS__})

void metric_add(Metric *metric, const char *const *labels, double amount);
void metric_set(Metric *metric, const char *const *labels, double value);
void metric_observe(Metric *metric, const char *const *labels, double seconds);
/* Drops one series, as when its object is gone; with NULL, all of them. */
void metric_forget(Metric *metric, const char *const *labels);
/* Drops the series whose first label passes `test`, which must not use a metric. */
void metric_forget_if(Metric *metric, bool (*test)(const char *first_label, void *context), void *context);

/* Sets the one function that updates gauges just before each rendering; NULL removes it. */
void metrics_before_render(void (*collect)(void *context), void *context);
/* Appends every metric, and the process_* ones, in text format 0.0.4. */
void metrics_render(Buf *out);
