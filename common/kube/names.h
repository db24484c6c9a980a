/* The API server's rules for names, labels and annotations, and derived names that obey them. */
#pragma once

#include "base/error.h"

enum { SUBDOMAIN_LIMIT = 253, DNS_LABEL_LIMIT = 63, LABEL_VALUE_LIMIT = 63 };

/* Each fails with -EINVAL and a text that quotes the value and says what is allowed. NULL reads as "". */
int name_check_subdomain(const char *name, Error *err); /* most kinds */
int name_check_dns_label(const char *name, Error *err); /* Namespaces, containers, host names */
int name_check_service(const char *name, Error *err);   /* a DNS label that starts with a letter */
int label_check_key(const char *key, Error *err);
int label_check_value(const char *value, Error *err);
int annotation_check_key(const char *key, Error *err);

/* Each returns `text` if it is valid and at most `limit` bytes long. Otherwise the result, in the current arena, is
 * what is usable of its start, a dash, and ten digits of a hash of all of it. Objects are found by these results, so
 * they never change. `limit` is at least 10. */
const char *name_fit_subdomain(const char *text, size_t limit);
const char *name_fit_dns_label(const char *text, size_t limit);
const char *label_fit_value(const char *text);
