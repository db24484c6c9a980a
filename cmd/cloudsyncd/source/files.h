/* Finds the YAML and JSON files below a folder. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

enum { FOLDER_ENTRY_LIMIT = 10000, FOLDER_SIZE_LIMIT = 64 << 20, FOLDER_DEPTH_LIMIT = 16 };

/* In the order of their names. Hidden entries are left out, which covers .git and a ConfigMap's ..data. Links are
 * followed, and what is reached twice counts once. It fails if any part cannot be listed, or past a limit. */
int files_find(const char *folder, Strings *paths, Error *err);
