/* Sample data and checks that the tests of kube/ share. */
#pragma once

#include "base/text.h"
#include "kube/config.h"
#include "pki/certificate.h"
#include "support/fixture.h"

/* Parses one YAML document. */
cJSON *sample_tree(const char *yaml);
/* A new self-signed certificate and its key. */
CertificatePair sample_pair(void);
const char *sample_base64(const char *text);
/* A kubeconfig whose cluster "c" and user "u" have these YAML values. */
const char *sample_kubeconfig(const char *cluster, const char *user);
/* Loads that from the file "config" of the test's folder. */
KubeConfig sample_config(const char *cluster, const char *user);

#define EXPECT_TEXT(actual, wanted) expect_text_at(__LINE__, (actual), (wanted))
void expect_text_at(int line, const char *actual, const char *wanted);
/* That `result` is a failure whose text is one line and holds `part`. */
void expect_refusal(int result, const Error *err, const char *part);
