/* A real Prometheus with the shipped rules, which scrapes the test's daemons as the job `watchbill`. */
#pragma once

#include "support/harness.h"

typedef VEC(Process *) Processes;

/* Returns its URL, once it has scraped every target. */
const char *prometheus_start(const Processes *targets);
/* The label sets of an instant query's result, as an array. */
cJSON *prometheus_query(const char *url, const char *expression);
/* The series selectors in the rules that it has loaded, such as up{job=~".*watchbill.*"}. */
Strings prometheus_selectors(const char *url);
