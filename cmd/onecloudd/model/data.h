/* The files of data/, which are built into the program. */
#pragma once

#include "base/json.h"

typedef enum DataFile {
    DATA_ALERTS,
    DATA_CATALOGUE,
    DATA_CONFIG,
    DATA_ETCD,
    DATA_PHASES,
    DATA_POLICIES,
    DATA_TEXTS,
} DataFile;

/* A value of one file; "" is all of it. A file is parsed when it is first asked for, and then kept.
 * Any thread may call it. */
const cJSON *data_get(DataFile file, const char *path);
