/* The data of Secrets that cloudsyncd writes. */
#pragma once

#include "base/json.h"

/* A Secret's `data` for a map of texts. A value that is no text is kept, for the server to refuse. */
cJSON *secret_data_encode(const cJSON *texts);
