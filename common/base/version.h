/* Semantic versions (semver.org, 2.0.0), with or without a leading v: 1.34.0, v1.35.0-rc.1, v1.34.1+k3s1. */
#pragma once

#include "base/error.h"

enum { VERSION_PART_SIZE = 128 };

/* It points at nothing, so it may be copied and kept. */
typedef struct Version {
    int major, minor, patch;
    char prerelease[VERSION_PART_SIZE], build[VERSION_PART_SIZE]; /* without their - and +; "" if absent */
} Version;

/* All three numbers are required. Returns 0 or -EINVAL. */
int version_parse(const char *text, Version *out, Error *err);
/* Below, at or above 0, as with strcmp. A pre-release comes before its release; the build part does not count. */
int version_compare(const Version *a, const Version *b);
/* With the leading v, in the current arena. */
char *version_format(const Version *version);
