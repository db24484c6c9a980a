/* Keeps the Users' SSH keys in one authorized_keys file, which is ours alone. */
#pragma once

#include "runtime/daemon.h"

enum { SSH_KEY_LIMIT = 16 << 10, USER_ID_LIMIT = 128 };

/* Pure. Appends a line for each of a User's keys. One that cannot be a line is left out, and fails the call after the
 * others were added. */
int keys_append(Buf *file, const cJSON *user, const char *folder, Error *err);

/* `folder` is --agent-dir, and must last. */
int keys_setup(Runtime *runtime, const char *folder, Error *err);
